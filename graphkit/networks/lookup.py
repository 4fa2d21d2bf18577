"""Looking posts up in weighted networks: all posts in all networks at once, as array operations."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkit.networks.network import WINDOW, Network

# Two numbers that are no term's. A term's own weight is kept as that of its edge to _ALONE.
_UNKNOWN, _ALONE = 0, 1
_GAPS = np.arange(WINDOW)

Edge = tuple[float, int, int]
"""Its weight, and the places among a post's terms where its nodes first share a window."""


class Found(NamedTuple):
    """What a batch of posts holds."""

    sums: NDArray[np.float64]
    """Shape (posts, networks): the sum over the distinct terms and edges present. Repeating a word adds nothing."""
    raising: list[Edge]
    starts: list[int]

    def edges(self, post: int, network: int) -> list[Edge]:
        """The edges that raise a sum most, heaviest first."""
        cell = post * self.sums.shape[1] + network
        return self.raising[self.starts[cell] : self.starts[cell + 1]]


def _stand_ins(network: Network, nodes: set[str]) -> dict[str, str]:
    def heaviness(term: str) -> tuple[float, str]:
        return network.terms[term].weight if term in network.terms else 0.0, term

    return {word: max(known, key=heaviness) for word, known in network.synonyms.items() if known and word not in nodes}


class Lookup:
    """Networks prepared for scoring, each known by its place. A word that one lacks stands for its heaviest synonym."""

    def __init__(self, *networks: Network) -> None:
        self._networks = networks
        nodes = [{*network.terms, *chain.from_iterable(network.edges)} for network in networks]
        self._stand_ins = list(map(_stand_ins, networks, nodes))
        # Sorted, so that edges of equal weight come in one order wherever the network was loaded from.
        words = sorted(set().union(*nodes, *self._stand_ins))
        self._rows = {word: row for row, word in enumerate(words, _ALONE + 1)}
        self._size = len(words) + _ALONE + 1
        self._nodes = np.zeros((self._size, len(networks)), np.int64)
        keys, weights = [np.array([np.iinfo(np.int64).max])], [np.zeros(1)]  # The last key is past all others.
        for place, network in enumerate(networks):
            own = {node: node for node in nodes[place]} | self._stand_ins[place]
            self._nodes[self._numbers(list(own)), place] = self._numbers(list(own.values()))
            first, second = self._numbers(list(chain.from_iterable(network.edges))).reshape(-1, 2).T
            keys += [self._keys(place, self._numbers(list(network.terms)), _ALONE), self._keys(place, first, second)]
            weights.append(np.array([weight for _, weight in chain(network.terms.values(), network.edges.values())]))
        self._index(np.concatenate(keys), np.concatenate(weights))

    def _numbers(self, terms: Sequence[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self._rows.get, terms, repeat(_UNKNOWN)), np.int64, len(terms))

    def _keys(
        self, network: int | NDArray[np.int64], first: NDArray[np.int64], second: int | NDArray[np.int64]
    ) -> NDArray[np.int64]:
        return np.asarray((network * self._size + first) * self._size + second, np.int64)

    def _index(self, keys: NDArray[np.int64], weights: NDArray[np.float64]) -> None:
        """Rank the entries by weight, so that sorting a post's ranks also puts its heaviest edges first."""
        by_weight = np.lexsort((keys, -weights))
        keys, self._weights = keys[by_weight], weights[by_weight]
        self._raises = (self._weights > 0) & (keys % self._size != _ALONE)
        self._ranks = keys.argsort()
        self._sorted_keys = keys[self._ranks]

    def node(self, network: int, term: str) -> str:
        """The node that a term is looked up as."""
        return self._stand_ins[network].get(term, term)

    def weight(self, network: int, term: str) -> float:
        """What a term counts for by itself."""
        return self._networks[network].terms.get(self.node(network, term), (0, 0.0))[1]

    def find(self, posts: Sequence[Sequence[str]], most: int = 0) -> Found:
        """Each post's sums, and up to `most` of its edges in each network. No post affects another's."""
        networks, entries = len(self._networks), len(self._weights)
        owners = np.arange(len(posts) + 1).repeat([*map(len, posts), WINDOW])
        nodes = self._nodes[self._numbers([*chain.from_iterable(posts), *repeat("", WINDOW)])]
        place, network = nodes[:-WINDOW].nonzero()
        post, window = owners[place], place[:, None] + _GAPS
        seconds = nodes[window, network[:, None]] * (owners[window] == post[:, None])
        seconds[:, 0] = _ALONE
        row, gap = seconds.nonzero()
        keys = self._keys(network[row], nodes[place, network][row], seconds[row, gap])
        nearest = self._sorted_keys.searchsorted(keys)
        (hits,) = (self._sorted_keys[nearest] == keys).nonzero()
        cells = (post * networks + network)[row[hits]]
        distinct, first = np.unique(cells * entries + self._ranks[nearest[hits]], return_index=True)
        cells, ranks = np.divmod(distinct, entries)
        weights, every = self._weights[ranks], np.arange(len(posts) * networks + 1)
        sums = np.bincount(cells, weights, len(every) - 1).astype(np.float64).reshape(len(posts), networks)

        (shown,) = self._raises[ranks].nonzero()
        shown = shown[np.arange(len(shown)) - cells[shown].searchsorted(cells[shown]) < most]
        hits = hits[first[shown]]
        within = place[row[hits]] - owners.searchsorted(post[row[hits]])
        edges = zip(weights[shown].tolist(), within.tolist(), (within + gap[hits]).tolist(), strict=True)
        return Found(sums, list(edges), cells[shown].searchsorted(every).tolist())
