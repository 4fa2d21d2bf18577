"""Project, which joins reading, detection, the record, Cypher and the exports."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from graphkit import changes, exporting, outputs
from graphkit.cypher.engine import DEFAULT_TIMEOUT
from graphkit.detection.results import Detector
from graphkit.errors import InputError, needs_extra
from graphkit.export.flagged import queue
from graphkit.graph.findings import property_name
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.view import View
from graphkit.graph.views import scored_tasks, view
from graphkit.masking import Masking
from graphkit.progress import Progress, silent
from graphkit.readers.options import USUAL, Options
from graphkit.review import read_verdict, reviewer_name
from graphkit.store.reviews import Review, add_reviews
from graphkit.store.snapshot import review_history
from graphkit.store.vectors import is_outdated
from graphkit.workspace import Workspace, server_of

if TYPE_CHECKING:
    from graphkit.cypher.server import Server
    from graphkit.cypher.sync import SyncReport
    from graphkit.embedding.labels import Given
    from graphkit.embedding.results import Embedded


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
        self._space = Workspace(self.folder, pseudonymous=pseudonymise, progress=progress)

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._space.close()

    def _chosen_detector(self) -> Detector:
        from graphkit.api import default_detector

        return self._detector or default_detector()

    def add(
        self,
        posts: changes.Posts,
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        author_column: str | None = None,
        time_column: str | None = None,
        reply_column: str | None = None,
        day_first: bool | None = None,
        sheet: str | None = None,
    ) -> changes.Added:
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
        return changes.add(self._space, posts, options, self._chosen_detector)

    def add_files(self, paths: Sequence[str | os.PathLike[str]], options: Options = USUAL) -> list[changes.Added]:
        """`add` for each file or folder. Where the detector is a `Cluster`, its workers read them, all at once."""
        return changes.add_files(self._space, paths, options, self._chosen_detector)

    def erase(self, account: str) -> changes.Erasure:
        """Remove an account, by its name or id, from the record and from all that was made of it, for good."""
        return changes.erase(self._space, account, self._chosen_detector)

    def flagged(self) -> dict[str, int]:
        """For each task, how many posts are flagged."""
        graph = self._space.plain()
        return {task: int(graph.nodes["Post"][f"{task}_flagged"].sum()) for task in scored_tasks(graph)}

    def graph(self) -> PropertyGraph:
        """The whole graph, as a polars table for each label and relation."""
        return self._space.analysed()

    def view(self, name: str, *, max_nodes: int | None = None, **options: Any) -> View:
        """A named graph with its measures, pruned to a readable size. `max_nodes=0` keeps everything.

        The options are the fields of `ViewOptions`.
        """
        return view(
            self._space.plain(), name, Masking(self._space).options(ViewOptions.read(options)), max_nodes=max_nodes
        )

    def queue(self) -> pl.DataFrame:
        """The rows of flagged.csv."""
        return queue(self._space.plain())

    def review(
        self, post: str, task: str, verdict: str | bool, *, reviewer: str | None = None, note: str | None = None
    ) -> None:
        """Keep a person's verdict on a post: yes, no or unsure. The reviewer is by default the user's login."""
        task, by = self.task(task), reviewer_name(reviewer)
        reviews = [Review(post, task, read_verdict(verdict), by), *([Review(post, None, note, by)] if note else [])]
        if add_reviews(self._space.record(), reviews)[1]:
            raise InputError(f"There is no post {post!r}. Give its id as flagged.csv shows it.")

    def task(self, task: str) -> str:
        """What a task of this project is called in its graph."""
        tasks = sorted({*map(property_name, self._space.record().tasks())})
        if (name := task if task in tasks else property_name(task)) not in tasks:
            raise InputError(f"The project has no task {task!r}. Choose from: {', '.join(tasks)}.")
        return name

    def import_reviews(self, path: str | os.PathLike[str], *, reviewer: str | None = None) -> outputs.Reviewed:
        """Take in the verdicts and notes of an edited flagged.csv. A cell that cannot be used is reported."""
        return outputs.import_reviews(self._space, Path(path), reviewer_name(reviewer))

    def reviews(self) -> pl.DataFrame:
        """Every verdict and note ever given, oldest first. A note has no task."""
        return review_history(self._space.record())

    def verdicts(self, task: str) -> pl.DataFrame:
        """The posts last judged yes or no for a task, as a table to train on."""
        verdict, rows = pl.col(f"{self.task(task)}_verdict"), self.queue()
        rows = rows.filter(~verdict.str.starts_with("unsure"))
        return rows.select("id", "text", "author", "created_at", verdict.str.starts_with("yes").alias(task))

    def query(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        neo4j: "Server | str | None" = None,
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher, or a named query, on the embedded engine or else on the server given."""
        values = Masking(self._space).parameters(parameters or {})
        return self._space.query(query, values, timeout=timeout, neo4j=neo4j)

    def sync(self, neo4j: "Server | str") -> "SyncReport":
        """Bring a Neo4j database in step with the project. A URI takes its password from NEO4J_PASSWORD."""
        from graphkit.cypher.sync import sync

        server = server_of(neo4j)
        self._space.save_tables()
        return sync(self.graph(), server, progress=self._space.progress)

    def embed(
        self,
        *,
        labels: "Given | None" = None,
        predict: bool = False,
        neighbours: int = 5,
        retrain: bool = False,
        epochs: int | None = None,
        seed: int | None = None,
        device: str = "auto",
    ) -> "Embedded":
        """Store a vector and the nearest neighbours of each post and author, and each thread's rumour score.

        The saved account model is used again, unless `labels`, `retrain`, `epochs` or `seed` is given.
        """
        with self._space.writer() as record:
            with needs_extra("embed"):
                from graphkit.embedding.api import Request, embed
            request = Request(labels, predict, neighbours, retrain, epochs, seed, device)
            return embed(record, self._space.plain(), request, self._space.progress)

    def vectors(self, of: str) -> pl.DataFrame:
        """The `id` and `vector` of the "posts" or the "accounts", as `embed` left them."""
        from graphkit.embedding.results import vector_table

        return vector_table(self._space.record(), self._space.plain(), of)

    def needs_embedding(self) -> bool:
        """Whether a change to the posts has dropped the neighbours and thread scores that `embed` found."""
        with self._space.record().transaction() as connection:
            return is_outdated(connection)

    def export(
        self,
        what: str,
        path: str | os.PathLike[str],
        parameters: Mapping[str, Any] | None = None,
        *,
        max_nodes: int | None = None,
        pseudonymise: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
        neo4j: "Server | str | None" = None,
        **options: Any,
    ) -> exporting.Exported:
        """Write a named graph, a query's result, `flagged` or `report`.

        The ending of `path` picks the format. A graph takes the options of `view`, and a query those of `query`.
        """
        request = exporting.Request(
            what, Path(path), parameters or {}, options, max_nodes, pseudonymise, timeout, neo4j
        )
        return exporting.export(self._space, request)

    def outputs(self) -> list[Path]:
        """The files that `write_outputs` writes. Raises if one is in use for something else."""
        return outputs.check_outputs(self._space)

    def write_outputs(self) -> list[Path]:
        """Write the standard graphs, the review queue and the report into the project's folder."""
        return outputs.write_outputs(self._space)

    def update_queue(self) -> bool:
        """Write flagged.csv again with the latest verdicts, unless it holds edits that were not taken in."""
        return outputs.update_queue(self._space)
