"""Which texts are copies of one another, found by MinHash in near-linear time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphkit.text.tokens import MENTION, tokenize

Rows = NDArray[np.int64]

_ALIKE = 0.6  # The Jaccard index of two sets of words: a quarter of the words changed.
_RELATED = 0.4  # Two copies of one text, each changed in its own places; or a repost cut to half.
_LEAST_SHARED = 5  # "I will kill you" is no copy of "I will call you".
# A pair at 0.6 meets in some band 9,996 times in 10,000.
_BANDS, _BAND = 32, 3
_PAIRS_AT_ONCE = 20_000
_CHAIN_SHARE, _CHAIN_LEAST = 0.02, 20  # A tenth of the usual test side. A larger family would unbalance it.


@dataclass(frozen=True)
class Copies:
    """Texts in groups. A long chain of small changes is cut into several groups, which stay linked."""

    groups: Rows
    wordings: Rows
    """Each text's group, and its place in `links`. Texts with the same words share that place."""
    links: Any

    def linked(self, rows: Rows, to: Rows) -> NDArray[np.bool_]:
        """Which of `rows` are near-copies of any of `to`."""
        marked = np.bincount(self.wordings[to], minlength=self.links.shape[0])
        return np.asarray((self.links @ marked)[self.wordings[rows]] > 0)

    def exact(self) -> "Copies":
        """Only texts with the same words."""
        return Copies(self.wordings, self.wordings, sparse.csr_array(self.links.shape))


def find_copies(texts: Sequence[str]) -> Copies:
    """Case, order, links, handles and punctuation never tell texts apart, and nor do a few words."""
    wordings, words = _word_sets(texts)
    links, central = _links(words)
    groups = _cut_chains(connected_components(links, directed=False)[1], links, central, words)
    return Copies(np.unique(groups, return_inverse=True)[1][wordings], wordings, links)


def _word_sets(texts: Sequence[str]) -> tuple[Rows, Any]:
    vocabulary: dict[str, int] = {}
    sets: dict[tuple[int, ...], int] = {}
    places = {}
    for text in dict.fromkeys(texts):
        words = [word.text for word, _, _ in tokenize(text) if word.text not in (MENTION, *".,!?\":'")]
        numbers = {vocabulary.setdefault(word, len(vocabulary)) for word in words or [""]}
        places[text] = sets.setdefault(tuple(sorted(numbers)), len(sets))
    columns = np.fromiter((number for numbers in sets for number in numbers), np.int64)
    matrix = sparse.csr_array((np.ones(len(columns), np.int32), columns, np.cumsum([0, *map(len, sets)])))
    return np.array([places[text] for text in texts]), matrix


def _overlaps(words: Any, one: Rows, other: Rows) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each pair, the number of words shared and their Jaccard index."""
    shared, sizes = np.zeros(len(one)), np.diff(words.indptr)
    for start in range(0, len(one), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        shared[part] = words[one[part]].multiply(words[other[part]]).sum(1)
    return shared, shared / (sizes[one] + sizes[other] - shared)


def _links(words: Any) -> tuple[Any, Rows]:
    """The pairs of near-copies, and the texts in order of how many others they resemble."""
    count = words.shape[0]
    # Not the user's seed: what counts as a copy must not change with it.
    random = np.random.default_rng(0)
    hashes = (random.integers(1 << 62, size=words.shape[1]) for _ in range(_BANDS * _BAND))
    least = np.array([np.minimum.reduceat(hashed[words.indices], words.indptr[:-1]) for hashed in hashes])
    buckets = [np.unique(band, return_inverse=True)[1] for band in least.reshape(_BANDS, _BAND, count).sum(1)]
    central = np.argsort(-np.sum([np.bincount(bucket)[bucket] for bucket in buckets], 0), kind="stable")
    pairs = []
    for bucket in buckets:
        # A text meets its bucket's most central text and one neighbour, so a full bucket costs no more than two rows.
        order = central[np.argsort(bucket[central], kind="stable")]
        first = np.searchsorted(bucket[order], bucket[order])
        later = np.flatnonzero(first != np.arange(count))
        pairs += [order[first[later]] * count + order[later], order[later - 1] * count + order[later]]
    one, other = np.divmod(np.unique(np.concatenate(pairs)), count)
    shared, index = _overlaps(words, one, other)
    sizes = np.diff(words.indptr)
    cut_short = (index >= _RELATED) & (
        shared >= np.maximum(2 * _LEAST_SHARED, np.minimum(sizes[one], sizes[other]) - 1)
    )
    alike = cut_short | ((index >= _ALIKE) & (shared >= _LEAST_SHARED))
    links = sparse.csr_array((np.ones(alike.sum()), (one[alike], other[alike])), shape=(count, count))
    return links + links.T, central


def _cut_chains(families: Rows, links: Any, central: Rows, words: Any) -> Rows:
    """Each text's leader. A large family keeps those like its most central text; the rest gather round others."""
    leaders: Rows = central[np.unique(families[central], return_index=True)[1]][families]
    large = central[np.bincount(families)[families[central]] > max(_CHAIN_LEAST, _CHAIN_SHARE * len(families))]
    strays = large[_overlaps(words, large, leaders[large])[1] < _RELATED]
    leaders[strays] = -1
    for text in strays:
        if leaders[text] < 0:
            near = links.indices[links.indptr[text] : links.indptr[text + 1]]
            leaders[near[leaders[near] < 0]] = leaders[text] = text
    return leaders
