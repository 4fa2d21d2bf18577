"""The account GNN's input: what each account wrote, and whom it addressed."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.graph.accounts import account_ties
from graphkit.graph.schema import PropertyGraph

KINDS = ("reply", "repost", "mention")
_AT_ONCE = 50_000  # Rows, which take 77 MB in float32.


@dataclass(frozen=True)
class Accounts:
    """An account is a row of the first two arrays."""

    words: NDArray[np.float16]
    """Shape (accounts, width): the direction of its posts' vectors, or zeros where it wrote no word."""
    counts: NDArray[np.float32]
    """Shape (accounts, columns), on any scale."""
    ties: NDArray[np.int64]
    """Shape (ties, 3): source, target and place in `KINDS`, once for each post behind it."""

    def __len__(self) -> int:
        return len(self.words)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row at length 1. A row of zeros stays."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, np.finfo(np.float32).tiny), np.float32)


def authorship(graph: PropertyGraph) -> pl.DataFrame:
    """For each post that has an author, the row of the `post` and of the `account`, and `is_repost`."""
    posts = graph.nodes["Post"].select("is_repost", target="id").with_row_index("post")
    accounts = graph.nodes["Account"].select(source="id").with_row_index("account")
    found = graph.edges["POSTED"].join(posts, on="target").join(accounts, on="source")
    return found.select("account", "post", "is_repost").sort("account", "post")


def _words(written: pl.DataFrame, vectors: NDArray[np.float16], accounts: int) -> NDArray[np.float16]:
    sums = np.zeros((accounts, vectors.shape[1]), np.float32)
    for part in written.iter_slices(_AT_ONCE):
        authors, starts = np.unique(part["account"].to_numpy(), return_index=True)
        sums[authors] += np.add.reduceat(vectors[part["post"].to_numpy()].astype(np.float32), starts)
    return np.concatenate([unit(part).astype(np.float16) for part in np.array_split(sums, accounts // _AT_ONCE + 1)])


def _ties(graph: PropertyGraph) -> NDArray[np.int64]:
    def posts(*relations: str) -> pl.Expr:
        return (pl.col("weight") * pl.col("kind").is_in(relations)).sum().cast(pl.Int64)

    ids = graph.nodes["Account"]["id"]
    pairs = (
        account_ties(graph)
        .filter(pl.col("source") != pl.col("target"))
        .with_columns(pl.col("source", "target").replace_strict(ids, np.arange(len(ids)), return_dtype=pl.Int64))
        .group_by("source", "target")
        .agg(reply=posts("REPLIES_TO"), repost=posts("REPOSTS", "QUOTES"), mention=posts("MENTIONS"))
        # A reply names the account that it answers. Counted twice, a hidden tie would be given away by its twin.
        .with_columns((pl.col("mention") - pl.col("reply")).clip(0))
        .sort("source", "target")
    )
    ends = pairs.select("source", "target").to_numpy()
    return np.concatenate(
        [np.insert(ends.repeat(pairs[kind].to_numpy(), axis=0), 2, place, axis=1) for place, kind in enumerate(KINDS)]
    )


def accounts_of(graph: PropertyGraph, vectors: NDArray[np.float16], has_words: NDArray[np.bool_]) -> Accounts:
    """The graph's accounts in their order. `vectors` and `has_words` follow its posts.

    No score of the detector goes in, so that being alike is no verdict.
    """
    written, count = authorship(graph), len(graph.nodes["Account"])
    counts = [
        np.bincount(written.filter(is_repost=reposted)["account"].to_numpy(), minlength=count)
        for reposted in (False, True)
    ]
    words = _words(written.filter(has_words[written["post"].to_numpy()]), vectors, count)
    return Accounts(words, np.stack(counts, axis=1).astype(np.float32), _ties(graph))
