"""What `embed` found, as edges and properties. All are empty until it has run on the project's present posts."""

import polars as pl

from graphkit.graph.schema import looked_up
from graphkit.store.snapshot import Snapshot

_DIGITS = 3  # Post vectors are kept in float16, which holds no more.


def _edges(pairs: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """`ids` gives the node `id` for which each post's `key` stands."""
    for stored, end in (("post", "source"), ("other", "target")):
        pairs = pairs.join(ids.select(**{stored: "key", end: "id"}), on=stored, maintain_order="left")
    return pairs.select("source", "target", pl.col("similarity").cast(pl.Float64).round(_DIGITS))


def similar_posts(snapshot: Snapshot) -> pl.DataFrame:
    """SIMILAR_TO, from each post to those nearest to it."""
    return _edges(snapshot.similar_posts, snapshot.posts)


def similar_accounts(snapshot: Snapshot, authors: pl.DataFrame) -> pl.DataFrame:
    """SIMILAR_ACCOUNT, from each author to those nearest to it. `authors` is `People.authors`."""
    edges = _edges(snapshot.similar_accounts, authors.select("key", id="account"))
    # Two spellings of a name can share one pseudonym.
    return edges.filter(pl.col("source") != pl.col("target")).unique(
        ["source", "target"], keep="first", maintain_order=True
    )


def thread_scores(snapshot: Snapshot) -> pl.DataFrame:
    """The column `thread_rumour`, with a row for each of the snapshot's posts in their order."""
    return looked_up(snapshot.posts.select(post="key"), snapshot.thread_scores, "post")
