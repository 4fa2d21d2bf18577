"""Loading a property graph into a new ArcadeDB database."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from graphkit.cypher.engine import LOOKUPS
from graphkit.cypher.worker import Worker
from graphkit.graph.schema import RELATIONS, PropertyGraph
from graphkit.progress import Progress

_STEP = "Building the graph"
_LAST_STEP = "Linking and indexing the graph"
_CHUNK_ROWS = 20_000


def load(graph: PropertyGraph, path: Path, worker: Worker, progress: Progress) -> None:
    """Write `graph` as a closed database at `path`."""
    total = sum(len(table) for table in (*graph.nodes.values(), *graph.edges.values()))
    done = 0
    progress(_STEP, done, total)
    worker.call("create", str(path), list(_schema(graph)))

    records: dict[str, pl.DataFrame] = {}
    for label, table in graph.nodes.items():
        found: list[str] = []
        for chunk in table.iter_slices(_CHUNK_ROWS):
            found += worker.call("add_nodes", label, _json(chunk))
            progress(_STEP, done := done + len(chunk), total)
        records[label] = table.select("id", record=pl.Series(found, dtype=pl.String))

    for relation, table in graph.edges.items():
        if table.is_empty():
            continue
        sources, targets = (records[label] for label in RELATIONS[relation])
        linked = table.with_columns(
            _src=pl.col("source").replace_strict(sources["id"], sources["record"]),
            _dst=pl.col("target").replace_strict(targets["id"], targets["record"]),
        ).drop("source", "target")
        for chunk in linked.iter_slices(_CHUNK_ROWS):
            worker.call("add_edges", relation, _json(chunk))
            progress(_STEP, done := done + len(chunk), total)

    progress(_LAST_STEP, 0, 1)
    lookups = [(label, column) for label, column in LOOKUPS if column in graph.nodes[label].columns]
    worker.call("finish", [f"CREATE INDEX ON `{label}` (`{column}`) NOTUNIQUE" for label, column in lookups])
    progress(_LAST_STEP, 1, 1)


def _json(table: pl.DataFrame) -> str:
    """The rows as a JSON list, without the nulls that ArcadeDB would store as properties."""
    table = table.with_columns(pl.col(pl.Datetime).dt.strftime("%Y-%m-%dT%H:%M:%S%.6fZ"))
    members = (
        pl.when(pl.col(name).is_not_null()).then(pl.struct(name).struct.json_encode().str.head(-1).str.slice(1))
        for name in table.columns
    )
    rows = table.select(pl.concat_str(members, separator=",", ignore_nulls=True)).to_series()
    return "[{" + "},{".join(rows) + "}]"


def _schema(graph: PropertyGraph) -> Iterator[str]:
    for kind, tables in (("VERTEX", graph.nodes), ("EDGE", graph.edges)):
        for name, table in tables.items():
            yield f"CREATE {kind} TYPE `{name}`"
            for column, dtype in table.schema.items():
                if kind == "VERTEX" or column not in ("source", "target"):
                    yield f"CREATE PROPERTY `{name}`.`{column}` {_type(dtype)}"


def _type(dtype: pl.DataType) -> str:
    if dtype.is_integer():
        return "LONG"
    if dtype.is_float():
        return "DOUBLE"
    if dtype.is_temporal():
        return "ZONED_DATETIME"  # Plain DATETIME shifts with the machine's time zone.
    return "BOOLEAN" if dtype == pl.Boolean else "STRING"
