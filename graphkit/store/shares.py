"""Folders of shares, which a cluster writes and a project takes in. Reading them needs no Dask."""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO

import msgspec
import polars as pl

from graphkit.detection.results import Detector
from graphkit.errors import InputError, ProjectError
from graphkit.post import Post
from graphkit.readers.problems import Problem, Report
from graphkit.store.known_scores import KnownScores
from graphkit.store.share_tables import posts_in

FORMAT = 1
MARK = "graphkit-shares.json"
"""In a folder that holds a folder of shares for each input."""
MANIFEST = "graphkit-input.json"
"""In the folder of one input's shares."""

_WAITING = ".shares-"


class Mark(msgspec.Struct, frozen=True):
    """What made a folder's shares."""

    format: int
    model: str


class Manifest(Mark, frozen=True):
    """What became of one file, archive or folder."""

    path: str
    place: int
    """Inputs are taken in in the order that they were given, which decides which is `posts` and which `posts-2`."""
    shares: list[int]
    """How many each reading task wrote."""
    posts: int
    flagged: dict[str, int]


def share_name(task: int, part: int) -> str:
    return f"{task:05}-{part:05}.parquet"


def problems_name(task: int) -> str:
    return f"{task:05}-problems.jsonl"


@contextmanager
def private_file(path: Path, aside: Path) -> Iterator[IO[bytes]]:
    """A file for its owner alone, which appears whole or not at all. It is written in the folder `aside`.

    No folder is made, so a worker that outlives its run cannot bring back what was cleared.
    """
    handle, name = tempfile.mkstemp(".tmp", ".", aside)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def json_line(value: object) -> bytes:
    # The standard library's, which can write a file name that is not UTF-8.
    return f"{json.dumps(msgspec.to_builtins(value))}\n".encode()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, msgspec.MsgspecError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or "It is damaged"
        raise InputError(f"Cannot read {path}: {cause}. Restore it, or score its input into a new folder.") from None


def read_mark[Kind: Mark](path: Path, kind: type[Kind]) -> Kind:
    with _explained(path):
        saved = json.loads(path.read_bytes())
        if (found := msgspec.convert(saved, Mark).format) != FORMAT:
            raise InputError(
                f"{path} has format {found}, and this graphkit reads {FORMAT}. Use the graphkit that wrote it."
            )
        return msgspec.convert(saved, kind)


def _table(path: Path, *columns: str) -> pl.DataFrame:
    with _explained(path), path.open("rb") as file:
        return pl.read_parquet(file, columns=list(columns))


@dataclass(frozen=True)
class Shares:
    """The shares of some inputs, each with its folder, in the order that they were scored."""

    inputs: Sequence[tuple[Path, Manifest]]

    def _tasks(self) -> Iterator[tuple[Path, list[Path]]]:
        for folder, manifest in self.inputs:
            for task, parts in enumerate(manifest.shares):
                yield folder / problems_name(task), [folder / share_name(task, part) for part in range(parts)]

    def files(self) -> list[Path]:
        return [path for _, paths in self._tasks() for path in paths]

    def problems(self) -> Iterator[Problem]:
        """What the readers reported."""
        for path, _ in self._tasks():
            with _explained(path), path.open("rb") as file:
                yield from (msgspec.convert(json.loads(line), Problem) for line in file)

    def sources(self, report: Report) -> Iterator[tuple[str, Iterator[Post]]]:
        """The posts and problems that reading the inputs gave, a share in memory at a time."""
        if not self.inputs:
            raise InputError("The folder holds no finished shares. Run the same `graphkit score` again.")

        def posts(paths: list[Path]) -> Iterator[tuple[int, str, Post]]:
            for path in paths:
                with _explained(path):
                    yield from posts_in(_table(path, "source_number", "source", "text", "post"))

        for _, paths in self._tasks():
            for (_, name), rows in groupby(posts(paths), itemgetter(0, 1)):
                yield name, map(itemgetter(2), rows)
        for problem in self.problems():
            report(problem)

    def before(self, detector: Detector, report: Report) -> Detector:
        """A detector that asks `detector` only for what the shares do not hold. Another model's scores are not used."""
        for folder, manifest in self.inputs:
            if manifest.model != detector.version:
                message = (
                    f"Its scores are from the model {manifest.model}, not {detector.version}, so its posts were "
                    "scored again. To use them, give the --model and --threshold options that made them."
                )
                report(Problem(str(folder), 0, message, "other"))
        usable = Shares([one for one in self.inputs if one[1].model == detector.version]).files()
        return KnownScores(
            detector, lambda: (row for path in usable for row in _table(path, "text", "detection").rows())
        )


def find(path: Path) -> Shares | None:
    """The shares in a folder that `graphkit score` made, or in one of its inputs' folders. None for any other path."""
    # Unlike `Path.is_file`, this does not raise where the path cannot be entered. The readers will say so.
    if os.path.isfile(path / MANIFEST):  # noqa: PTH113
        found = [path / MANIFEST]
    elif os.path.isfile(path / MARK):  # noqa: PTH113
        found = sorted(path.glob(f"*/{MANIFEST}"))
    else:
        return None
    inputs = [(file.parent, read_mark(file, Manifest)) for file in found]
    return Shares(sorted(inputs, key=lambda one: one[1].place))


def remove(folder: Path) -> None:
    """Delete a folder that workers may still be writing to. Renamed first, it is out of their reach."""
    shutil.rmtree(folder.rename(folder.with_name(f"{folder.name}-removed")))


def clear_waiting(project: Path) -> None:
    """Delete the shares that wait in a project's folder. The caller holds the project's lock."""
    try:
        for folder in list(project.glob(f"{_WAITING}*")):
            remove(folder)
    except OSError as error:
        raise ProjectError(f"Cannot remove {error.filename}: {error.strerror}. It holds posts: delete it.") from None


@contextmanager
def waiting(project: Path) -> Iterator[Path]:
    """Where a run's shares may wait to be taken in. They are deleted whatever happens."""
    try:
        yield project / f"{_WAITING}{secrets.token_hex(8)}"
    finally:
        clear_waiting(project)
