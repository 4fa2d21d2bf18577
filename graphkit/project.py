"""Project, which joins reading, detection, the record, Cypher and the exports."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl
from filelock import FileLock, Timeout

from graphkit import outputs
from graphkit.cypher import library
from graphkit.cypher.engine import DEFAULT_TIMEOUT, Engine
from graphkit.detection.results import Detector
from graphkit.errors import InputError, ProjectError
from graphkit.export.files import check_format, export_view
from graphkit.export.flagged import queue
from graphkit.graph.findings import property_name
from graphkit.graph.projection import project
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.views import scored_tasks, view
from graphkit.post import Post
from graphkit.progress import Progress, silent
from graphkit.readers.fields import Options
from graphkit.readers.files import Problem, read_sources
from graphkit.readers.given import as_posts
from graphkit.review import Sheet, read_verdict, reviewer_name
from graphkit.store import record as store
from graphkit.store.reviews import Review, add_reviews
from graphkit.store.snapshot import review_history, snapshot
from graphkit.version import VERSION

if TYPE_CHECKING:
    from graphkit.cypher.server import Server
    from graphkit.cypher.sync import SyncReport

_SAVE_EVERY = 2000  # Posts. A stopped run loses a second or two of scoring.


@dataclass(frozen=True)
class Added:
    """What one call of `Project.add` did."""

    read: int
    new: int
    """With the posts that came inside others, such as a repost's original."""
    erased: int
    """Left out, because their authors were erased."""
    problems: tuple[Problem, ...]
    """The rows that were skipped or went in without something, each with its line and the reason."""


@dataclass(frozen=True)
class Reviewed:
    """What one call of `Project.import_reviews` did."""

    new: int
    problems: tuple[str, ...]


@dataclass(frozen=True)
class Erasure:
    """What one call of `Project.erase` did."""

    posts: int
    redacted: int
    """Other accounts' posts that named it, copied it or pointed to it."""
    removed: tuple[Path, ...]
    """Exports in the folder, other than the standard ones, which are written again."""
    unchecked: tuple[Path, ...]
    """Files in the folder that graphkit did not write. They may still name the account."""


