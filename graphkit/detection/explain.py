"""Why a passage scored as it did."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from graphkit.detection.encoder import Reading
from graphkit.detection.results import Evidence
from graphkit.detection.screening import MOST_EVIDENCE
from graphkit.networks.lookup import Edge
from graphkit.text.tokens import MENTION, Token

Node = Callable[[str], str]
"""Gives the node that a term is looked up as."""


def _shown(text: str, token: Token, node: Node) -> tuple[str, tuple[int, int], str]:
    word, start, end = token
    return text[start:end] if word.text == MENTION else word.text, (start, end), node(word.term or "")


def edge_evidence(text: str, termed: Sequence[Token], edges: Sequence[Edge], node: Node) -> tuple[Evidence, ...]:
    """The edges that were found among a passage's terms."""
    evidence = []
    for weight, a, b in edges:
        first, second = _shown(text, termed[a], node), _shown(text, termed[b], node)
        evidence.append(Evidence("edge", (first[0], second[0]), weight, (first[1], second[1]), (first[2], second[2])))
    return tuple(evidence)


def attention_evidence(
    text: str, tokens: Sequence[Token], node: Node, reading: Reading, head: int
) -> tuple[Evidence, ...]:
    """The terms that have at least a quarter as much of a head's attention as the first one."""
    shares: defaultdict[Token, float] = defaultdict(float)
    for place, share in zip(reading.places, reading.attention[:, head].tolist(), strict=True):
        if place is not None and tokens[place][0].term:
            shares[tokens[place]] += share
    ranked = sorted(shares.items(), key=lambda item: -item[1])[:MOST_EVIDENCE]
    return tuple(
        Evidence("attention", (word,), round(share, 4), (span,), (term,))
        for token, share in ranked
        if share >= ranked[0][1] / 4
        for word, span, term in [_shown(text, token, node)]
    )
