"""Cypher with no server, on a copy of the graph that ArcadeDB reads from disk."""

import shutil
import threading
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from graphkit.cypher.engine import CLOSED, DEFAULT_TIMEOUT, Row, checked_parameters
from graphkit.cypher.loading import load
from graphkit.cypher.shortest_paths import refuse_filtered_shortest_path
from graphkit.cypher.worker import Worker
from graphkit.errors import ProjectError, QueryError
from graphkit.graph.schema import PropertyGraph
from graphkit.progress import Progress, silent

_FORMAT = 2  # Raise it when `loading.py` or the ArcadeDB version changes, so that old copies are rebuilt.
_LOCK = ".lock"
_FINISHED = "copy-"
_UNFINISHED = "partial-"
# Most queries end before the JVM's optimising compiler has paid for the core that it takes.
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1"


def remove_copies(folder: Path) -> None:
    """Delete every copy under `folder`, after any that is being built."""
    if folder.is_dir():
        with FileLock(folder / _LOCK):
            for path in folder.glob(f"{_FINISHED}*"):
                path.rename(folder / f"{_UNFINISHED}{uuid.uuid4().hex}")
            for path in folder.glob(f"{_UNFINISHED}*"):
                shutil.rmtree(path)


class EmbeddedEngine:
    """An `Engine` on the copy of `revision` under `folder`, which `build` supplies if there is none.

    Any number of engines and processes can share a folder.
    """

    def __init__(
        self, folder: Path, revision: str, build: Callable[[], PropertyGraph], *, progress: Progress = silent
    ) -> None:
        self._folder = folder.absolute()
        self._copy = self._folder / f"{_FINISHED}{_FORMAT}-{revision}"
        self._build = build
        self._progress = progress
        self._turn = threading.Lock()
        self._closed = False
        self._worker = self._start()

    def query(
        self, text: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> list[Row]:
        """See `Engine.query`."""
        values = checked_parameters(text, parameters, timeout)
        refuse_filtered_shortest_path(text)
        with self._turn:
            if self._closed:
                raise QueryError(CLOSED)
            if not self._worker.running:
                self._worker = self._start()
            rows: list[Row] = self._worker.call("query", text, values, timeout=timeout)
        return rows

    def close(self) -> None:
        """See `Engine.close`."""
        self._closed = True
        self._worker.stop()

    def _start(self) -> Worker:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            worker = Worker(self._folder, _QUICK_COMPILER)
            try:
                with FileLock(self._folder / _LOCK):
                    self._open(worker)
            except BaseException:
                worker.stop()
                raise
        except OSError as error:
            raise ProjectError(
                f"Cannot keep the graph's copy in {self._folder}: {error.strerror or error}. "
                "Check that the folder is writable and the disk has room."
            ) from error
        return worker

    def _open(self, worker: Worker) -> None:
        for path in (*self._folder.glob(f"{_UNFINISHED}*"), *self._folder.glob(f"{_FINISHED}*")):
            if path != self._copy:
                self._discard(path)
        if self._copy.exists():
            try:
                worker.call("open", str(self._copy))
            except QueryError:
                if not worker.running:
                    raise
                self._discard(self._copy)  # Damaged, and it holds nothing that the record lacks.
            else:
                return
        self._build_copy()
        worker.call("open", str(self._copy))

    def _build_copy(self) -> None:
        # Loading gets a process of its own, which boots while the graph is projected and whose heap is
        # given back afterwards.
        loader = Worker(self._folder)
        aside = self._aside()
        try:
            load(self._build(), aside, loader, self._progress)
            loader.stop()
            aside.rename(self._copy)
        finally:
            loader.stop()
            shutil.rmtree(aside, ignore_errors=True)

    def _aside(self) -> Path:
        return self._folder / f"{_UNFINISHED}{uuid.uuid4().hex}"

    def _discard(self, path: Path) -> None:
        # Renamed first, so that a half-deleted copy never passes for finished. An engine that has it open
        # keeps reading its files; Windows refuses instead, and then a later start clears it.
        with suppress(OSError):
            shutil.rmtree(path.rename(self._aside()))
