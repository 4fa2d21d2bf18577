"""The files that graphkit keeps in a project's folder beside the record."""

from dataclasses import dataclass
from pathlib import Path

from graphkit.detection.heads import HARMS
from graphkit.errors import InputError
from graphkit.export.files import UNFINISHED, check_destination
from graphkit.export.flagged import queue
from graphkit.export.openings import EXPORT_OPENINGS, opens_with
from graphkit.exporting import Request, digest_of, export, is_own_sheet
from graphkit.graph.views import scored_tasks
from graphkit.review import Sheet
from graphkit.store.record import FILE, Record
from graphkit.store.reviews import add_reviews
from graphkit.store.snapshot import review_history
from graphkit.workspace import LOCK, Workspace, removing

QUEUE = "flagged.csv"
STANDARD = (*(f"{name}.gexf" for name in (*HARMS, "accounts")), QUEUE, "report.html")


@dataclass(frozen=True)
class Reviewed:
    """What one call of `Project.import_reviews` did."""

    new: int
    problems: tuple[str, ...]


def _holds_edits(record: Record, path: Path) -> bool:
    return path.is_file() and not is_own_sheet(record, path)


def check_outputs(space: Workspace) -> list[Path]:
    """The standard outputs. Raises if one is in use for something else."""
    folder, sheet = space.folder, space.folder / QUEUE
    record = space.record() if (folder / FILE).is_file() else None
    if record and _holds_edits(record, sheet):
        raise InputError(
            f"{sheet} is not as graphkit wrote it, so it will not be overwritten. Move it away, or take its "
            f"verdicts in with: graphkit review {folder} --from {sheet}"
        )
    paths = [folder / name for name in STANDARD]
    for path in paths:
        check_destination(path, (lambda _: record is not None) if path == sheet else None)
    return paths


def write_outputs(space: Workspace) -> list[Path]:
    with space.writer():
        paths = check_outputs(space)
        for left in space.folder.glob(UNFINISHED):
            left.unlink(missing_ok=True)
        space.progress("Counting and measuring", 0, 1)
        # First, so that its memory is free again before the report takes its own.
        space.save_tables()
        space.progress("Counting and measuring", 1, 1)
        for done, path in enumerate(paths):
            space.progress("Exporting", done, len(paths))
            export(space, Request(path.stem, path))
    space.progress("Exporting", len(paths), len(paths))
    return paths


def update_queue(space: Workspace) -> bool:
    path = space.folder / QUEUE
    with space.writer() as record:
        if free := not _holds_edits(record, path):
            export(space, Request(path.stem, path))
    return free


def import_reviews(space: Workspace, path: Path, reviewer: str) -> Reviewed:
    with space.writer() as record:
        problems, graph, own = list[str](), space.plain(), space.folder / QUEUE
        is_own = own.is_file() and own.resolve() == path.resolve()
        # Before it is read, so that what is saved into it meanwhile is not taken for safe.
        digest = digest_of(own.read_bytes()) if is_own else None
        sheet = Sheet(path, problems.append)
        new, unknown = add_reviews(record, sheet.reviews(scored_tasks(graph), review_history(record), reviewer))
        problems += [f"Skipped {post}: the project has no such post." for post in unknown]
        others = sheet.others(queue(graph).columns)
        problems += [f"The column {name!r} is not kept. Put remarks in 'note'." for name in others]
        if digest and not problems:
            record.note_queue(digest)
    return Reviewed(new, tuple(problems))


def remove_exports(record: Record, folder: Path) -> tuple[list[Path], list[Path]]:
    """Delete every export in the folder. Returns them, and the files that stay."""
    removed, kept = [], []
    with removing():
        for path in sorted(folder.rglob("*")):
            if not path.is_file() or path.name == LOCK or path == folder / FILE:
                continue
            ours = is_own_sheet(record, path) if path.suffix.lower() == ".csv" else opens_with(path, *EXPORT_OPENINGS)
            # What a link leads to is outside the project.
            if (ours or path.match(UNFINISHED)) and not path.is_symlink():
                path.unlink()
                removed.append(path)
            else:
                kept.append(path)
    return removed, kept
