"""The property graph that feeds both Cypher engines and the exports."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate

import polars as pl

from graphkit.detection.heads import HARMS
from graphkit.networks.network import Network

RELATIONS: Mapping[str, tuple[str, str]] = {
    "POSTED": ("Account", "Post"),
    "REPLIES_TO": ("Post", "Post"),
    "REPOSTS": ("Post", "Post"),
    "QUOTES": ("Post", "Post"),
    "MENTIONS": ("Post", "Account"),
    "TAGGED": ("Post", "Hashtag"),
    "LINKS_TO": ("Post", "Url"),
    "EVIDENCE": ("Post", "Term"),
    "TARGETS": ("Post", "Account"),
    "CO_OCCURS": ("Term", "Term"),
    "SYNONYM_OF": ("Term", "Term"),
    "SIMILAR_TO": ("Post", "Post"),
    "SIMILAR_ACCOUNT": ("Account", "Account"),
    "USES": ("Post", "Term"),
    "IN_BURST": ("Post", "Burst"),
}
"""Each relation, with the labels of the nodes that it runs from and to."""

RUMOUR = "rumour"


@dataclass(frozen=True)
class PropertyGraph:
    """A table for each label and relation, empty ones included.

    A node table has a unique string `id`. An edge table has `source` and `target`, which hold ids that
    exist and are unique as a pair. Every other column is a property: a string, integer, float, boolean or
    UTC time, where null means that the property is absent.

    `projection.project` gives the plain graph, which holds what the record says. `analysis.analysed` adds the
    tables and columns that have to be counted or measured.
    """

    project: str
    """A random id that the project keeps for life."""
    nodes: Mapping[str, pl.DataFrame]
    edges: Mapping[str, pl.DataFrame]
    networks: Mapping[str, Network]
    """The model's networks. They are in the tables too, beside those counted from the project's posts."""
    imports: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Each input's `name`, `posts`, `model` and `imported_at`."""
    spans: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The evidence in flagged posts: `post`, `task`, `kind`, `weight`, and `start` and `end` in characters."""
    targets: pl.DataFrame = field(default_factory=pl.DataFrame)
    """What they are aimed at: `post`, `task`, `kind`, `text`, `start`, `end`. A repost leaves both to its original."""
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """The score from which each task flags a post, where the model has one."""
    derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What `once` keeps."""


def once[**Arguments, Result](
    work: Callable[Concatenate[PropertyGraph, Arguments], Result],
) -> Callable[Concatenate[PropertyGraph, Arguments], Result]:
    """Keep a function's result with the graph, so that it goes when the graph does, as after an erasure."""

    @wraps(work)
    def kept(graph: PropertyGraph, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = (work, arguments, *named.items())
        if key not in graph.derived:
            graph.derived[key] = work(graph, *arguments, **named)
        result: Result = graph.derived[key]
        return result

    return kept


def scored_tasks(graph: PropertyGraph) -> list[str]:
    """The tasks for which the project's posts have scores."""
    return [name.removesuffix("_flagged") for name in graph.nodes["Post"].columns if name.endswith("_flagged")]


def scored_harms(graph: PropertyGraph) -> list[str]:
    """Those of them that make a post count as flagged, where no task is named."""
    return [task for task in scored_tasks(graph) if task in HARMS]


def flagged_score(tasks: Iterable[str]) -> pl.Expr:
    """A post's highest score among those of the tasks for which it is flagged, or 0."""
    return pl.max_horizontal(0.0, *(pl.when(f"{task}_flagged").then(task) for task in tasks))


def looked_up(table: pl.DataFrame, rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """For each row of `table`, the other columns of the one row of `rows` that has its keys, or nulls.

    A join of the whole table would copy all its columns, and would fill memory with nulls where there is no row.
    """
    if rows.is_empty():
        return rows.drop(keys).clear(table.height)
    return table.select(keys).join(rows, on=keys, how="left", maintain_order="left").drop(keys).rechunk()
