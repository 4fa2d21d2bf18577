"""What the workers do. A task may run twice, or on two workers at once, and leaves the same files.

No task has a repr, because Dask would write it, with its posts, to the log of a worker on which it fails.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

import polars as pl

from graphkit.cluster.loading import worker_detector
from graphkit.cluster.planning import Sizes, size_of
from graphkit.errors import InputError, ServerError
from graphkit.post import Post
from graphkit.readers.archives import file_member
from graphkit.readers.files import folder_sources, read_sources
from graphkit.readers.options import Options
from graphkit.readers.problems import Problem, Report
from graphkit.store.share_tables import flags, pack, post_tables, scored
from graphkit.store.shares import json_line, private_file, problems_name, share_name

UNSCORED = "unscored"
"""The folder, in that of an input's shares, for posts that wait to be scored and for half-written files."""


@contextmanager
def using(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ServerError(
            f"A worker cannot use {folder}: {error.strerror or error}. Each must see that folder at the same path, "
            "as the same user, and its disk needs room."
        ) from None


def write_table(table: pl.DataFrame, path: Path, aside: Path) -> None:
    with private_file(path, aside) as file:
        table.write_parquet(file)


@dataclass(frozen=True, repr=False)
class Probe:
    """Checks that a folder is the client's own, and not another of the same name."""

    folder: Path
    token: Path

    def __call__(self) -> None:
        with using(self.folder), self.token.open("r+b"):
            pass


@dataclass(frozen=True, repr=False)
class Detect:
    """Scores texts that the client sent."""

    version: str
    texts: list[str]

    def __call__(self) -> list[str]:
        return list(map(pack, worker_detector(self.version).detect_many(self.texts)))


@dataclass(frozen=True, repr=False)
class Read:
    """Cuts files into tables of posts, for any worker to score. Returns how many."""

    root: Path
    base: str
    """What was put before the path that the user gave, and is left out of messages."""
    files: Sizes
    options: Options
    problems: list[Problem]
    """Those that come before this task's own."""
    folder: Path
    number: int
    share_size: int

    def _check(self) -> None:
        # The readers would only report such a file in a folder, and go on without its posts.
        for path, size in self.files.items():
            if size is not None and (seen := size_of(path)) != size:
                found = "cannot open it" if seen is None else f"sees {seen:,} bytes of it, where there were {size:,}"
                raise InputError(
                    f"{path}: A worker {found}. Each must see the same files at the same paths, and none may grow."
                )

    def _sources(self, report: Report) -> Iterator[tuple[str, Iterator[Post]]]:
        if str(self.root) in self.files:
            return ((source.name, source.posts) for source in read_sources(self.root, self.options, report))
        members = [file_member(Path(path)) for path in self.files]
        found = folder_sources(self.root, members, self.options, report)
        return ((name, map(itemgetter(0), rows)) for name, rows in found)

    def __call__(self) -> int:
        self._check()
        aside, parts = self.folder / UNSCORED, 0
        with using(self.folder), private_file(self.folder / problems_name(self.number), aside) as file:

            def report(problem: Problem) -> None:
                file.write(json_line(replace(problem, file=problem.file.removeprefix(self.base))))

            for problem in self.problems:
                report(problem)
            try:
                for table in post_tables(self._sources(report), self.share_size):
                    if not (self.folder / (name := share_name(self.number, parts))).exists():
                        write_table(table, aside / name, aside)
                    parts += 1
            except InputError as error:
                raise type(error)(str(error).removeprefix(self.base)) from None
        return parts


def base_of(given: Path) -> str:
    return "" if given.is_absolute() else str(Path.cwd()).removesuffix(os.sep) + os.sep


@dataclass(frozen=True, repr=False)
class Score:
    """Makes a share of a table that `Read` left. Returns its number of posts, and of those flagged for each task."""

    version: str
    path: Path

    def __call__(self) -> tuple[int, dict[str, int]]:
        aside = self.path.parent / UNSCORED
        posts = aside / self.path.name
        with using(self.path.parent):
            # They are gone where an earlier try, or an earlier run, finished the share.
            with suppress(FileNotFoundError), posts.open("rb") as file:
                write_table(scored(pl.read_parquet(file), worker_detector(self.version)), self.path, aside)
            posts.unlink(missing_ok=True)
            with self.path.open("rb") as file:
                share = pl.scan_parquet(file)
                tasks = flags(share)
                # A row with no `post` came inside another, and was not counted as read.
                outer = pl.col("post").is_not_null()
                sums = ((flagged & outer).sum().alias(str(place)) for place, flagged in enumerate(tasks.values()))
                read, *counts = share.select(pl.col("post").count(), *sums).collect().row(0)
        return read, dict(zip(tasks, counts, strict=True))
