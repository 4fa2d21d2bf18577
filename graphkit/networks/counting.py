"""Counting a co-occurrence network from posts, as array operations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphkit.networks.network import WINDOW, Network, Stats

if TYPE_CHECKING:
    import polars as pl

Numbers = NDArray[np.signedinteger[Any]]


def pairs(terms: Sequence[str], window: int = WINDOW) -> Iterator[tuple[str, str]]:
    """Each term with each later one in its window, nearest first. Windows end with the post."""
    return chain.from_iterable(zip(terms, terms[gap:], strict=False) for gap in range(1, window))


def _numbered(posts: Sequence[Sequence[str]]) -> tuple[list[str], Numbers, Numbers]:
    """The distinct terms; then, for all posts end to end, each term's number and its post's."""
    lengths = np.fromiter(map(len, posts), np.int64, len(posts))
    numbers = defaultdict[str, int](count().__next__)
    found = np.fromiter(map(numbers.__getitem__, chain.from_iterable(posts)), np.int32, int(lengths.sum()))
    return list(numbers), found, np.arange(len(posts), dtype=np.int32).repeat(lengths)


def _gaps(owners: Numbers, window: int) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    """`pairs` for posts laid end to end: each gap, and the places whose post goes on that far."""
    for gap in range(1, window):
        yield gap, owners[gap:] == owners[:-gap]
        if gap >= len(owners):
            break


def pair_table(posts: Sequence[Sequence[str]], window: int = WINDOW) -> "pl.DataFrame":
    """A row for each time that two terms share a window: the `post`'s place, and the `first` and `second` term."""
    import polars as pl

    terms, found, owners = _numbered(posts)
    rows = [np.stack([owners[gap:], found[:-gap], found[gap:]])[:, same] for gap, same in _gaps(owners, window)]
    post, first, second = np.hstack([np.zeros((3, 0), np.int32), *rows])
    names = pl.Series(terms, dtype=pl.String)
    return pl.DataFrame({"post": post.astype(np.uint32), "first": names[first], "second": names[second]})


def _stats(counts: Numbers) -> Iterator[Stats]:
    # Most counts are small and alike, so one object serves many.
    return map(cache(lambda times: Stats(times, float(times))), counts.tolist())


def count_network(name: str, posts: Iterable[Sequence[str]], *, window: int = WINDOW, min_count: int = 3) -> Network:
    """The terms and ordered pairs seen at least `min_count` times, weighted by their counts.

    >>> count_network("demo", [["kill", "PRONOUNS"]] * 3).edges
    {('kill', 'PRONOUNS'): Stats(count=3, weight=3.0)}
    """
    terms, found, owners = _numbered(list(posts))
    counts = np.bincount(found, minlength=len(terms))
    often = counts >= min_count
    kept, usable = np.array(terms, object)[often], often[found]
    # A pair is one number. Where 32 bits hold it, it sorts twice as fast.
    found = (often.cumsum() - 1).astype(np.int32 if len(kept) ** 2 < 2**31 else np.int64)[found]
    codes = [
        (found[:-gap] * len(kept) + found[gap:])[same & usable[:-gap] & usable[gap:]]
        for gap, same in _gaps(owners, window)
    ]
    distinct, times = np.unique(np.concatenate([found[:0], *codes]), return_counts=True)
    first, second = np.divmod(distinct[times >= min_count], max(len(kept), 1))
    edges = zip(kept[first].tolist(), kept[second].tolist(), strict=True)
    return Network(
        name,
        dict(zip(kept.tolist(), _stats(counts[often]), strict=True)),
        dict(zip(edges, _stats(times[times >= min_count]), strict=True)),
    )
