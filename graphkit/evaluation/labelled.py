"""Reading labelled posts from a file or from rows in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from graphkit.detection.heads import TASKS
from graphkit.errors import InputError
from graphkit.evaluation.labels import Note, class_names, counted, listed, ordered_classes, spelling
from graphkit.evaluation.plan import MARKS, Plan
from graphkit.export.spreadsheet import unguarded
from graphkit.models.contract import Examples
from graphkit.post import Post
from graphkit.readers.columns import bare
from graphkit.readers.fields import GIVEN, Options
from graphkit.readers.files import read_rows
from graphkit.readers.given import rows_of
from graphkit.readers.problems import Problem, Report
from graphkit.readers.records import RecordReader

Row = Mapping[Any, Any]
Data = str | os.PathLike[str] | pl.DataFrame | Iterable[Row]
"""A pandas frame will do too."""

_PROBLEMS_SHOWN = 5
_NEEDS = {
    "by-author": ("an author", "Give --author-column"),
    "by-time": ("a time", "Give --time-column"),
    "by-event": ("an event", "Fill in the column"),
    "by-column": ("a mark of train, validation or test", "Fill in the column"),
}


@dataclass(frozen=True)
class Labelled:
    examples: Examples
    ids: Sequence[str]
    keys: Sequence[Any]
    """What the split goes by: each row's author, event, time or mark."""


class _Column:
    """One column's cells, gathered row by row. Records need not all have the same keys."""

    def __init__(self, wanted: str, option: str) -> None:
        self._wanted, self._option = wanted, option
        self._seen: dict[Any, None] = {}
        self.name: str | None = None
        self.cells: list[Any] = []

    def add(self, row: Row) -> None:
        names = [self._wanted] if self._wanted in row else [name for name in row if bare(name) == bare(self._wanted)]
        cell = row[names[0]] if names else None
        self.cells.append(unguarded(cell) if isinstance(cell, str) else cell)
        if self.name is None:
            self.name = str(names[0]).strip() if names else None
            self._seen.update(dict.fromkeys(row))

    def found(self) -> str:
        if self.name is None:
            raise InputError(
                f"There is no column {self._wanted!r} (found: {listed(self._seen)}). Give {self._option} one of those."
            )
        return self.name


def _records(data: Any) -> Iterable[Any]:
    data = rows_of(data)
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise InputError(f"The data is a {type(data).__name__}. Give a path, a data frame or a list of dicts.")
    return data


def _numbered(rows: Iterable[Any]) -> Iterator[tuple[int, Row]]:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} is a {type(row).__name__}. Give dicts, each with a text and a label.")
        yield number, row


def _rows(data: Data, options: Options, report: Report) -> Iterator[tuple[Post, Row]]:
    if isinstance(data, str | os.PathLike):
        yield from read_rows(Path(data), options, report)
        return
    records = list(_numbered(_records(data)))
    reader = RecordReader(
        options, lambda line, error, kind: report(Problem(GIVEN, line, str(error), kind)), again=lambda: iter(records)
    )
    yield from reader.read(records)
    reader.check_named_columns()


def _authors(posts: Sequence[Post]) -> list[str | None]:
    """One key for each account, whether a row gives its id, its name or both."""
    known = [(post.author.source_id, (post.author.name or "").lower()) if post.author else (None, "") for post in posts]
    ids = {name: source_id for source_id, name in known if name and source_id}
    return [source_id or ids.get(name) or (f"@{name}" if name else None) for source_id, name in known]


def _keys(posts: Sequence[Post], cells: Sequence[Any], plan: Plan) -> Sequence[Any]:
    match plan.split:
        case "by-author":
            return _authors(posts)
        case "by-time":
            return [post.created_at for post in posts]
        case "by-event":
            first: dict[str, str] = {}
            return [name and first.setdefault(name.casefold(), name) for name in map(spelling, cells)]
        case "by-column":
            return [MARKS.get(str(cell).strip().lower()) for cell in cells]
    return [""] * len(posts)


def read_labelled(data: Data, label: str, positive: object, plan: Plan, options: Options, note: Note) -> Labelled:
    """The rows that have a label, and whatever the plan's split goes by."""
    skipped: list[str] = []

    def report(problem: Problem) -> None:
        if problem.skipped:
            skipped.append(str(problem))

    if plan.split != "by-time":
        # No time is used, so a doubtful one need not stop the file.
        options = replace(options, day_first=True)
    labels = _Column(label, "--label")
    marks = _Column(plan.column or "", "--event-column" if plan.split == "by-event" else "--split-column")
    posts = []
    for post, row in _rows(data, options, report):
        posts.append(post)
        labels.add(row)
        if plan.column:
            marks.add(row)
    if not posts:
        raise InputError(f"No row could be read. {skipped[0]}" if skipped else "There are no rows. Give some posts.")
    task = labels.found()
    task = task.lower() if task.lower() in TASKS else task
    if plan.column:
        marks.found()
    for problem in skipped[:_PROBLEMS_SHOWN]:
        note(problem)
    if len(skipped) > _PROBLEMS_SHOWN:
        note(f"Skipped {len(skipped):,} rows in all.")

    names, keys = class_names(task, labels.cells, note), _keys(posts, marks.cells, plan)
    named = [(post, name, key) for post, name, key in zip(posts, names, keys, strict=True) if name]
    kept = [row for row in named if row[2] is not None]
    if named and len(named) < len(posts):
        note(f"Left out {counted(len(posts) - len(named))} with no label.")
    if len(kept) < len(named):
        what, remedy = _NEEDS[plan.split]
        if not kept:
            raise InputError(f"No labelled row has {what}. {remedy}, or choose another --split.")
        note(f"Left out {counted(len(named) - len(kept))} without {what}.")
    classes = ordered_classes(task, [name for _, name, _ in kept], positive, note)
    places = np.array([classes.index(name) for _, name, _ in kept], np.int64)
    # The table may be one that graphkit wrote for a spreadsheet.
    examples = Examples(task, classes, [unguarded(post.text) for post, _, _ in kept], places)
    return Labelled(examples, [spelling(post.source_id) or "" for post, _, _ in kept], [key for _, _, key in kept])
