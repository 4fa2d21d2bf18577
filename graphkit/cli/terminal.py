"""Printing. A post's text can never move the cursor, change colours or reorder a line."""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time
from itertools import groupby
from typing import TYPE_CHECKING, Any

import orjson

from graphkit.detection.results import Assessment, Detection
from graphkit.progress import Progress

if TYPE_CHECKING:
    from graphkit.readers.files import Problem

_PROBLEMS_SHOWN = 20
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def note(message: str) -> None:
    """Write to standard error."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def print_problems(problems: Sequence["Problem"]) -> None:
    """The first few of each kind in full, and the lines of the other skipped rows."""
    for kind, what in (("skipped", "were skipped"), ("partial", "went in in part"), ("other", "are not posts")):
        found = [problem for problem in problems if problem.kind == kind]
        shown = _PROBLEMS_SHOWN if kind == "skipped" else _PROBLEMS_SHOWN // 4
        for problem in found[:shown]:
            note(str(problem))
        for file, rest in groupby(found[shown:] if kind == "skipped" else (), lambda problem: problem.file):
            note(f"Also skipped {file}, lines {', '.join(str(problem.line) for problem in rest)}")
        if len(found) > shown:
            note(f"{len(found):,} records in all {what}")


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def as_json(value: object) -> str:
    """One line of JSON that is safe to show."""
    return _escaped(json.dumps(value, ensure_ascii=False, default=_plain))


def detection_json(post: dict[str, Any], result: Detection) -> str:
    """The same for a post's fields and its result, with no spaces and in a quarter of the time."""
    row = post | result.to_dict()
    try:
        return _escaped(orjson.dumps(row).decode())
    except orjson.JSONEncodeError:  # Half of a surrogate pair.
        return as_json(row)


def _cell(value: object) -> str:
    if isinstance(value, list | dict | bool):
        return as_json(value)
    return "" if value is None else printable(_plain(value))


def print_rows(rows: Sequence[Mapping[str, Any]], form: str = "table", *, why_empty: str = "") -> None:
    """JSON, or else a table on a terminal and tab-separated lines in a pipe."""
    if not rows:
        note(f"No rows. {why_empty}".strip())
    if form == "json":
        print(as_json(rows))
    if form == "json" or not rows:
        return
    header, *lines = ([_cell(value) for value in row] for row in (rows[0], *(row.values() for row in rows)))
    if not sys.stdout.isatty():
        print(*("\t".join(line) for line in (header, *lines)), sep="\n")
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(name), overflow="fold") for name in header), box=box.SIMPLE_HEAD)
    for line in lines:
        table.add_row(*map(Text, line))
    Console().print(table)


def _verdict(found: Assessment) -> str:
    if found.status == "not_assessed":
        return "not assessed: not English"
    state = "FLAGGED" if found.flagged else "reports a threat" if found.reported else "not flagged"
    return printable(f"{found.score:.3f}  {state} ({found.status})" + (f": {found.label}" if found.label else ""))


def print_detection(result: Detection) -> None:
    """Each task's verdict, with the reasons for a flag."""
    for task, found in result.tasks.items():
        print(f"{printable(task):<10} {_verdict(found)}")
        if not found.flagged:
            continue
        reasons = {
            "aimed at": [target.text for target in found.targets],
            "kind": [facet for facet in (found.purpose, found.type, found.emotion) if facet],
        } | {
            kind: [f"{' → '.join(item.words)} ({item.weight:.2f})" for item in found.evidence if item.kind == kind]
            for kind in ("edge", "attention", "span")
        }
        for label, items in reasons.items():
            if items:
                print(f"  {label:<10} {printable(', '.join(items))}")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each step on a terminal, and elsewhere a line as each step begins."""
    steps: dict[str, Any] = {}
    if not sys.stderr.isatty():

        def announce(step: str, done: int, total: int | None) -> None:
            if step not in steps:
                steps[step] = None
                note(f"{step}...")

        yield announce
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:

        def advance(step: str, done: int, total: int | None) -> None:
            if step not in steps:
                steps[step] = bars.add_task(printable(step), total=total)
            bars.update(steps[step], completed=done, total=total)

        yield advance
