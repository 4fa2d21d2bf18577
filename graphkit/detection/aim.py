"""Whom a flagged passage is aimed at, judged from the word order around its most harmful word."""

from collections.abc import Callable, Sequence

from graphkit.detection.results import Target, TargetKind
from graphkit.text.targets import CLASS_OF, FIRST_PERSON, SECOND_PERSON, VIOLENT_VERBS, is_target
from graphkit.text.tokens import MENTION, Token

_REACH = 7  # Room for "beat the living shit out of you".
_KINDS: dict[str, TargetKind] = {
    "PRONOUNS": "pronoun",
    "MEMBERS": "member",
    "OCCUPATIONS": "occupation",
    "GROUPS": "group",
}
_POSSESSIVES = frozenset("my our your his her their".split())
# In "someone should shoot", this is the attacker.
_INDEFINITE = frozenset("someone somebody anyone anybody".split())
_CLAUSE_ENDS = frozenset(". ! ? , : who whoever which if because so but".split())

# "You" and handles become edges to real accounts, so only these words may part them from the harmful word.
_BEFORE_OBJECT = frozenset(
    "to at in into on through down up out of off all both where the my our living shit crap hell fuck fucking".split()
)
_AFTER_SUBJECT = frozenset(
    """a the all both and or are is be being get gets got go going to will would shall should must need needs
    deserve deserves ought better can just now soon next too fucking""".split()
)
_NOT_BEFORE_SUBJECT = frozenset("thank thanks with to for from about like by of at on".split())
_ACCOUNTS = ("addressee", "mention")


def _kind(tokens: Sequence[Token], place: int) -> TargetKind | None:
    """What sort of target a token could be. The author is none."""
    word = tokens[place][0]
    if word.lemma in FIRST_PERSON:
        return None
    if word.text == MENTION:
        return "mention"
    return "addressee" if word.lemma in SECOND_PERSON else _KINDS.get(CLASS_OF.get(word.lemma, ""))


def _object(tokens: Sequence[Token], anchor: int) -> int | None:
    between: list[str] = []
    for place in range(anchor + 1, min(anchor + _REACH, len(tokens))):
        text, kind = tokens[place][0].text, _kind(tokens, place)
        if text in _CLAUSE_ENDS:
            break
        # A handle that is not plainly the object is mostly a bystander, copied in.
        governed = between in (["to"], ["at"]) or (not between and tokens[anchor][0].text in VIOLENT_VERBS)
        if kind and (governed if kind == "mention" else kind != "addressee" or _BEFORE_OBJECT.issuperset(between)):
            return place
        between.append(text)
    return None


def _subject(tokens: Sequence[Token], anchor: int) -> int | None:
    words = [word.text for word, _, _ in tokens]
    if words[anchor] in VIOLENT_VERBS and not _CLAUSE_ENDS.issuperset(words[anchor + 1 : anchor + 2]):
        return None  # It has an object that we do not know, and its subject is the attacker.
    for place in range(anchor - 1, -1, -1):
        kind = _kind(tokens, place)
        if words[place] in _CLAUSE_ENDS:
            break
        if kind in _ACCOUNTS:
            # "Your" is followed by what it owns. The handles that open a reply are not its subject.
            between = words[place + 1 + (words[place] == "your") : anchor]
            opening = {*words[: place + 1]} <= {MENTION, "."}
            aside = opening or (place and words[place - 1] in _NOT_BEFORE_SUBJECT)
            return None if aside or not _AFTER_SUBJECT.issuperset(between) else place
        if kind and words[place] not in _INDEFINITE:
            return place
    return None


def _with_companions(tokens: Sequence[Token], first: int) -> list[int]:
    """A target and those joined to it: "you and your family", "your kids", "you @name"."""
    places = [first - 1, first] if first and tokens[first - 1][0].text == "your" else [first]
    for place in range(first + 1, len(tokens)):
        before, kind = tokens[place - 1][0].text, _kind(tokens, place)
        if tokens[place][0].text in ("and", "or", "my", "our"):
            continue
        # In "and you can watch", a new clause begins.
        listed = before in ("and", "or") and tokens[place][0].text not in ("you", "he", "she", "they")
        joined = listed or before in _POSSESSIVES or (before == "you" and kind == "mention")
        if not (kind and joined):
            break
        places.append(place)
    return places


def _places(tokens: Sequence[Token], weigh: Callable[[str], float]) -> list[int]:
    weights = {
        place: weigh(word.term)
        for place, (word, _, _) in enumerate(tokens)
        # "Will" and "should" weigh much, but have no object.
        if word.term and not is_target(word.term) and word.text not in _AFTER_SUBJECT
    }
    if not weights:
        return []
    anchor = max(weights, key=weights.__getitem__)
    first = _object(tokens, anchor) or _subject(tokens, anchor)
    return [] if first is None else _with_companions(tokens, first)


def find_targets(
    text: str, tokens: Sequence[Token], weigh: Callable[[str], float], *, groups_first: bool
) -> tuple[Target, ...]:
    """The targets, as written. With `groups_first`, any groups that the passage names are taken to be them.

    `weigh` gives a term's weight in the task's network.
    """
    groups = [place for place in range(len(tokens)) if groups_first and _kind(tokens, place) == "group"]
    return tuple(
        Target(text[slice(*tokens[place][1:])], kind, tokens[place][1:])
        for place in groups or _places(tokens, weigh)
        if (kind := _kind(tokens, place))
    )
