"""From what is asked for to the files that hold it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.cypher.engine import DEFAULT_TIMEOUT
from graphkit.errors import InputError
from graphkit.export.files import export_view, whole_file
from graphkit.export.flagged import queue
from graphkit.export.spreadsheet import csv_bytes
from graphkit.graph.options import ViewOptions
from graphkit.graph.views import view
from graphkit.store.record import Record
from graphkit.workspace import Workspace

if TYPE_CHECKING:
    from graphkit.cypher.server import Server


@dataclass(frozen=True)
class Request:
    """The arguments of `Project.export`."""

    what: str
    path: Path
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    max_nodes: int | None = None
    pseudonymise: bool = False
    timeout: float = DEFAULT_TIMEOUT
    neo4j: "Server | str | None" = None


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_own_sheet(record: Record, path: Path) -> bool:
    """Whether a CSV file holds nothing that the record lacks. Its opening would not show a reviewer's work."""
    return record.knows_queue(digest_of(path.read_bytes()))


def write_sheets(record: Record, sheets: Mapping[Path, bytes]) -> list[Path]:
    for path, data in sheets.items():
        with whole_file(path, partial(is_own_sheet, record)) as file:
            record.note_queue(digest_of(data))
            file.write(data)
    return list(sheets)


def export(space: Workspace, request: Request) -> list[Path]:
    graph = space.plain(request.pseudonymise)
    if request.what == "flagged":
        if request.path.suffix.lower() != ".csv":
            raise InputError(f"Cannot export the review queue to {request.path}. Use a name that ends in .csv.")
        return write_sheets(space.record(), {request.path: csv_bytes(queue(graph))})
    export_view(view(graph, request.what, ViewOptions.read(request.options), max_nodes=request.max_nodes), request.path)
    return [request.path]
