"""The files that graphkit keeps in a project's folder beside the record."""

import hashlib
from pathlib import Path

import polars as pl

from graphkit.detection.heads import TASKS
from graphkit.errors import InputError, ProjectError
from graphkit.export.files import UNFINISHED, check_destination, opens_with, whole_file
from graphkit.export.openings import GEXF_OPENING
from graphkit.export.spreadsheet import csv_bytes
from graphkit.store.record import FILE, Record

QUEUE = "flagged.csv"
COPY = "graph"
"""The folder of the embedded engine's copy."""

GRAPHS = (*TASKS, "accounts")


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_queue(record: Record | None, path: Path) -> bool:
    """Whether the file holds nothing that the record lacks. Its opening would not show a reviewer's work."""
    return record is not None and record.knows_queue(digest_of(path.read_bytes()))


def can_write_queue(record: Record | None, path: Path) -> bool:
    return not path.is_file() or _is_queue(record, path)


def check_outputs(record: Record | None, folder: Path) -> list[Path]:
    """The standard outputs. Raises if one is in use for something else."""
    graphs, queue = [folder / f"{name}.gexf" for name in GRAPHS], folder / QUEUE
    for path in graphs:
        check_destination(path)
    if record and not can_write_queue(record, queue):
        raise InputError(
            f"{queue} is not as graphkit wrote it, so it will not be overwritten. Move it away, or take its "
            f"verdicts in with: graphkit review {folder} --from {queue}"
        )
    check_destination(queue, lambda path: _is_queue(record, path))
    return [*graphs, queue]


def write_queue(record: Record, table: pl.DataFrame, path: Path) -> None:
    data = csv_bytes(table)
    with whole_file(path, lambda path: _is_queue(record, path)) as file:
        record.note_queue(digest_of(data))
        file.write(data)


def remove_unfinished(folder: Path) -> None:
    """Clear what a killed export left."""
    for path in folder.glob(UNFINISHED):
        path.unlink(missing_ok=True)


def remove_derived(record: Record, folder: Path) -> tuple[list[Path], list[Path]]:
    """Delete the engine's copy and every export in the folder. Returns those exports, and the files that stay."""
    from graphkit.cypher.embedded import remove_copies

    removed, kept = [], []
    try:
        remove_copies(folder / COPY)
        for path in sorted(folder.rglob("*")):
            if not path.is_file() or path.name == ".lock" or path == folder / FILE:
                continue
            ours = _is_queue(record, path) if path.suffix.lower() == ".csv" else opens_with(path, GEXF_OPENING)
            # What a link leads to is outside the project.
            if (ours or path.match(UNFINISHED)) and not path.is_symlink():
                path.unlink()
                removed.append(path)
            else:
                kept.append(path)
    except OSError as error:
        raise ProjectError(
            f"Cannot remove {error.filename}: {error.strerror}. Close it, and run this again."
        ) from error
    return removed, kept
