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


def _shown(text: str, token: Token) -> str:
    word, start, end = token
    return text[start:end] if word.text == MENTION else word.text


def edge_evidence(text: str, termed: Sequence[Token], edges: Sequence[Edge]) -> tuple[Evidence, ...]:
    """The edges that were found among a passage's terms."""
    evidence = []
    for weight, nodes, a, b in edges:
        first, second = termed[a], termed[b]
        words = _shown(text, first), _shown(text, second)
        evidence.append(Evidence("edge", words, weight, (first[1:], second[1:]), nodes))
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
        Evidence("attention", (_shown(text, token),), round(share, 4), (token[1:],), (node(token[0].term or ""),))
        for token, share in ranked
        if share >= ranked[0][1] / 4
    )
