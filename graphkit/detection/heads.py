"""What the encoder's outputs mean, in their order."""

HARMS = ("threat", "extremism")
"""The tasks that an account's counts show. A rumour counts for nothing against it."""
TASKS = (*HARMS, "rumour")
NETWORK_OF = {"threat": "thrnet", "extremism": "extnet", "rumour": "rumnet"}
"""The network that screens for each task."""

BINARY = (*TASKS, "reported")
FACETS = {
    "purpose": ("propaganda", "radicalization", "recruitment"),
    "type": ("religious", "political", "intellectual"),
    "emotion": ("anger", "fear", "joy", "sadness"),
}
COLUMNS = (*BINARY, *(value for values in FACETS.values() for value in values))


def columns_of(facet: str) -> slice:
    """Where a facet's logits stand among the outputs."""
    start = COLUMNS.index(FACETS[facet][0])
    return slice(start, start + len(FACETS[facet]))


def network_of(task: str) -> str:
    return NETWORK_OF.get(task, f"{task}-net")


def watched_heads(task: str) -> list[str]:
    """The heads whose posts a task's network must pass on. Reports of threats have to reach the encoder too."""
    return [task, "reported"] if task == "threat" else [task]
