"""A co-occurrence network and its file format."""

import gzip
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import orjson

WINDOW = 5  # The ThrNet paper's: a term is joined to the next four.


class Stats(NamedTuple):
    """How often a term or pair was seen, and how much it counts towards the score."""

    count: int  # type: ignore[assignment]  # The schema's name; it hides tuple.count.
    weight: float


@dataclass(frozen=True, repr=False)
class Network:
    """Terms, and edges that run from the earlier term of a pair to the later one.

    `synonyms` leads from any word, in the network or not, to the terms that share a WordNet sense with it.
    """

    name: str
    terms: Mapping[str, Stats]
    edges: Mapping[tuple[str, str], Stats]
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Network {self.name}: {len(self.terms)} terms, {len(self.edges)} edges>"

    def _json(self) -> bytes:
        return orjson.dumps(
            {
                "name": self.name,
                "terms": [(term, s.count, float(s.weight)) for term, s in sorted(self.terms.items())],
                "edges": [(*pair, s.count, float(s.weight)) for pair, s in sorted(self.edges.items())],
                "synonyms": {word: sorted(terms) for word, terms in sorted(self.synonyms.items())},
            }
        )

    @cached_property
    def digest(self) -> str:
        """A hash of the content, the same wherever the network was loaded from."""
        return hashlib.sha256(self._json()).hexdigest()

    def to_bytes(self) -> bytes:
        """The network as gzipped JSON."""
        return gzip.compress(self._json(), compresslevel=6, mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote."""
        saved = orjson.loads(text := gzip.decompress(data))
        network = cls(
            saved["name"],
            {term: Stats(count, weight) for term, count, weight in saved["terms"]},
            {(first, second): Stats(count, weight) for first, second, count, weight in saved["edges"]},
            {word: tuple(terms) for word, terms in saved["synonyms"].items()},
        )
        vars(network)["digest"] = hashlib.sha256(text).hexdigest()  # Writing it out again would slow every start.
        return network
