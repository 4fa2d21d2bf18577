"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from itertools import tee
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

import graphkit
from graphkit.cli.embedding import embed
from graphkit.cli.keeping import erase, note_dropped, review
from graphkit.cli.labelling import label
from graphkit.cli.learning import evaluate, train
from graphkit.cli.options import (
    AuthorColumn,
    DayFirst,
    Folder,
    IdColumn,
    Models,
    NetworksFrom,
    Pseudonymise,
    ReplyColumn,
    Sheet,
    TextColumn,
    Thresholds,
    TimeColumn,
    chosen_detector,
    key_values,
)
from graphkit.cli.padding import padding
from graphkit.cli.terminal import as_json, note, print_detection, print_problems, print_rows, printable, progress_bars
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
    """Find threats and extremism in social posts, see why, and explore them as graphs."""


@app.command()
def detect(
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
) -> None:
    """Assess one post, or each post of a file."""
    from graphkit.readers.fields import Options
    from graphkit.readers.files import STANDARD_INPUT, read_sources

    if (text is None) == (file is None):
        raise InputError("Give either a post's text or --input FILE.")
    detector = chosen_detector(models, thresholds, networks_from)
    if file is None:
        result = graphkit.detect(text or "", detector=detector)
        if form in (None, "text"):
            print_detection(result)
        else:
            print(as_json({"text": text} | result.to_dict()))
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
                rows.append(row | result.to_dict())
            else:
                print(as_json(row | result.to_dict()))
            if live:
                sys.stdout.flush()
            elif done % 500 == 0:
                progress("Scoring", done, None)
    if form == "json":
        print(as_json(rows))


@app.command()
def analyze(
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
) -> None:
    """Read, score and store posts, then write Gephi files and a review queue."""
    from graphkit.readers.fields import Options
    from graphkit.readers.files import check_file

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
        check_file(file, options)
    detector = chosen_detector(models, thresholds, networks_from)
    with (
        progress_bars() as progress,
        graphkit.Project(out, detector=detector, pseudonymise=pseudonymise, progress=progress) as project,
    ):
        project.outputs()
        summary = []
        for file in files:
            added = project.add(file, **asdict(options))
            print_problems(added.problems)
            skipped = sum(problem.skipped for problem in added.problems)
            erased = f", {added.erased:,} of erased accounts left out" if added.erased else ""
            summary.append(f"{file}: {added.read:,} posts read, {added.new:,} new, {skipped:,} rows skipped{erased}")
        written = project.write_outputs()
        summary += [f"Flagged for {task}: {count:,}" for task, count in project.flagged().items()]
        note_dropped(project, out)
    print(*map(printable, summary), *(f"Wrote {out / path.name}" for path in written), sep="\n")


def _list_queries(asked: bool) -> None:
    if asked:
        for named in map(library.describe, library.names()):
            print(f"{named.name}: {named.purpose}", *named.parameters, sep="\n    ")
        raise Exit


@app.command()
def query(
    folder: Folder,
    text: Annotated[str, Argument(metavar="QUERY", help="Cypher, or the name of a query in --list.")],
    parameters: Annotated[list[str] | None, Option("--param", metavar="NAME=VALUE", help="JSON, or else text.")] = None,
    form: Annotated[Literal["table", "json"], Option("--format")] = "table",
    timeout: Annotated[float, Option(help="Seconds.")] = DEFAULT_TIMEOUT,
    neo4j: Annotated[str | None, Option(metavar="URI", help="Ask this server, not the embedded engine.")] = None,
    listing: Annotated[
        bool, Option("--list", callback=_list_queries, is_eager=True, help="Show the named queries.")
    ] = False,
) -> None:
    """Run a read-only Cypher query."""
    values = key_values(parameters, keep_text=library.text_parameters(text))
    with progress_bars() as progress, graphkit.Project(folder, progress=progress) as project:
        rows = project.query(text, values, timeout=timeout, neo4j=neo4j)
    print_rows(rows, form)


@app.command()
def export(
    folder: Folder,
    graph: Annotated[
        str, Argument(help="threat, extremism, accounts, thrnet, extnet, detthr, or flagged for the queue.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="A .gexf file, or .csv for the queue.")],
    max_nodes: Annotated[int | None, Option(help="Prune to this many nodes; 0 keeps everything.")] = None,
    pseudonymise: Pseudonymise = False,
) -> None:
    """Write a graph for Gephi, or the review queue."""
    with progress_bars() as progress, graphkit.Project(folder) as project:
        progress("Exporting", 0, None)
        project.export(graph, out, max_nodes=max_nodes, pseudonymise=pseudonymise)
    print(f"Wrote {out}")


@app.command()
def sync(
    folder: Folder,
    neo4j: Annotated[str, Option(metavar="URI", help="The server. Its password comes from NEO4J_PASSWORD.")],
) -> None:
    """Bring a Neo4j database in step with the project."""
    with progress_bars() as progress, graphkit.Project(folder, progress=progress) as project:
        report = project.sync(neo4j)
    print(f"Wrote {report.written:,} nodes and edges, and removed {report.removed:,}")


for command in (review, erase, embed, evaluate, train, label, padding):
    app.command()(command)
