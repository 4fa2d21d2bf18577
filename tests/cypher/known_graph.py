"""A small graph whose answers are worked out in the tests."""

from datetime import UTC, datetime

import polars as pl

from graphkit.graph.schema import RELATIONS, PropertyGraph
from graphkit.graph.terms import term_tables
from graphkit.networks.network import Network, Stats

AWKWARD = "nul\x00 'single' \"double\" back\\slash \\u0041 $x `tick`\n\t😀 ع \u2028\ufffe"
NOON = datetime(2015, 1, 7, 12, 0, 0, 123456, tzinfo=UTC)

THRNET = Network(
    "thrnet",
    {"kill": Stats(9, 2.5), "PRONOUNS": Stats(20, 0.1), "hurt": Stats(4, 1 / 3), "find": Stats(3, -0.25)},
    {
        ("kill", "PRONOUNS"): Stats(7, 3.0),
        ("hurt", "PRONOUNS"): Stats(3, 1.5),
        ("PRONOUNS", "kill"): Stats(5, 0.5),
        ("find", "hurt"): Stats(3, 0.75),
    },
    {"slay": ("kill",), "injure": ("hurt",), "hurt": ("kill",)},
)
EXTNET = Network("extnet", {"vermin": Stats(5, 2.0), "kill": Stats(2, 0.5)}, {("kill", "vermin"): Stats(2, 1.0)})
COUNTED = Network("threat", {"kill": Stats(2, 1.0), "PRONOUNS": Stats(3, 1.0)}, {("kill", "PRONOUNS"): Stats(2, 1.0)})

_POST = {
    "id": pl.String,
    "source_id": pl.String,
    "text": pl.String,
    "created_at": pl.Datetime("us", "UTC"),
    "is_repost": pl.Boolean,
    "threat": pl.Float64,
    "threat_flagged": pl.Boolean,
    "extremism": pl.Float64,
    "extremism_flagged": pl.Boolean,
}
_POSTS = [
    ("x:1", "1", "I will kill you", NOON, False, 0.95, True, 0.1, False),
    ("x:2", "2", "I will hurt you", None, False, 0.8, True, 0.1, False),
    ("x:3", "3", AWKWARD, datetime(1969, 7, 20, 20, 17, tzinfo=UTC), False, 1e-9, False, 0.0, False),
    ("x:4", "4", "I will kill you", None, True, 0.95, True, 0.1, False),
    ("x:5", "5", "kill the vermin", None, False, 0.8, True, 0.9, True),
    ("x:6", "6", "they are vermin", None, False, 0.2, False, 0.7, True),
    ("x:7", "7", "#1:0", None, False, None, None, None, None),
    ("x:8", "8", "you will regret it", None, False, 0.6, True, 0.1, False),
    ("x:9", "9", "kill the vermin", None, True, 0.8, True, 0.9, True),
]
# An account and a post share the id x:1, as they can on a real platform.
_ACCOUNTS = [("x:1", "ann"), ("x:b", "bob"), ("x:c", "cat"), ("x:d", "007")]
_EDGES = {
    "POSTED": [
        *[("x:1", post) for post in ("x:1", "x:2", "x:3")],
        *[("x:b", post) for post in ("x:4", "x:5", "x:9")],
        ("x:c", "x:7"),
    ],
    "REPLIES_TO": [("x:1", "x:7"), ("x:2", "x:1")],
    "REPOSTS": [("x:4", "x:1"), ("x:9", "x:5")],
    "MENTIONS": [("x:1", "x:c"), ("x:3", "x:d")],
    "TAGGED": [("x:3", "news")],
    "TARGETS": [
        *[(post, "x:c", "reply") for post in ("x:1", "x:2", "x:4", "x:5", "x:6")],
        ("x:8", "x:d", "object"),
    ],
    "EVIDENCE": [
        ("x:1", "thrnet:kill", "threat", 3.0),
        ("x:1", "thrnet:PRONOUNS", "threat", 0.5),
        ("x:1", "threat:kill", "threat", 3.0),
        ("x:2", "thrnet:hurt", "threat", 1.5),
        ("x:5", "thrnet:kill", "threat", 2.5),
        ("x:5", "extnet:vermin", "extremism", 2.0),
    ],
}
_EDGE_COLUMNS = {"TARGETS": {"basis": pl.String}, "EVIDENCE": {"task": pl.String, "weight": pl.Float64}}


def known_graph(networks=(THRNET, EXTNET), *, without=(), project="case-one", counted=COUNTED):
    """The graph, less the posts whose ids are in `without`."""
    terms, pairs, synonyms = term_tables([*networks, counted])
    nodes = {
        "Account": _table(_ACCOUNTS, id=pl.String, name=pl.String),
        "Post": _table([post for post in _POSTS if post[0] not in without], **_POST),
        "Hashtag": _table([("news", "news")], id=pl.String, name=pl.String),
        "Url": _table([], id=pl.String, url=pl.String, domain=pl.String),
        "Term": terms,
        "Burst": _table([], id=pl.String),
    }
    edges = {}
    for relation, (start, end) in RELATIONS.items():
        sources, targets = set(nodes[start]["id"]), set(nodes[end]["id"])
        rows = [row for row in _EDGES.get(relation, []) if row[0] in sources and row[1] in targets]
        edges[relation] = _table(rows, source=pl.String, target=pl.String, **_EDGE_COLUMNS.get(relation, {}))
    edges |= {"CO_OCCURS": pairs, "SYNONYM_OF": synonyms}
    return PropertyGraph(project, nodes, edges, {network.name: network for network in networks})


def _table(rows, **schema):
    return pl.DataFrame(rows, schema=schema, orient="row")
