"""Reading people's verdicts: one as it is typed, or an edited review queue."""

import getpass
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from graphkit.errors import InputError
from graphkit.export.flagged import verdict_cell
from graphkit.export.spreadsheet import unguarded
from graphkit.readers.fields import Options
from graphkit.readers.files import read_rows
from graphkit.store.reviews import Review

_VERDICTS = {
    "yes": "yes y true 1 1.0 x confirm confirmed",
    "no": "no n false 0 0.0 dismiss dismissed",
    "unsure": "unsure ?",
}


def read_verdict(said: object) -> str:
    """yes, no or unsure, from any usual way of writing them."""
    word = str(said).partition("(")[0].strip().lower()
    for verdict, spellings in _VERDICTS.items():
        if word in spellings.split():
            return verdict
    raise InputError(f"{str(said)[:40]!r} is not a verdict. Write yes, no or unsure.")


def reviewer_name(given: str | None) -> str:
    try:
        return " ".join((given or "").split()) or getpass.getuser()
    except KeyError, OSError:
        raise InputError("The reviewer has no name. Give one with --reviewer.") from None


class Sheet:
    """An edited queue, in any form that a spreadsheet saves it in."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self._path, self._report = path, report
        # The id stands in for the text, so that a sheet needs no more than ids and verdicts.
        options = Options(text_column="id", day_first=True)
        found = read_rows(path, options, lambda problem: report(str(problem)) if problem.skipped else None)
        self._rows = [
            {_column(name): "" if cell is None else str(cell).strip() for name, cell in row.items()} for _, row in found
        ]

    def others(self, usual: Iterable[str]) -> list[str]:
        """The columns that someone added and filled, and that the record does not keep."""
        filled = {name for row in self._rows for name, cell in row.items() if cell}
        return sorted(filled - {*map(_column, usual), "reviewer"})

    def reviews(self, tasks: list[str], history: pl.DataFrame, reviewer: str) -> Iterator[Review]:
        """What people typed. A cell that graphkit wrote is passed over, so an old copy undoes no later verdict."""
        columns = {task: _column(f"{task}_verdict") for task in tasks}
        if not any(name in row for row in self._rows for name in (*columns.values(), "note")):
            raise InputError(f"{self._path} has no verdicts. They go in the columns {', '.join(columns.values())}.")
        written = {(row["id"], row["task"], _cell(row)) for row in history.iter_rows(named=True)}
        for row in self._rows:
            post, by = unguarded(row["id"]), " ".join(row.get("reviewer", "").split()) or reviewer
            for task, column in (*columns.items(), (None, "note")):
                cell = unguarded(row.get(column, ""))
                if cell and (post, task, " ".join(cell.split())) not in written:
                    try:
                        yield Review(post, task, read_verdict(cell) if task else cell, by)
                    except InputError as error:
                        self._report(f"Skipped {column} of {post}: {error}")


def _column(name: object) -> str:
    return "_".join(str(name).lower().split())


def _cell(review: dict[str, Any]) -> str:
    said = verdict_cell(review["said"], review["reviewer"], review["reviewed_at"]) if review["task"] else review["said"]
    return " ".join(said.split())