class Project:
    """A folder of scored posts. It is made when the first posts are added.

    One made with `pseudonymise` never holds a name. The model and the engines are imported where they are
    used: each takes a good part of a second, and no command needs them all.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        detector: Detector | None = None,
        pseudonymise: bool = False,
        progress: Progress = silent,
    ) -> None:
        self.folder = Path(folder).absolute()
        self._detector = detector
        self._pseudonymise = pseudonymise
        self._progress = progress
        self._lock = FileLock(self.folder / ".lock", timeout=store.WAIT, mode=0o600)
        self._record: store.Record | None = None
        self._graph: tuple[str, PropertyGraph] | None = None
        self._engine: tuple[Server | str, Engine] | None = None

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._close_engine()
        if self._record:
            self._record.close()
        self._record = self._graph = None

    def _open(self, *, create: bool = False) -> store.Record:
        self._record = self._record or store.Record(self.folder, create=create, pseudonymous=self._pseudonymise)
        return self._record

    @contextmanager
    def _writer(self, *, create: bool = False) -> Iterator[store.Record]:
        """One program at a time, or one could write out again what another has just erased."""
        record = self._open(create=create)
        try:
            try:
                self._lock.acquire(timeout=0)
            except Timeout:
                self._progress("Waiting for another program that is writing to the project", 0, None)
                self._lock.acquire()
        except Timeout:
            raise ProjectError(f"Another program is writing to {self.folder}. Try again when that ends.") from None
        except OSError as error:
            raise ProjectError(f"Cannot write to {self.folder}: {error.strerror}. Check its rights and room.") from None
        try:
            yield record
        finally:
            self._lock.release()

    def add(
        self,
        posts: str | os.PathLike[str] | Iterable[str | Post | Mapping[str, Any]],
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        author_column: str | None = None,
        time_column: str | None = None,
        reply_column: str | None = None,
        day_first: bool | None = None,
        sheet: str | None = None,
    ) -> Added:
        """Store the posts of a file or folder, or those given, then score whatever this detector has not scored."""
        options = Options(
            text_column=text_column,
            id_column=id_column,
            author_column=author_column,
            time_column=time_column,
            reply_column=reply_column,
            day_first=day_first,
            sheet=sheet,
        )
        problems = list[Problem]()
        if isinstance(posts, str | os.PathLike):
            files = ((file.name, file.posts) for file in read_sources(Path(posts), options, problems.append))
        else:
            files = (file for file in [("posts", as_posts(posts, options, problems.append))])
        sources = self._counted(files)
        # A file that is missing or of the wrong kind fails here, before a project is made for it.
        first = [(name, chain(list(islice(found, 1)), found)) for name, found in islice(sources, 1)]
        detector = self._chosen_detector()
        with self._writer(create=True) as record:
            stored = record.add(chain(first, sources), detector.version)
            record.keep_networks(detector.networks)
            self._score(record, detector, detector.version)
        return Added(*stored, tuple(problems))

    def _chosen_detector(self) -> Detector:
        from graphkit.api import default_detector

        return self._detector or default_detector()

    def _counted(self, files: Iterable[tuple[str, Iterable[Post]]]) -> Iterator[tuple[str, Iterator[Post]]]:
        done = 0

        def batches(posts: Iterator[Post]) -> Iterator[list[Post]]:
            nonlocal done
            while batch := list(islice(posts, _SAVE_EVERY)):
                self._progress("Reading", done := done + len(batch), None)
                yield batch

        for name, posts in files:
            yield name, chain.from_iterable(batches(iter(posts)))
        self._progress("Reading", done, done)

    def _score(self, record: store.Record, detector: Detector, unless_by: str | None) -> None:
        done, total = 0, record.count_unscored(unless_by)
        keys, texts = tee(record.unscored(unless_by))
        scored = zip((key for key, _ in keys), detector.detect_many(text for _, text in texts), strict=True)
        while batch := list(islice(scored, _SAVE_EVERY)):
            record.save_scores(batch)
            done += len(batch)
            self._progress("Scoring", done, max(done, total))

    def flagged(self) -> dict[str, int]:
        """For each task, how many posts are flagged."""
        posts = self.graph().nodes["Post"]
        return {task: int(posts[f"{task}_flagged"].sum()) for task in scored_tasks(self.graph())}

    def graph(self) -> PropertyGraph:
        """The whole graph, as a polars table for each label and relation."""
        record = self._open()
        if not self._graph or self._graph[0] != record.revision:
            self._graph = (record.revision, project(snapshot(record)))
        return self._graph[1]

    def queue(self) -> pl.DataFrame:
        """The rows of flagged.csv."""
        return queue(self.graph())

    def review(
        self, post: str, task: str, verdict: str | bool, *, reviewer: str | None = None, note: str | None = None
    ) -> None:
        """Keep a person's verdict on a post: yes, no or unsure. The reviewer is by default the user's login."""
        task, by = self.task(task), reviewer_name(reviewer)
        reviews = [Review(post, task, read_verdict(verdict), by), *([Review(post, None, note, by)] if note else [])]
        if add_reviews(self._open(), reviews)[1]:
            raise InputError(f"There is no post {post!r}. Give its id as flagged.csv shows it.")

    def task(self, task: str) -> str:
        """What a task of this project is called in its graph."""
        tasks = sorted({*map(property_name, self._open().tasks())})
        if (name := task if task in tasks else property_name(task)) not in tasks:
            raise InputError(f"The project has no task {task!r}. Choose from: {', '.join(tasks)}.")
        return name

    def import_reviews(self, path: str | os.PathLike[str], *, reviewer: str | None = None) -> Reviewed:
        """Take in the verdicts and notes of an edited flagged.csv. A cell that cannot be used is reported."""
        with self._writer() as record:
            problems, usual, own = list[str](), self.queue().columns, self.folder / outputs.QUEUE
            is_own = own.is_file() and own.resolve() == Path(path).resolve()
            # Before it is read, so that what is saved into it meanwhile is not taken for safe.
            digest = outputs.digest_of(own.read_bytes()) if is_own else None
            sheet = Sheet(Path(path), problems.append)
            new, unknown = add_reviews(
                record, sheet.reviews(scored_tasks(self.graph()), review_history(record), reviewer_name(reviewer))
            )
            problems += [f"Skipped {post}: the project has no such post." for post in unknown]
            problems += [f"The column {name!r} is not kept. Put remarks in 'note'." for name in sheet.others(usual)]
            if digest and not problems:
                record.note_queue(digest)
        return Reviewed(new, tuple(problems))

    def reviews(self) -> pl.DataFrame:
        """Every verdict and note ever given, oldest first. A note has no task."""
        return review_history(self._open())

    def verdicts(self, task: str) -> pl.DataFrame:
        """The posts last judged yes or no for a task, as a table to train on."""
        verdict, rows = pl.col(f"{self.task(task)}_verdict"), self.queue()
        rows = rows.filter(~verdict.str.starts_with("unsure"))
        return rows.select("id", "text", "author", "created_at", verdict.str.starts_with("yes").alias(task))

    def erase(self, account: str) -> Erasure:
        """Remove an account, by its name or id, from the record and from all that was made of it, for good."""
        with self._writer() as record:
            standard, detector = self.outputs(), self._chosen_detector()
            self._close_engine()
            erased = record.erase(account)
            removed, unchecked = outputs.remove_derived(record, self.folder)
            self._score(record, detector, None)
            self.write_outputs()
        return Erasure(
            *erased, *(tuple(path for path in paths if path not in standard) for paths in (removed, unchecked))
        )

    def query(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        neo4j: "Server | str | None" = None,
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher, or a named query, on the embedded engine or else on the server given."""
        text, values = library.resolve(query, parameters)
        # The release is part of the revision, because another may project the same record differently.
        source = _server(neo4j) if neo4j else f"{VERSION}-{self._open().revision}"
        if not self._engine or self._engine[0] != source:
            self._close_engine()
            self._engine = (source, self._start_engine(source))
        return self._engine[1].query(text, values, timeout=timeout)

    def _start_engine(self, source: "Server | str") -> Engine:
        if isinstance(source, str):
            from graphkit.cypher.embedded import EmbeddedEngine

            return EmbeddedEngine(self.folder / outputs.COPY, source, self.graph, progress=self._progress)
        from graphkit.cypher.server import ServerEngine
        from graphkit.cypher.sync import check_synced

        check_synced(self._open().project, source)
        return ServerEngine(source)

    def _close_engine(self) -> None:
        if self._engine:
            self._engine[1].close()
        self._engine = None

    def sync(self, neo4j: "Server | str") -> "SyncReport":
        """Bring a Neo4j database in step with the project. A URI takes its password from NEO4J_PASSWORD."""
        from graphkit.cypher.sync import sync

        server = _server(neo4j)
        return sync(self.graph(), server, progress=self._progress)

    def export(
        self, graph: str, path: str | os.PathLike[str], *, max_nodes: int | None = None, pseudonymise: bool = False
    ) -> None:
        """Write a named graph for Gephi, pruned to a readable size, or `flagged`. `max_nodes=0` keeps everything."""
        if graph != "flagged":
            check_format(Path(path))
        elif Path(path).suffix.lower() != ".csv":
            raise InputError(f"Cannot export the review queue to {path}. Use a name that ends in .csv.")
        whole = project(snapshot(self._open(), pseudonymous=True)) if pseudonymise else self.graph()
        if graph == "flagged":
            outputs.write_queue(self._open(), queue(whole), Path(path))
        else:
            export_view(view(whole, graph, max_nodes=max_nodes), Path(path))

    def outputs(self) -> list[Path]:
        """The files that `write_outputs` writes. Raises if one is in use for something else."""
        return outputs.check_outputs(self._open() if (self.folder / store.FILE).is_file() else None, self.folder)

    def write_outputs(self) -> list[Path]:
        """Write the standard graphs and the review queue into the project's folder."""
        with self._writer():
            paths = self.outputs()
            outputs.remove_unfinished(self.folder)
            for done, path in enumerate(paths):
                self._progress("Exporting", done, len(paths))
                self.export(path.stem, path)
        self._progress("Exporting", len(paths), len(paths))
        return paths

    def update_queue(self) -> bool:
        """Write flagged.csv again with the latest verdicts, unless it holds edits that were not taken in."""
        with self._writer() as record:
            if free := outputs.can_write_queue(record, self.folder / outputs.QUEUE):
                self.export("flagged", self.folder / outputs.QUEUE)
        return free


def _server(neo4j: "Server | str") -> "Server":
    from graphkit.cypher.server import Server

    return Server.from_environment(neo4j) if isinstance(neo4j, str) else neo4j
