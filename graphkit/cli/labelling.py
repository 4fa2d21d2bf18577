"""`graphkit label`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from graphkit.cli.options import Device, Format, IdColumn, Sheet, TextColumn
from graphkit.cli.terminal import as_json, note, print_problems, print_rows, printable, progress_bars
from graphkit.errors import InputError

if TYPE_CHECKING:
    from graphkit.labelling.results import Labelling


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return ", ".join(value)
    return f"{value:.3g}" if isinstance(value, float) else value


def _print_result(result: "Labelling") -> None:
    tables = {
        "Posts": result.counts(),
        "Topics": result.topics,
        "Cosine and Wilcoxon's test between classes, beside shuffled labels": result.checks.pairs,
        "Terms by chi-square": result.checks.terms.group_by("label", maintain_order=True).agg(terms="term"),
    }
    for title, table in tables.items():
        if len(table):
            print(title)
            print_rows([{name: _short(value) for name, value in row.items()} for row in table.to_dicts()])
            print()


def label(
    corpus: Annotated[list[Path], Argument(metavar="CORPUS...", help="Files of posts.")],
    seeds: Annotated[Path, Option(metavar="FILE", help="Examples: a table of text, class and optionally ideology.")],
    out: Annotated[Path, Option(metavar="FILE", help="The .csv file to write.")],
    method: Annotated[
        Literal["topics", "embedding"], Option(help="LDA topics matched to the seeds, or each post's own vector.")
    ] = "embedding",
    ideology: Annotated[
        str | None, Option(metavar="COLUMN", help="By default the column called ideology, or else each file is one.")
    ] = None,
    topics: Annotated[int | None, Option(help="Topics for each ideology. By default, one for each class.")] = None,
    model: Annotated[str | None, Option(help="An embedding model's name or folder. By default, MiniLM.")] = None,
    min_similarity: Annotated[
        float | None, Option(help="Label only above this cosine. By default 0.2 for embedding and 0 for topics.")
    ] = None,
    seed: Annotated[int, Option(help="For the random numbers.")] = 0,
    device: Device = "auto",
    form: Format = "table",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: Sheet = None,
) -> None:
    """Guess a class for each post from a few examples of each."""
    from graphkit.export.files import check_destination
    from graphkit.labelling import api

    if out.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {out}: the labels are written as CSV. Use a name that ends in .csv.")
    check_destination(out)
    if out.exists() and any(path.exists() and out.samefile(path) for path in (*corpus, seeds)):
        raise InputError(f"{out} is also an input, so it will not be overwritten. Choose another name.")
    # transformers would draw its bars over ours.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with progress_bars() as progress:
        result = api.label(
            corpus,
            seeds,
            method=method,
            ideology=ideology,
            topics=topics,
            model=model,
            min_similarity=min_similarity,
            seed=seed,
            device=device,
            text_column=text_column,
            id_column=id_column,
            sheet=sheet,
            progress=progress,
        )
    result.write(out)
    print_problems(result.problems)
    for warning in result.warnings:
        note(warning)
    if form == "json":
        print(as_json(result.to_dict() | {"out": str(out)}))
        return
    _print_result(result)
    labelled = result.table["label"].count()
    print(printable(f"Wrote {out}: {labelled:,} of {len(result.table):,} posts have a label, each a machine's guess"))
