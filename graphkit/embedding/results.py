"""What `embed` gives. Nothing here needs torch."""

from dataclasses import dataclass

import polars as pl

from graphkit.errors import InputError
from graphkit.graph.schema import PropertyGraph
from graphkit.store.record import Record
from graphkit.store.vectors import post_ids, read_post_vectors, read_result


@dataclass(frozen=True)
class Embedded:
    """What one call of `Project.embed` did."""

    posts: int
    new_posts: int
    """Those that had no vector yet."""
    accounts: int
    """Those that wrote a post. One that is only mentioned gets no vector."""
    threads: int
    trained: bool
    """Whether the account model was trained now."""
    roc_auc: float | None
    """With labels: on a fifth of them, of a model that learned from the rest. The mean over the classes."""
    predictions: pl.DataFrame | None
    """If asked for: each `account` with its `name`, its given `label` and a `score_` column for each class."""
    notes: tuple[str, ...]


def vector_table(record: Record, graph: PropertyGraph, of: str) -> pl.DataFrame:
    """The `id` and `vector` of the posts or the accounts."""
    if of not in ("posts", "accounts"):
        raise InputError(f"There are no vectors of {of!r}. Choose posts or accounts.")
    with record.transaction() as connection:
        ids = post_ids(connection)
        if of == "posts":
            keys, vectors = read_post_vectors(connection)
            found, complete = keys.with_columns(vector=vectors.astype("float32")), len(keys) == len(ids)
        else:
            ids = ids.join(graph.edges["POSTED"], left_on="id", right_on="target").select("post", id="source")
            found = read_result(connection, "account_vectors")
            complete = ids.is_empty() or not found.is_empty()
    if not complete:
        raise InputError(f"The project's present {of} have not been embedded. Run: graphkit embed DIR")
    return found.join(ids, on="post", maintain_order="left").select("id", "vector")
