"""The few posts that the page shows for a node, a tie or a community."""

import polars as pl

from graphkit.graph.schema import PropertyGraph
from graphkit.report.posts import cards, fitting, ordered

_JOINED_AT_ONCE = 200_000  # Posts. A join takes over 100 bytes for each, at the peak of a large project's memory.


class Samples:
    """Collects what is asked for, so that the room can be shared out evenly at the end."""

    def __init__(self, graph: PropertyGraph) -> None:
        self._graph = graph
        self._posts = ordered(graph).select("post", "number", "flagged", text=pl.col("text").hash())
        self._asked = [pl.DataFrame(schema={"number": pl.UInt32, "turn": pl.Int64})]

    def of(self, links: pl.LazyFrame, by: list[str], most: int, *, copies: bool = False) -> pl.DataFrame:
        """For each group of the `post`s in `links`: its `total`, how many are `flagged`, and a `sample` of numbers.

        The sample holds one post of each text, unless `copies` are wanted.
        """
        known = links.select(*by, "post").collect()
        rows = pl.concat(known.join(part, on="post").drop("post") for part in self._posts.iter_slices(_JOINED_AT_ONCE))
        number = pl.col("number")
        found = (
            rows.sort("number")
            .group_by(by)
            .agg(
                total=number.n_unique(),
                flagged=(pl.col("flagged") & number.is_first_distinct()).sum(),
                sample=number.filter((number if copies else pl.col("text")).is_first_distinct()).head(most),
            )
        )
        turns = found.select(number="sample", turn=pl.int_ranges(pl.col("sample").list.len()))
        self._asked.append(turns.explode("number", "turn").drop_nulls())
        return found

    def encoded(self, known: pl.Series, room: int) -> list[bytes]:
        """The posts that the page lacks: every sample's first, then every second, and so on while there is room."""
        asked = pl.concat(self._asked).filter(~pl.col("number").is_in(known.implode()))
        return fitting(cards(self._graph, asked.group_by("number").min().sort("turn", "number")), room)
