"""What an open project holds on to: its record, its lock, its graph and its engine."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from graphkit.cypher import library
from graphkit.cypher.engine import Engine, Row
from graphkit.errors import ProjectError
from graphkit.graph.projection import project
from graphkit.graph.saved import is_saved, save_graph, saved_graph
from graphkit.graph.schema import PropertyGraph
from graphkit.progress import Progress
from graphkit.store import record as store
from graphkit.store import shares
from graphkit.store.snapshot import snapshot
from graphkit.version import VERSION

if TYPE_CHECKING:
    from graphkit.cypher.server import Server

LOCK = ".lock"
COPIES = {False: Path("graph"), True: Path("graph", "pseudonymous")}
"""The folders of the embedded engine's copies, without pseudonyms and with them."""
TABLES = Path("graph", "tables.zip")


class Workspace:
    """Each part is made when it is first asked for, and again when the record has changed.

    Where a method takes `masked`, it works on the project as it would be under pseudonyms.
    """

    def __init__(self, folder: Path, *, pseudonymous: bool, progress: Progress) -> None:
        self.folder = folder
        self.progress = progress
        self._pseudonymous = pseudonymous
        self._lock = FileLock(folder / LOCK, timeout=store.WAIT, mode=0o600)
        self._record: store.Record | None = None
        self._graphs: tuple[str, dict[tuple[str, bool], PropertyGraph]] = ("", {})
        self._engine: tuple[tuple[Server | str, bool], Engine] | None = None

    def close(self) -> None:
        self.close_engine()
        if self._record:
            self._record.close()
        self._record, self._graphs = None, ("", {})

    def record(self, *, create: bool = False) -> store.Record:
        self._record = self._record or store.Record(self.folder, create=create, pseudonymous=self._pseudonymous)
        return self._record

    @contextmanager
    def writer(self, *, create: bool = False) -> Iterator[store.Record]:
        """One program at a time, or one could write out again what another has just erased."""
        record = self.record(create=create)
        try:
            try:
                self._lock.acquire(timeout=0)
            except Timeout:
                self.progress("Waiting for another program that is writing to the project", 0, None)
                self._lock.acquire()
        except Timeout:
            raise ProjectError(f"Another program is writing to {self.folder}. Try again when that ends.") from None
        except OSError as error:
            raise ProjectError(f"Cannot write to {self.folder}: {error.strerror}. Check its rights and room.") from None
        try:
            # Shares that a killed run left hold posts, which `erase` would otherwise miss.
            if self._lock.lock_counter == 1:
                shares.clear_waiting(self.folder)
            yield record
        finally:
            self._lock.release()

    @property
    def revision(self) -> str:
        """The release is part of it, because another may project the same record differently."""
        return f"{VERSION}-{self.record().revision}"

    def plain(self, masked: bool = False) -> PropertyGraph:
        """The graph before any analysis. Its networks and measures are kept on it, and so are computed once."""
        return self._held(("plain", masked), lambda: project(snapshot(self.record(), pseudonymous=masked)))

    def analysed(self, masked: bool = False) -> PropertyGraph:
        """The graph that Cypher sees."""
        from graphkit.graph.analysis import analysed

        def make() -> PropertyGraph:
            saved = None if masked else saved_graph(self.folder / TABLES, self.revision)
            return saved or analysed(self.plain(masked))

        return self._held(("analysed", masked), make)

    def _held(self, key: tuple[str, bool], make: Callable[[], PropertyGraph]) -> PropertyGraph:
        if self._graphs[0] != (revision := self.revision):
            self._graphs = (revision, {})
        graphs = self._graphs[1]
        if key not in graphs:
            graphs[key] = make()
        return graphs[key]

    def save_tables(self) -> None:
        """Keep the analysed graph on disk, for the next query or sync."""
        from graphkit.graph.analysis import analysed

        if not is_saved(path := self.folder / TABLES, revision := self.revision):
            save_graph(analysed(self.plain()), path, revision, lambda: self.revision == revision)

    def remove_copies(self) -> None:
        """Delete the saved tables and the engine's copies."""
        from graphkit.cypher.embedded import remove_copies

        self.close_engine()
        with removing():
            (self.folder / TABLES).unlink(missing_ok=True)
            for copies in COPIES.values():
                remove_copies(self.folder / copies)

    def query(
        self,
        query: str,
        parameters: Mapping[str, Any] | None,
        *,
        timeout: float,
        neo4j: "Server | str | None",
        masked: bool = False,
    ) -> list[Row]:
        text, values = library.resolve(query, parameters)
        source = server_of(neo4j) if neo4j else self.revision
        if not self._engine or self._engine[0] != (source, masked):
            self.close_engine()
            self._engine = ((source, masked), self._start_engine(source, masked))
        return self._engine[1].query(text, values, timeout=timeout)

    def _start_engine(self, source: "Server | str", masked: bool) -> Engine:
        if isinstance(source, str):
            from graphkit.cypher.embedded import EmbeddedEngine

            folder = self.folder / COPIES[masked]
            return EmbeddedEngine(folder, source, lambda: self.analysed(masked), progress=self.progress)
        from graphkit.cypher.server import ServerEngine
        from graphkit.cypher.sync import check_synced

        check_synced(self.record().project, source)
        return ServerEngine(source)

    def close_engine(self) -> None:
        if self._engine:
            self._engine[1].close()
        self._engine = None


@contextmanager
def removing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ProjectError(
            f"Cannot remove {error.filename}: {error.strerror}. Close it, and run this again."
        ) from error


def server_of(neo4j: "Server | str") -> "Server":
    from graphkit.cypher.server import Server

    return Server.from_environment(neo4j) if isinstance(neo4j, str) else neo4j
