"""Reading a corpus and its seeds, from files or from rows in memory."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from graphkit.errors import InputError
from graphkit.export.spreadsheet import unguarded
from graphkit.post import Post
from graphkit.progress import Progress
from graphkit.readers.columns import bare
from graphkit.readers.fields import Options, posts_of
from graphkit.readers.files import read_rows, source_name
from graphkit.readers.given import rows_of
from graphkit.readers.problems import Problem, Report

Row = Mapping[str, Any]
File = str | os.PathLike[str]
Source = File | pl.DataFrame | Iterable[File | Row | Post]
"""A file, a table, or several files or rows. A string is always a file's name."""

_IN_MEMORY = "rows"
_SEEDS = "Seeds are a table with the columns text and class, and optionally ideology."


def _in_memory(row: object, position: int, options: Options, report: Report) -> Iterable[tuple[Post, Row]]:
    if isinstance(row, Post):
        return [(row, {})]
    if not isinstance(row, Mapping):
        raise InputError(f"Row {position} is of type {type(row).__name__}. Give dicts, Posts or the names of files.")
    return ((post, row) for post in posts_of(row, position, options, report))


def _rows(source: Any, options: Options, report: Report) -> Iterator[tuple[str, str, Post, Row]]:
    """Each post's source, id, post and row. A second file of the same name is `name-2`."""
    source = rows_of(source)
    if isinstance(source, str | Mapping) or not isinstance(source, Iterable):
        source = [source]
    # No time is kept, so a doubtful one need not stop the file.
    options = replace(options, day_first=True)
    names: Counter[str] = Counter()
    for position, item in enumerate(source, 1):
        if isinstance(item, str | os.PathLike):
            name = source_name(Path(item))
            names[name] += 1
            name = name if names[name] == 1 else f"{name}-{names[name]}"
            rows: Iterable[tuple[Post, Row]] = read_rows(Path(item), options, report)
        else:
            name, rows = _IN_MEMORY, _in_memory(item, position, options, report)
        for post, row in rows:
            yield name, f"{post.platform or name}:{post.id_prefix}{post.source_id or position}", post, row


def _column(row: Row, *wanted: str) -> str | None:
    return next((name for want in wanted for name in row if bare(name) == bare(want)), None)


def _encodable(text: str) -> str:
    """polars refuses the half emoji that a platform leaves where it cuts a text short."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _found(row: Row) -> str:
    return ", ".join(repr(str(name)[:30]) for name in list(row)[:20]) or "none"


class _Spellings(dict[str, str]):
    """Names that differ only in case or spacing are one, spelled as it first came."""

    def of(self, value: object) -> str | None:
        # The second test is for pandas' NaN.
        name = "" if value is None or value != value else _encodable(" ".join(unguarded(str(value)).split()))
        return self.setdefault(name.casefold(), name) if name else None


def _read_seeds(source: Source, column: str | None, ideologies: _Spellings) -> pl.DataFrame:
    def refuse(problem: Problem) -> None:
        if problem.skipped:
            raise InputError(f"Line {problem.line}: {problem.message}")

    classes, seeds = _Spellings(), []
    for number, (_, _, post, row) in enumerate(_rows(source, Options(), refuse), 1):
        if (class_column := _column(row, "class", "label")) is None:
            raise InputError(f"There is no column 'class' (found: {_found(row)}).")
        if (name := classes.of(row[class_column])) is None:
            raise InputError(f"Seed {number}, {post.text[:40]!r}, has no class.")
        ideology_column = _column(row, column or "ideology", "ideology")
        seeds.append((_encodable(post.text), name, ideologies.of(ideology_column and row[ideology_column])))
    return pl.DataFrame(seeds, dict.fromkeys(("text", "label", "ideology"), pl.String), orient="row")


def read_inputs(
    corpus: Source, seeds: Source, column: str | None, options: Options, progress: Progress
) -> tuple[pl.DataFrame, pl.DataFrame, list[Problem]]:
    """The posts (id, text, ideology), the seeds (text, label, ideology), and the rows that gave no post."""
    ideologies = _Spellings()
    try:
        examples = _read_seeds(seeds, column, ideologies)
    except InputError as error:
        raise InputError(f"Cannot read the seeds. {error}\n{_SEEDS}") from None
    if len(classes := examples["label"].unique()) < 2:
        held = f"are all of the class {classes[0]!r}" if len(classes) else "are empty"
        raise InputError(f"The seeds {held}. Give examples of at least two classes.")

    posts: list[tuple[str | None, ...]] = []
    problems: list[Problem] = []
    for name, post_id, post, row in _rows(corpus, options, problems.append):
        if len(posts) % 1000 == 0:
            progress("Reading", len(posts), None)
        found = _column(row, column or "ideology")
        if column and found is None:
            raise InputError(f"Post {post_id} has no column {column!r} (found: {_found(row)}). Check --ideology.")
        posts.append((_encodable(post_id), _encodable(post.text), ideologies.of(row[found] if found else name)))
    progress("Reading", len(posts), len(posts))
    if not posts:
        raise InputError(
            f"No post could be read. {problems[0]}" if problems else "The corpus is empty. Give at least one post."
        )
    # A partial row has lost its time or its links, and neither is used.
    problems = [problem for problem in problems if problem.kind != "partial"]
    return pl.DataFrame(posts, dict.fromkeys(("id", "text", "ideology"), pl.String), orient="row"), examples, problems


def seeds_for(ideology: str, seeds: pl.DataFrame) -> pl.DataFrame:
    """An ideology's own seeds, with those that name no ideology."""
    own = seeds.filter(pl.col("ideology").fill_null(ideology) == ideology)
    if own.is_empty():
        named = ", ".join(map(repr, seeds["ideology"].unique(maintain_order=True)))
        raise InputError(
            f"There are no seeds for the ideology {ideology!r}, only for {named}. Add some, or leave a seed's ideology "
            "blank to use it for all. Without an ideology column, a post's ideology is its file's name."
        )
    if own["label"].n_unique() < 2:
        raise InputError(f"The seeds for {ideology!r} are all of the class {own['label'][0]!r}. Add a second class.")
    return own
