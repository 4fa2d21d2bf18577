"""The analysed graph as one file, so that a query or a sync need not count and measure it again."""

import io
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import orjson
import polars as pl

from graphkit.graph.schema import PropertyGraph
from graphkit.networks.network import Network

_ABOUT = "about.json"
_PART = 200_000  # Rows that are encoded at once.
_OTHER_TABLES = ("imports", "spans", "targets")
# An archive's index is written last and each member has a checksum, so a cut or any damage raises one of these.
_UNUSABLE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error)


def _holds(archive: ZipFile, revision: str) -> bool:
    return archive.comment == revision.encode() and archive.testzip() is None


def is_saved(path: Path, revision: str) -> bool:
    with suppress(*_UNUSABLE), ZipFile(path) as archive:
        return _holds(archive, revision)
    return False


def saved_graph(path: Path, revision: str) -> PropertyGraph | None:
    """None unless the file holds the whole graph of that revision."""
    with suppress(*_UNUSABLE), ZipFile(path) as archive:
        if _holds(archive, revision):
            return _read(archive)
    return None


def save_graph(graph: PropertyGraph, path: Path, revision: str, is_current: Callable[[], bool]) -> None:
    """Put the graph in the file's place. With no room or no right to write, there is simply no file.

    `is_current` is asked once the file is there and still empty. An erasure before that is seen, and one after
    it deletes the file, so no lock is needed and no kill can leave an erased post behind.
    """
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        try:
            with path.open("xb") as file:
                if is_current():
                    with ZipFile(file, "w") as archive:
                        _write(graph, archive)
                        archive.comment = revision.encode()
        except OSError:
            path.unlink(missing_ok=True)


def _write(graph: PropertyGraph, archive: ZipFile) -> None:
    others = {name: getattr(graph, name) for name in _OTHER_TABLES}
    for kind, tables in (("nodes", graph.nodes), ("edges", graph.edges), ("others", others)):
        for name, table in tables.items():
            for start in range(0, table.height or 1, _PART):
                table.slice(start, _PART).write_parquet(data := io.BytesIO(), compression="lz4", statistics=False)
                archive.writestr(f"{kind}/{name}/{start}", data.getbuffer())
    for name, network in graph.networks.items():
        archive.writestr(f"networks/{name}", network.to_bytes())
    archive.writestr(_ABOUT, orjson.dumps({"project": graph.project, "thresholds": dict(graph.thresholds)}))


def _read(archive: ZipFile) -> PropertyGraph:
    def members(kind: str) -> list[str]:
        return [member for member in archive.namelist() if member.startswith(f"{kind}/")]

    def tables(kind: str) -> dict[str, pl.DataFrame]:
        named = groupby(members(kind), key=lambda member: member.split("/")[1])
        return {name: pl.concat(pl.read_parquet(archive.read(part)) for part in parts) for name, parts in named}

    others, about = tables("others"), orjson.loads(archive.read(_ABOUT))
    return PropertyGraph(
        about["project"],
        tables("nodes"),
        tables("edges"),
        {member.partition("/")[2]: Network.from_bytes(archive.read(member)) for member in members("networks")},
        others["imports"],
        others["spans"],
        others["targets"],
        about["thresholds"],
    )
