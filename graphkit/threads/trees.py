"""A project's posts as reply trees."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphkit.errors import InputError
from graphkit.graph.schema import PropertyGraph
from graphkit.threads.features import BLOCKS, with_features

Rows = NDArray[np.int64]

MOST_REPLIES = 1000
"""How many of a thread's earliest replies are read. PHEME's longest thread has 345."""

_ACCOUNT = ("followers", "following", "total_posts", "listed", "verified")


@dataclass(frozen=True)
class Threads:
    """Trees laid end to end. Each starts with its root, and its replies follow in order of time."""

    posts: pl.DataFrame
    """`id`, `text`, `minutes` after the root, the features, and its `row` and its `parent`'s in the graph."""
    vectors: NDArray[Any]
    """Shape (the graph's posts, width)."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def starts(self) -> Rows:
        return np.flatnonzero(self.posts["parent"].to_numpy() < 0)

    @cached_property
    def sizes(self) -> Rows:
        return np.diff(self.starts, append=len(self.posts))

    @cached_property
    def roots(self) -> Self:
        """The same threads with no replies."""
        return replace(self, posts=self.posts[self.starts])

    @cached_property
    def parents(self) -> Rows:
        """The place of each post's parent. The root stands in for one that was left out, and for its own."""
        places = self.posts["parent"].replace_strict(self.posts["row"], np.arange(len(self.posts)), default=-1)
        return np.where(places.to_numpy() < 0, np.repeat(self.starts, self.sizes), places.to_numpy())

    @property
    def texts(self) -> list[str]:
        return self.posts["text"].to_list()

    def features(self, *blocks: str) -> NDArray[np.float32]:
        """Shape (posts, features), with NaN for what is unknown."""
        columns = [self.posts[name].to_numpy() for block in blocks for name in BLOCKS[block]]
        return np.array(columns, np.float32).reshape(len(columns), len(self.posts)).T

    def post_vectors(self) -> NDArray[Any]:
        """Shape (posts, width)."""
        found: NDArray[Any] = self.vectors[self.posts["row"].to_numpy()]
        if not np.isfinite(found).all():
            raise InputError("A post's vector holds something that is not a finite number. Make the vectors again.")
        return found

    def take(self, threads: Rows) -> Self:
        return replace(self, posts=self.posts[ranges(self.starts[threads], self.sizes[threads])])

    def early(self, minutes: float) -> Self:
        """Without the replies that came later than this after their root, or at an unknown time."""
        return replace(self, posts=self.posts.filter((pl.col("parent") < 0) | (pl.col("minutes") <= minutes)))


def ranges(starts: Rows, sizes: Rows) -> Rows:
    """`sizes` numbers from each of `starts`, end to end."""
    found: Rows = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
    return found


def _untangled(parents: Rows) -> tuple[Rows, Rows]:
    """The parents with each cycle cut above its first post, and a number for each post's tree."""
    replies = np.flatnonzero(parents >= 0)
    links = sparse.csr_array((np.ones(len(replies)), (replies, parents[replies])), shape=(len(parents),) * 2)
    _, loops = connected_components(links, connection="strong")
    in_cycle = replies[loops[replies] == loops[parents[replies]]]
    cut = parents.copy()
    cut[in_cycle[np.unique(loops[in_cycle], return_index=True)[1]]] = -1
    return cut, connected_components(links, connection="weak")[1]


def threads_of(graph: PropertyGraph, vectors: NDArray[Any], roots: Collection[str] = ()) -> Threads:
    """Every thread. A post starts one if its parent is not in the graph, or if its id is among `roots`.

    A repost that nobody answered starts none. `vectors` has a row for each of the graph's posts.
    """
    nodes, links, named = graph.nodes["Post"], graph.edges["REPLIES_TO"], pl.Series(list(roots), dtype=pl.String)
    if vectors.ndim != 2 or len(vectors) != len(nodes):
        raise InputError(
            f"The graph has {len(nodes):,} posts and the vectors' shape is {vectors.shape}. Give one each."
        )
    links = links.filter(~pl.col("source").is_in(named.implode())).unique("source", keep="first")
    authors = graph.edges["POSTED"].select(id="target", author="source").unique("id", keep="first")
    posts = (
        nodes.select("id", "text", "created_at", "is_repost", "reposts", "likes", row=pl.int_range(pl.len()))
        .join(authors, on="id", how="left")
        .join(graph.nodes["Account"].select(*_ACCOUNT, author="id", joined="created_at"), on="author", how="left")
        .join(links.select(id="source", answers="target"), on="id", how="left")
        .sort("created_at", "id", nulls_last=True)
    )
    places = posts["answers"].replace_strict(posts["id"], np.arange(len(posts)), default=-1, return_dtype=pl.Int64)
    parents, trees = _untangled(places.to_numpy())
    posts = (
        posts.with_columns(parent=np.where(parents < 0, -1, posts["row"].to_numpy()[parents]), tree=trees)
        .sort("tree", pl.col("parent") >= 0, maintain_order=True)
        .filter(
            pl.int_range(pl.len()).over("tree") <= MOST_REPLIES,
            ~pl.col("is_repost") | (pl.len().over("tree") > 1) | pl.col("id").is_in(named.implode()),
        )
    )
    minutes = (pl.col("created_at") - pl.col("created_at").first().over("tree")).dt.total_seconds() / 60
    posts = posts.with_columns(minutes=minutes, root_author=pl.col("author").first().over("tree"))
    return Threads(with_features(posts, "id", "text", "row", "parent", "minutes"), vectors)
