"""A view as the two tables of Gephi's spreadsheet import."""

from pathlib import Path

import polars as pl

from graphkit.export.characters import as_id, for_gephi
from graphkit.export.drawing import ordered
from graphkit.export.gexf import is_timed
from graphkit.export.markup import apart, joined, plain_value
from graphkit.export.spreadsheet import csv_bytes
from graphkit.graph.view import EDGE, View

_TAKEN = ("id", "label", "timeset", "source", "target", "type", "weight")


def nodes_path(edges: Path) -> Path:
    return edges.with_suffix(f".nodes{edges.suffix}")


def gephi_sheets(view: View, path: Path) -> dict[Path, bytes]:
    """The nodes beside `path`, and the edges in it."""
    view = ordered(view)
    nodes = view.nodes.select(Id=as_id(pl.col("id")), Label="label")
    edges = view.edges.select(
        Source=as_id(pl.col("source")),
        Target=as_id(pl.col("target")),
        Type=pl.repeat("Directed" if view.directed else "Undirected", pl.len()),
        Kind="kind",
        Weight="weight",
    )
    return {
        nodes_path(path): _sheet(nodes, view.nodes.drop("id", "label"), _TAKEN[:5]),
        path: _sheet(edges, view.edges.drop(*EDGE, "weight"), (*_TAKEN, "kind")),
    }


def _sheet(fields: pl.DataFrame, others: pl.DataFrame, taken: tuple[str, ...]) -> bytes:
    if is_timed(others):
        period = joined("<[", plain_value(others, "first_at"), ", ", plain_value(others, "last_at"), "]>")
        fields = fields.hstack(others.select(Timeset=period))
    table = fields.hstack(apart(others, taken).get_columns())
    # Gephi reads a backslash as an escape, so one at the end of a text would swallow the next cells.
    text = for_gephi(pl.col(pl.String)).str.replace_all("\\", "\\\\", literal=True)
    # Gephi takes a column of ISO times for timestamps, and then refuses the intervals of Timeset.
    times = pl.col(pl.Datetime).dt.to_string("%Y-%m-%d %H:%M:%S UTC")
    return csv_bytes(table.with_columns(text, times), decimals=None)
