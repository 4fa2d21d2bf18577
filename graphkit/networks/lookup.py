"""Looking posts up in weighted networks: all posts in all networks at once, as array operations."""

from collections.abc import Iterable, Sequence
from itertools import chain, count, repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkit.networks.network import WINDOW, Network

# Two numbers that are no node's. A node's own weight is kept as that of its edge to _ALONE.
_UNKNOWN, _ALONE = 0, 1
_GAPS = np.arange(WINDOW)
_BETWEEN_POSTS = (None,) * (WINDOW - 1)
# An edge's key is first * _SPREAD + second. Knuth's multiplier scatters the keys' low bits over the sieve.
_SPREAD, _SIEVE = 2_654_435_761, (1 << 20) - 1

Edge = tuple[float, tuple[str, str], int, int]
"""Its weight, its nodes, and the places among a post's terms where they first share a window."""


class Found(NamedTuple):
    """What a batch of posts holds."""

    sums: NDArray[np.float64]
    """Shape (posts, networks): the sum over the distinct terms and edges present. Repeating a word adds nothing."""
    raising: list[list[Edge]]

    def edges(self, post: int) -> list[list[Edge]]:
        """For each network, the edges that raise its sum most, heaviest first."""
        networks = self.sums.shape[1]
        return self.raising[post * networks : (post + 1) * networks]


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
        self._numbers = dict[str | None, int](zip(words, count(_ALONE + 1)))
        self._nodes = np.zeros((len(networks), len(self._numbers) + _ALONE + 1), np.int64)
        keys = list(map(self._number_nodes, range(len(networks))))
        self._index(np.concatenate(keys), np.arange(len(networks)).repeat(list(map(len, keys))))

    def _numbered(self, words: Iterable[str | None]) -> NDArray[np.int64]:
        return np.fromiter(map(self._numbers.get, words, repeat(_UNKNOWN)), np.int64)

    def _number_nodes(self, place: int) -> NDArray[np.int64]:
        """Give a network's nodes numbers that no other network has. Returns the keys of its terms and edges."""
        network, stand_ins, nodes = self._networks[place], self._stand_ins[place], self._nodes[place]
        terms, ends = self._numbered(network.terms), self._numbered(chain.from_iterable(network.edges))
        for words in (terms, ends):
            nodes[words] = place * len(nodes) + words
        nodes[self._numbered(stand_ins)] = nodes[self._numbered(stand_ins.values())]
        return np.concatenate([nodes[terms] * _SPREAD + _ALONE, nodes[ends[::2]] * _SPREAD + nodes[ends[1::2]]])

    def _index(self, keys: NDArray[np.int64], homes: NDArray[np.int64]) -> None:
        """Rank the entries by weight, so that sorting what was found puts the heaviest edges first."""
        tables = [table for network in self._networks for table in (network.terms, network.edges)]
        weights = np.fromiter(map(itemgetter(1), chain.from_iterable(table.values() for table in tables)), np.float64)
        by_weight = np.lexsort((keys, -weights))
        keys, self._weights, self._homes = keys[by_weight], weights[by_weight], homes[by_weight]
        self._names = np.fromiter(chain.from_iterable(tables), object)[by_weight]
        self._ranks = keys.argsort()
        self._keys = np.append(keys[self._ranks], np.iinfo(np.int64).max)  # The last is past all others.
        self._sieve = np.zeros(_SIEVE + 1, np.bool_)
        self._sieve[keys & _SIEVE] = True

    def node(self, network: int, term: str) -> str:
        """The node that a term is looked up as."""
        return self._stand_ins[network].get(term, term)

    def weight(self, network: int, term: str) -> float:
        """What a term counts for by itself."""
        return self._networks[network].terms.get(self.node(network, term), (0, 0.0))[1]

    def _hits(self, words: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each entry found, as its rank and its spot, which is place * WINDOW + gap. They are sorted by both."""
        places = words.nonzero()[0][:, None]
        windows = self._nodes.take(words, 1).take(places + _GAPS, 1)
        firsts = windows[:, :, :1] * _SPREAD
        windows[:, :, 0] = _ALONE
        keys = (firsts + windows).ravel()
        # Most pairs are no edge, and the sieve spares them the search.
        (likely,) = self._sieve.take(keys & _SIEVE).nonzero()
        nearest = self._keys.searchsorted(keys := keys[likely])
        real = self._keys[nearest] == keys
        spots, spread = (places * WINDOW + _GAPS).take(likely[real], mode="wrap"), len(words) * WINDOW
        hits = self._ranks[nearest[real]] * spread + spots
        hits.sort()
        return np.divmod(hits, spread)

    def find(self, posts: Sequence[Sequence[str]], most: int = 0) -> Found:
        """Each post's sums, and up to `most` of its edges in each network. No post affects another's."""
        ranks, spots = self._hits(self._numbered(chain.from_iterable([(*post, *_BETWEEN_POSTS) for post in posts])))
        owners = np.arange(len(posts)).repeat([len(post) + len(_BETWEEN_POSTS) for post in posts])
        (places, gaps), networks = np.divmod(spots, WINDOW), len(self._networks)
        cells, weights = owners[places] * networks + self._homes[ranks], self._weights[ranks]
        # A post's repeats of an entry follow its first.
        weights[1:][(ranks[1:] == ranks[:-1]) & (cells[1:] == cells[:-1])] = 0
        sums = np.bincount(cells, weights, len(posts) * networks).astype(np.float64).reshape(-1, networks)
        raising: list[list[Edge]] = [[] for _ in range(sums.size)]
        if most:
            (shown,) = (gaps * weights > 0).nonzero()
            firsts = (np.arange(len(owners)) - owners.searchsorted(owners))[places[shown]]
            columns = cells[shown], weights[shown], self._names[ranks[shown]], firsts, gaps[shown]
            for cell, weight, nodes, first, gap in zip(*map(np.ndarray.tolist, columns), strict=True):
                if len(raising[cell]) < most:
                    raising[cell].append((weight, nodes, first, first + gap))
        return Found(sums, raising)
