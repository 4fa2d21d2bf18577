"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from contextlib import nullcontext
from importlib import import_module
from itertools import chain, tee
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Exit, Option, Typer

import graphkit
from graphkit.cli.cluster import detector_on, score
from graphkit.cli.embedding import embed
from graphkit.cli.exporting import export
from graphkit.cli.keeping import erase, note_dropped, review
from graphkit.cli.labelling import label
from graphkit.cli.learning import evaluate, train
from graphkit.cli.options import (
    AuthorColumn,
    DayFirst,
    Folder,
    Format,
    IdColumn,
    Models,
    Neo4j,
    NetworksFrom,
    Parameters,
    Pseudonymise,
    ReplyColumn,
    Scheduler,
    Sheet,
    TextColumn,
    Thresholds,
    TimeColumn,
    Timeout,
    detector_loader,
    key_values,
)
from graphkit.cli.padding import padding
from graphkit.cli.terminal import (
    detection_json,
    note,
    print_detection,
    print_problems,
    print_rows,
    printable,
    progress_bars,
)
from graphkit.cypher import library
from graphkit.cypher.engine import DEFAULT_TIMEOUT
from graphkit.errors import InputError
from graphkit.progress import silent

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _version(asked: bool) -> None:
    if asked:
        print(f"graphkit {graphkit.__version__}")
        raise Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Find threats, extremism and rumours in social posts, see why, and explore them as graphs."""


@app.command()
def detect(
    context: Context,
    text: Annotated[str | None, Argument(help="One post.")] = None,
    file: Annotated[Path | None, Option("--input", help="A file or folder of posts, or - for a live stream.")] = None,
    form: Annotated[
        Literal["text", "json", "jsonl"] | None,
        Option("--format", help="By default text for one post, else jsonl."),
    ] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: Sheet = None,
    models: Models = None,
    thresholds: Thresholds = None,
    networks_from: NetworksFrom = None,
    scheduler: Scheduler = None,
) -> None:
    """Assess one post, or each post of a file."""
    from graphkit.readers.fields import Options
    from graphkit.readers.files import STANDARD_INPUT, read_sources

    if (text is None) == (file is None):
        raise InputError("Give either a post's text or --input FILE.")
    detector = detector_on(context, scheduler, detector_loader(models, thresholds, networks_from))
    if file is None:
        result = graphkit.detect(text or "", detector=detector)
        if form in (None, "text"):
            print_detection(result)
        else:
            print(detection_json({"text": text}, result))
        return
    live = file == STANDARD_INPUT and not sys.stdin.seekable()
    # No time is printed, so a doubtful one need not stop the file.
    options = Options(text_column=text_column, id_column=id_column, sheet=sheet, day_first=True)
    sources = read_sources(file, options, lambda problem: None if problem.kind == "partial" else note(str(problem)))
    posts, again = tee((source.name, post) for source in sources for post in source.posts)
    texts = (post.text for _, post in again)
    # detect_many reads ahead, which would hold a live post's result until more arrive.
    results = map(detector.detect, texts) if live else detector.detect_many(texts)
    rows = []
    with nullcontext(silent) if live or sys.stdout.isatty() else progress_bars() as progress:
        for done, (result, (source, post)) in enumerate(zip(results, posts, strict=True), 1):
            post_id = f"{post.platform or source}:{post.id_prefix}{post.source_id}"
            row = {"id": post_id, "source_id": post.source_id, "text": post.text}
            if form == "text":
                print(printable(f"{row['id']}  {post.text}"))
                print_detection(result)
            elif form == "json":
                rows.append(detection_json(row, result))
            else:
                print(detection_json(row, result))
            if live:
                sys.stdout.flush()
            elif done % 500 == 0:
                progress("Scoring", done, None)
    if form == "json":
        print(f"[{','.join(rows)}]")


def _import_igraph_alone() -> None:
    """igraph would load matplotlib, which takes 0.4 s and which only a figure needs."""
    if "matplotlib" not in sys.modules:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
        try:
            import_module("igraph")
        finally:
            del sys.modules["matplotlib"]


@app.command()
def analyze(
    context: Context,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Exports, tables or folders of them, or -.")],
    out: Annotated[Path, Option(metavar="DIR", help="The project's folder, new or existing.")],
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    author_column: AuthorColumn = None,
    time_column: TimeColumn = None,
    reply_column: ReplyColumn = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    pseudonymise: Pseudonymise = False,
    models: Models = None,
    thresholds: Thresholds = None,
    networks_from: NetworksFrom = None,
    scheduler: Scheduler = None,
) -> None:
    """Read, score and store posts, then write Gephi files, a review queue and a report."""
    from graphkit.readers.fields import Options
    from graphkit.readers.files import check_file
    from graphkit.store import shares

    options = Options(
        text_column=text_column,
        id_column=id_column,
        author_column=author_column,
        time_column=time_column,
        reply_column=reply_column,
        day_first=day_first,
        sheet=sheet,
    )
    for file in files:
        if not shares.find(file):
            check_file(file, options)
    detector = detector_on(context, scheduler, detector_loader(models, thresholds, networks_from))
    with (
        progress_bars() as progress,
        graphkit.Project(out, detector=detector, pseudonymise=pseudonymise, progress=progress) as project,
    ):
        project.outputs()
        summary = []
        # One at a time, a file's problems are told before the next is read.
        batches = [files] if scheduler else [[file] for file in files]
        results = chain.from_iterable(project.add_files(batch, options) for batch in batches)
        for file, added in zip(files, results, strict=True):
            print_problems(added.problems)
            skipped = sum(problem.skipped for problem in added.problems)
            erased = f", {added.erased:,} of erased accounts left out" if added.erased else ""
            summary.append(f"{file}: {added.read:,} posts read, {added.new:,} new, {skipped:,} rows skipped{erased}")
        _import_igraph_alone()
        written = project.write_outputs()
        summary += [f"Flagged for {task}: {count:,}" for task, count in project.flagged().items()]
        note_dropped(project, out)
    print(*map(printable, summary), *(f"Wrote {out / path.name}" for path in written), sep="\n")


def _list_queries(asked: bool) -> None:
    if asked:
        print(*map(library.describe, library.names()), sep="\n")
        raise Exit


@app.command()
def query(
    folder: Folder,
    text: Annotated[str, Argument(metavar="QUERY", help="Cypher, or the name of a query in --list.")],
    parameters: Parameters = None,
    form: Format = "table",
    timeout: Timeout = DEFAULT_TIMEOUT,
    neo4j: Neo4j = None,
    listing: Annotated[
        bool, Option("--list", callback=_list_queries, is_eager=True, help="Show the named queries.")
    ] = False,
) -> None:
    """Run a read-only Cypher query."""
    values = key_values(parameters, keep_text=library.text_parameters(text))
    with progress_bars() as progress, graphkit.Project(folder, progress=progress) as project:
        rows = project.query(text, values, timeout=timeout, neo4j=neo4j)
    print_rows(rows, form, why_empty=library.why_empty(text))


app.command()(export)


@app.command()
def sync(
    folder: Folder,
    neo4j: Annotated[str, Option(metavar="URI", help="The server. Its password comes from NEO4J_PASSWORD.")],
) -> None:
    """Bring a Neo4j database in step with the project."""
    with progress_bars() as progress, graphkit.Project(folder, progress=progress) as project:
        report = project.sync(neo4j)
    print(f"Wrote {report.written:,} nodes and edges, and removed {report.removed:,}")


for command in (review, erase, embed, score, evaluate, train, label, padding):
    app.command()(command)
