"""What the named graphs share as they are built from posts."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from graphkit.graph.backbone import Pruning
from graphkit.graph.view import EDGE, View

MOST_PARTNERS = 10  # Joins all the hashtags of nearly any real post, and keeps the work in step with the rows.

PERIOD = {"first_at": pl.col("created_at").min(), "last_at": pl.col("created_at").max()}
TALLY = {"posts": pl.len().cast(pl.Int64), "flagged_posts": pl.col("flagged").sum().cast(pl.Int64), **PERIOD}


@dataclass(frozen=True)
class Draft:
    """A whole network, and how it is to be measured and pruned."""

    view: View
    pruning: Pruning
    centralities: bool = True
    named_by: pl.Expr | None = None
    """Ranks the nodes whose labels name a community. Without it, the words of their posts do."""
    aside: tuple[pl.DataFrame, pl.DataFrame] | None = None
    """Nodes and edges that are not measured, and that only the unpruned view shows."""


def tally(links: pl.LazyFrame, posts: pl.DataFrame, by: tuple[str, ...] = EDGE) -> pl.DataFrame:
    """For each edge, or whatever `by` names, the columns of `TALLY`. `links` holds each of its posts once."""
    known = posts.lazy().select("post", "flagged", "created_at")
    return links.join(known, on="post").group_by(by).agg(**TALLY).collect()


def with_times(nodes: pl.DataFrame, node_posts: pl.LazyFrame, edges: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Add `first_at` and `last_at`, from each node's posts and edges."""
    own = node_posts.join(posts.lazy().select("post", first_at="created_at", last_at="created_at"), on="post")
    seen = [rows.select(*PERIOD, id=end) for rows, end in ((own, "id"), *((edges.lazy(), end) for end in EDGE[:2]))]
    times = pl.concat(seen).group_by("id").agg(pl.col("first_at").min(), pl.col("last_at").max())
    return nodes.join(times.collect(), on="id", how="left")


def among(nodes: pl.DataFrame, edges: pl.DataFrame, *others: pl.Series) -> pl.DataFrame:
    """The nodes that an edge touches, or that are among `others`."""
    return nodes.filter(pl.col("id").is_in(pl.concat([edges["source"], edges["target"], *others]).unique().implode()))


def near_pairs(rows: pl.DataFrame, group: str) -> pl.LazyFrame:
    """Each row beside each of the `MOST_PARTNERS` before it in its group, whose columns end in `_before`.

    The rows of a group stand together. All pairs of a group of 50,000 would be over a billion.
    """

    def shifted() -> Iterator[pl.LazyFrame]:
        for gap in range(1, MOST_PARTNERS + 1):
            both = rows.lazy().with_columns(pl.all().shift(gap).name.suffix("_before"))
            yield both.filter(pl.col(group) == pl.col(f"{group}_before"))

    return pl.concat(shifted())


def either_way(column: str) -> dict[str, pl.Expr]:
    """The `source` and `target` of an edge with no direction between the two values of a pair."""
    ends = (column, f"{column}_before")
    return {"source": pl.min_horizontal(ends), "target": pl.max_horizontal(ends)}
