"""The `score` command, and the `--scheduler` option of others."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from graphkit.cli.options import (
    AuthorColumn,
    DayFirst,
    IdColumn,
    Models,
    NetworksFrom,
    ReplyColumn,
    Sheet,
    TextColumn,
    Thresholds,
    TimeColumn,
    detector_loader,
)
from graphkit.cli.terminal import print_problems, printable, progress_bars
from graphkit.detection.results import Detector

if TYPE_CHECKING:
    from graphkit.cluster import Cluster


def _connected(context: Context, scheduler: str, load: Callable[[], Detector]) -> "Cluster":
    """The connection ends with the command."""
    from graphkit.cluster import Cluster

    # Where the scheduler is lost, Dask would log a traceback beside our own message.
    logging.getLogger("distributed.client").disabled = True
    return context.with_resource(Cluster(scheduler, load))


def detector_on(context: Context, scheduler: str | None, load: Callable[[], Detector]) -> Detector:
    """The detector, on the cluster if there is one."""
    return load() if scheduler is None else _connected(context, scheduler, load)


def score(
    context: Context,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Exports, tables or folders of them.")],
    shares: Annotated[Path, Option(metavar="DIR", help="The folder for the shares: new, or from an earlier run.")],
    scheduler: Annotated[str, Option(metavar="ADDRESS", help="The Dask cluster, as tcp://HOST:8786.")],
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    author_column: AuthorColumn = None,
    time_column: TimeColumn = None,
    reply_column: ReplyColumn = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    models: Models = None,
    thresholds: Thresholds = None,
    networks_from: NetworksFrom = None,
) -> None:
    """Read, score and count posts on a cluster, and keep them as Parquet that `analyze` can take in."""
    from graphkit.readers.options import Options
    from graphkit.store.shares import Shares

    options = Options(text_column, id_column, author_column, time_column, reply_column, day_first, sheet)
    cluster = _connected(context, scheduler, detector_loader(models, thresholds, networks_from))
    with progress_bars() as progress:
        kept = cluster.score(files, shares, options, progress=progress)
    for folder, found in kept.inputs:
        problems = list(Shares([(folder, found)]).problems())
        print_problems(problems)
        skipped = sum(problem.skipped for problem in problems)
        flagged = "".join(f", {count:,} flagged for {task}" for task, count in found.flagged.items())
        print(printable(f"{found.path}: {found.posts:,} posts read, {skipped:,} rows skipped{flagged}"))
    print(printable(f"Wrote {shares}"))
