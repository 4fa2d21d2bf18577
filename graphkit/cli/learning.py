"""The commands `evaluate` and `train`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from graphkit.cli.options import AuthorColumn, DayFirst, Device, Format, Sheet, TextColumn, TimeColumn, key_values
from graphkit.cli.terminal import as_json, note, printable, progress_bars
from graphkit.evaluation.plan import TITLES, Metric, Split

if TYPE_CHECKING:
    from graphkit.evaluation.results import Evaluation, Score

Data = Annotated[Path, Argument(metavar="FILE", help="Labelled posts, or a project's folder with reviewers' verdicts.")]
Label = Annotated[str, Option(metavar="COLUMN", help="The column of labels. It names the task.")]
Positive = Annotated[str | None, Option(metavar="CLASS", help="Of two classes, the one to find.")]
SplitBy = Annotated[Split | None, Option(help="How to keep rows back from training. By default stratified.")]
EventColumn = Annotated[str | None, Option(help="For a split by event. By default 'event'.")]
SplitColumn = Annotated[str | None, Option(help="Your own marks of train, validation and test. By default 'split'.")]
SplitNearCopies = Annotated[
    bool, Option("--split-near-copies", help="Keep only exact copies on one side. The figures will flatter.")
]
Settings = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a model's setting.")]
Seed = Annotated[int, Option(help="For the split, the training and the intervals.")]


def _sweeps(pairs: Iterable[str] | None) -> dict[str, list[Any]]:
    """`k=a,b,c` pairs. Each value is read as `key_values` reads one, so a list goes in brackets."""
    sweeps: dict[str, list[Any]] = {}
    for pair in pairs or ():
        key, _, values = pair.partition("=")
        key_values([pair])
        try:
            found = json.loads(f"[{values}]")
        except ValueError:
            found = [key_values([f"{key}={value.strip()}"])[key] for value in values.split(",")]
        sweeps.setdefault(key, []).extend(found)
    return sweeps


def _figure(score: "Score", *, interval: bool) -> str:
    if score.value is None:
        return "-"
    return f"{score.value:.3f}" + (f" ({score.low:.2f}-{score.high:.2f})" if interval else "")


def _print_evaluation(evaluation: "Evaluation") -> None:
    """Padded here: in a narrow terminal `print_rows` would fold each figure, and in a pipe lose the alignment."""
    ranks = evaluation.friedman.mean_ranks if evaluation.friedman else {}
    rows = [["model", *TITLES.values(), "train s", "predict s", "rank" if ranks else "", "against the best"]]
    rows += [
        [
            printable(result.model),
            *(_figure(score, interval=metric == evaluation.rank_by) for metric, score in result.scores.items()),
            f"{result.train_seconds:.2f}",
            f"{result.predict_seconds:.2f}",
            f"{ranks[result.model]:.1f}" if result.model in ranks else "",
            evaluation.verdict(result),
        ]
        for result in evaluation.results
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(printable(f"{evaluation.task}: {evaluation.summary}"), end="\n\n")
    for model, *figures, verdict in rows:
        padded = [figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=False) if width]
        print(model.ljust(widths[0]), *padded, verdict, sep="  ")
    print("\nIn brackets, the 95% interval. The JSON and the report give one for every figure.")
    if evaluation.friedman:
        print(evaluation.friedman.summary)
    for model, reason in evaluation.not_run.items():
        print(printable(f"Not run: {model}. {reason}"))


def evaluate(
    data: Data,
    label: Label,
    models: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Models, or groups such as thesis. By default all.")
    ] = None,
    positive: Positive = None,
    split: SplitBy = None,
    event_column: EventColumn = None,
    split_column: SplitColumn = None,
    folds: Annotated[int | None, Option(help="Test this many parts in turn, and rank the models over them.")] = None,
    test_share: Annotated[float | None, Option(help="The share of a single test side. By default 0.2.")] = None,
    split_near_copies: SplitNearCopies = False,
    rank_by: Annotated[Metric, Option(help="The figure that orders and compares the models.")] = "f1",
    settings: Settings = None,
    sweep: Annotated[list[str] | None, Option(metavar="NAME=A,B,...", help="A row for each of these values.")] = None,
    form: Format = "table",
    out: Annotated[Path | None, Option(metavar="DIR", help="Write results.json and report.html here.")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    text_column: TextColumn = None,
    author_column: AuthorColumn = None,
    time_column: TimeColumn = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
) -> None:
    """Compare models on your labelled posts."""
    from graphkit import learning
    from graphkit.errors import needs_extra

    with needs_extra("Evaluating"):
        from graphkit.evaluation.results import PAGE, RESULTS, check_folder

    if out:
        check_folder(out)
    with progress_bars() as progress:
        evaluation = learning.evaluate(
            data,
            label=label,
            models=models or "all",
            positive=positive,
            split=split,
            event_column=event_column,
            split_column=split_column,
            folds=folds,
            test_share=test_share,
            split_near_copies=split_near_copies,
            rank_by=rank_by,
            settings=key_values(settings),
            sweep=_sweeps(sweep),
            seed=seed,
            device=device,
            text_column=text_column,
            author_column=author_column,
            time_column=time_column,
            day_first=day_first,
            sheet=sheet,
            progress=progress,
            note=note,
        )
    # Printed first, so that a full disk does not cost the results.
    if form == "json":
        print(as_json(evaluation.to_dict()))
    else:
        _print_evaluation(evaluation)
    if out:
        evaluation.write(out)
        note(f"Wrote {out / RESULTS} and {out / PAGE}")


def train(
    data: Data,
    label: Label,
    model: Annotated[str, Option(metavar="NAME", help="Such as default, linear-svc, lstm-cnn, han or detthr.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or that of an earlier model.")],
    positive: Positive = None,
    harmless: Annotated[
        list[str] | None, Option(metavar="CLASS", help="Of three or more classes, one that needs no review.")
    ] = None,
    split: SplitBy = None,
    event_column: EventColumn = None,
    split_column: SplitColumn = None,
    split_near_copies: SplitNearCopies = False,
    settings: Settings = None,
    seed: Seed = 0,
    device: Device = "auto",
    text_column: TextColumn = None,
    author_column: AuthorColumn = None,
    time_column: TimeColumn = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
) -> None:
    """Train a model on your labelled posts, to use with --model."""
    from graphkit import learning

    with progress_bars() as progress:
        trained = learning.train(
            data,
            label=label,
            model=model,
            out=out,
            positive=positive,
            harmless=harmless or (),
            split=split,
            event_column=event_column,
            split_column=split_column,
            split_near_copies=split_near_copies,
            settings=key_values(settings),
            seed=seed,
            device=device,
            text_column=text_column,
            author_column=author_column,
            time_column=time_column,
            day_first=day_first,
            sheet=sheet,
            progress=progress,
            note=note,
        )
    if len(trained.classes) == 2:
        does = f"flags {trained.classes[1]!r} from a score of {trained.threshold:.3f}"
    else:
        does = f"chooses among {', '.join(map(repr, trained.classes))}"
    print(printable(f"Wrote {out}: {trained.name} for {trained.task}, which {does}"))
