"""Each vector's nearest neighbours, through an HNSW index (Malkov and Yashunin 2018)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from usearch.index import Index
from xxhash import xxh3_64_intdigest

Rows = NDArray[np.int64]

_AT_ONCE = 2000
_LEAST = 0.001  # What still shows in the graph's three digits.


def _parts(rows: Rows) -> list[Rows]:
    return np.array_split(rows, len(rows) // _AT_ONCE + 1)


def _search(
    vectors: NDArray[Any], asked: Rows, offered: Rows, most: int, advance: Callable[[int, int], None]
) -> pl.DataFrame:
    """For each `first` of the rows `asked`, the `other` rows of `offered` that are nearest to it."""
    index, found = Index(ndim=vectors.shape[1], metric="cos", dtype="i8"), []
    done, total = 0, len(offered) + len(asked)
    for rows in _parts(offered):
        # With more threads, the index would depend on which of them came first.
        index.add(rows, vectors[rows].astype(np.float32), threads=1)
        advance(done := done + len(rows), total)
    for rows in _parts(asked):
        own = vectors[rows].astype(np.float32)
        # The index rounds its vectors, so it is asked for twice as many, and the exact cosine chooses.
        matches: Any = index.search(own, 2 * most)
        keys = [matches.keys] if len(rows) == 1 else [matches[at].keys for at in range(len(rows))]
        places = np.repeat(np.arange(len(rows)), list(map(len, keys)))
        others = np.concatenate(keys).astype(np.int64)
        similarity = np.einsum("ij,ij->i", own[places], vectors[others].astype(np.float32)).clip(max=1)
        found.append(pl.DataFrame({"first": rows[places], "other": others, "similarity": similarity}))
        advance(done := done + len(rows), total)
    return pl.concat(found)


def nearest(
    vectors: NDArray[Any],
    most: int,
    *,
    asked: NDArray[np.bool_],
    offered: NDArray[np.bool_],
    advance: Callable[[int, int], None],
) -> pl.DataFrame:
    """Up to `most` pairs of `row`, `other` and `similarity` for each row that is `asked`, the nearest first.

    The vectors have length 1, and `other` is always a row that is `offered`. Copies of a vector are searched as one.
    They lead to the copies after them, in a ring, and from elsewhere the first stands for them all.
    """
    if not (asked.any() and offered.any()):
        return pl.DataFrame(schema={"row": pl.Int64, "other": pl.Int64, "similarity": pl.Float32})
    marks = np.fromiter((xxh3_64_intdigest(vector.tobytes()) for vector in vectors), np.uint64, len(vectors))
    rows = pl.DataFrame({"row": np.arange(len(vectors)), "mark": marks, "asked": asked, "offered": offered})
    rows = rows.with_columns(
        first=pl.col("row").sort_by(~pl.col("offered"), "row").first().over("mark"),
        place=(pl.col("offered").cum_sum().cast(pl.Int64) - 1).over("mark"),
        copies=pl.col("offered").sum().cast(pl.Int64).over("mark"),
    )
    askers, offers = rows.filter("asked"), rows.filter("offered")
    copies = (
        askers.filter(pl.col("copies") > 0)
        .select("row", "first", "place", "copies", step=pl.int_ranges(1, pl.col("copies").clip(1, most) + 1))
        .explode("step")
        .select("row", "first", place=(pl.col("place") + pl.col("step")) % pl.col("copies"))
        .join(offers.select("first", "place", other="row"), on=["first", "place"])
        .select("row", "other", similarity=pl.lit(1, pl.Float32))
    )
    firsts = (part["first"].unique(maintain_order=True).to_numpy() for part in (askers, offers))
    near = _search(vectors, next(firsts), next(firsts), most, advance).filter(pl.col("first") != pl.col("other"))
    pairs = pl.concat([copies, askers.join(near, on="first").select(copies.columns)])
    return (
        pairs.filter(pl.col("row") != pl.col("other"), pl.col("similarity") >= _LEAST)
        .sort("row", -pl.col("similarity"), "other")
        .filter(pl.int_range(pl.len()).over("row") < most)
    )
