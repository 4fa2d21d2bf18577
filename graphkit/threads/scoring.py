"""The rumour score of each of a project's threads."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import polars as pl
from numpy.typing import NDArray

from graphkit.graph.schema import PropertyGraph
from graphkit.models.contract import Run
from graphkit.threads.model import RumourModel
from graphkit.threads.trees import threads_of

SHIPPED = "threads.safetensors"


def thread_rumours(graph: PropertyGraph, vectors: NDArray[Any], run: Run, model: Path | None = None) -> pl.DataFrame:
    """The `id` of each thread's first post, and as `thread_rumour` the probability that it is a rumour.

    `vectors` are the `post_vectors` of the graph's posts, in their order. A post that nobody answered is a thread
    of one, but a graph in which no post answers another has no threads, and gets no rows.
    """
    with as_file(model or files("graphkit.graphs") / SHIPPED) as path:
        scorer = RumourModel.load(path)
    if graph.edges["REPLIES_TO"].is_empty():
        return pl.DataFrame(schema={"id": pl.String, "thread_rumour": pl.Float64})
    return scorer.predict(threads_of(graph, vectors), run).drop("flagged")
