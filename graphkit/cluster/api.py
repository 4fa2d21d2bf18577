"""`Cluster`, a detector whose work is done on other machines."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from graphkit.api import load_detector
from graphkit.detection.results import Detection, Detector
from graphkit.errors import InputError, needs_extra
from graphkit.progress import Progress, silent
from graphkit.readers.files import check_file
from graphkit.readers.options import USUAL, Options
from graphkit.store import shares
from graphkit.store.share_tables import unpack

_Paths = Sequence[str | os.PathLike[str]]

SHARE_SIZE = 10_000  # Posts: some seconds of a core, beside which a task's cost to the scheduler is nothing.
_BATCH = 500  # Texts that go to a worker together. Fewer than in a share, so that a short file is spread too.


class Cluster:
    """A connection to a Dask scheduler, which meets the `Detector` protocol.

    `load` gives the detector, here and once on each worker: `partial(load_detector, "/data/model", thresholds=...)`.
    `timeout` is how many seconds to wait for the scheduler, and then for a first worker.
    """

    def __init__(
        self,
        address: str,
        load: Callable[[], Detector] = load_detector,
        *,
        share_size: int = SHARE_SIZE,
        timeout: float = 5.0,
    ) -> None:
        with needs_extra("A cluster", "cluster"):
            from graphkit.cluster.connection import Connection
        if share_size < 1 or timeout <= 0:
            raise InputError(
                f"A share_size of {share_size} with a timeout of {timeout} cannot work. Give both above 0."
            )
        self._local, self._share_size = load(), share_size
        self.version, self.networks = self._local.version, self._local.networks
        self.thresholds = self._local.thresholds
        self._connection = Connection(address, self.version, load, timeout)

    def __repr__(self) -> str:
        return f"Cluster({self._connection.address!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect. The scheduler and its workers go on running."""
        self._connection.close()

    def detect(self, text: str) -> Detection:
        """One post is scored here, which is quicker than sending it."""
        return self._local.detect(text)

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        """Results in order. The texts travel through the scheduler, so the workers need see no file."""
        from graphkit.cluster.tasks import Detect

        failures: list[Exception] = []

        def tasks() -> Iterator[Detect]:
            batch: list[str] = []
            try:
                for text in texts:
                    batch.append(text)
                    if len(batch) == min(_BATCH, self._share_size):
                        yield Detect(self.version, batch)
                        batch = []
            # A bad post must not cost the results of those before it.
            except Exception as error:
                failures.append(error)
            if batch:
                yield Detect(self.version, batch)

        for results in self._connection.results(tasks()):
            yield from (unpack(one, self.version) for one in results)
        if failures:
            raise failures[0]

    def share(self, paths: _Paths, folder: Path, options: Options, progress: Progress) -> list[Path]:
        """Have the workers read and score. Returns what a project takes in for each path.

        That is the folder of its shares, or the path itself where it is a pipe or holds shares already.
        """
        from graphkit.cluster.planning import can_share
        from graphkit.cluster.sharing import opened, write_shares

        given = list(map(Path, paths))
        with opened(self._connection, folder):
            wanted = list(filter(can_share, given))
            written = write_shares(self._connection, wanted, folder, options, self._share_size, progress)
        return [written.get(path, path) for path in given]

    def score(
        self, paths: _Paths, folder: str | os.PathLike[str], options: Options = USUAL, *, progress: Progress = silent
    ) -> shares.Shares:
        """Keep the shares of files, archives and folders in `folder`, and count the terms of all that it holds.

        An input that is there already, unchanged, is not scored again. Returns the shares of these inputs.
        """
        from graphkit.cluster.counting import PAIRS, TERMS, write_counts
        from graphkit.cluster.planning import check_keepable
        from graphkit.cluster.sharing import opened, write_shares

        given, folder = list(map(Path, paths)), Path(folder).absolute()
        check_keepable(given, folder)
        for path in given:
            check_file(path, options)
        with opened(self._connection, folder) as aside:
            # A run that is stopped must not leave counts that lack some of the shares.
            for name in (TERMS, PAIRS):
                (folder / name).unlink(missing_ok=True)
            written = write_shares(self._connection, given, folder, options, self._share_size, progress)
            write_counts(self._connection, folder, aside, self._share_size, progress)
        return shares.Shares(
            [(one, shares.read_mark(one / shares.MANIFEST, shares.Manifest)) for one in written.values()]
        )
