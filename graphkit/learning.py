"""`evaluate` and `train`."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.errors import InputError, needs_extra
from graphkit.evaluation.entrants import line_up
from graphkit.evaluation.labelled import Data, Labelled, read_labelled
from graphkit.evaluation.labels import Note, Notes, with_harmless
from graphkit.evaluation.plan import Metric, Plan, Split
from graphkit.models import saving
from graphkit.models.catalogue import model_class
from graphkit.models.contract import Run
from graphkit.models.trained import Trained
from graphkit.progress import Progress, silent
from graphkit.readers.fields import Options

if TYPE_CHECKING:
    from graphkit.evaluation.results import Evaluation

_TAKEN = ("id", "source_id", "text", "model", "tasks")  # A detection's own fields, beside which a task's is put.


def _warn(message: str) -> None:
    logging.getLogger("graphkit").warning("%s", message)


def _read(data: Data, label: str, positive: object, plan: Plan, options: Options, note: Note) -> Labelled:
    if isinstance(data, str | os.PathLike) and Path(data, "record.sqlite").is_file():
        from graphkit.project import Project

        with Project(data) as project:
            verdicts = project.verdicts(label)
        if verdicts.is_empty():
            raise InputError(f"No post in {data} has a verdict on {label!r}. Record some with graphkit review.")
        data, options = verdicts, Options()
    return read_labelled(data, label, positive, plan, options, note)


def evaluate(
    data: Data,
    *,
    label: str,
    models: str | Iterable[str] = "all",
    positive: object = None,
    split: Split | None = None,
    event_column: str | None = None,
    split_column: str | None = None,
    folds: int | None = None,
    test_share: float | None = None,
    split_near_copies: bool = False,
    rank_by: Metric = "f1",
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    text_column: str | None = None,
    id_column: str | None = None,
    author_column: str | None = None,
    time_column: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    progress: Progress = silent,
    note: Note = _warn,
) -> "Evaluation":
    """Compare models on rows that none of them has seen.

    `data` is a file, a project's folder, a data frame or dicts. `models` names models or groups of them.
    `note` is told of each row left out and each choice made; by default it logs a warning.
    """
    with needs_extra("Evaluating"):
        from graphkit.evaluation.comparison import compare
        from graphkit.evaluation.results import check_folder

    plan = Plan.of(split, event_column, split_column, not split_near_copies, seed, folds, test_share)
    run, notes = Run(seed, device, progress).checked(), Notes(note)
    if out is not None:
        check_folder(Path(out))
    options = Options(
        text_column=text_column,
        id_column=id_column,
        author_column=author_column,
        time_column=time_column,
        day_first=day_first,
        sheet=sheet,
    )
    labelled = _read(data, label, positive, plan, options, notes)
    entrants, absent = line_up(models, settings or {}, sweep or {})
    evaluation = compare(labelled, plan, entrants, absent, rank_by, run, notes)
    if out is not None:
        evaluation.write(out)
    return evaluation


def train(
    data: Data,
    *,
    label: str,
    model: str,
    out: str | os.PathLike[str] | None = None,
    positive: object = None,
    harmless: str | Iterable[object] = (),
    split: Split | None = None,
    event_column: str | None = None,
    split_column: str | None = None,
    split_near_copies: bool = False,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
    text_column: str | None = None,
    author_column: str | None = None,
    time_column: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    progress: Progress = silent,
    note: Note = _warn,
) -> Trained:
    """Train one model to use as a detector, and save it as `out` if that is given.

    `split` says how its validation rows are chosen. The rest is as for `evaluate`.
    """
    with needs_extra("Training"):
        from graphkit.evaluation.splits import Splitter

    plan = Plan.of(split, event_column, split_column, not split_near_copies, seed)
    run, notes = Run(seed, device, progress, settings or {}).checked(), Notes(note)
    if out is not None:
        saving.check_folder(Path(out))
    # The first refuses the name of a group, and the second a setting that the model lacks.
    model_class(model)
    line_up([model], run.settings, {})
    options = Options(
        text_column=text_column, author_column=author_column, time_column=time_column, day_first=day_first, sheet=sheet
    )
    labelled = _read(data, label, positive, plan, options, notes)
    if (task := labelled.examples.task) in _TAKEN:
        raise InputError(f"A model reports under its column's name, and {task!r} is taken. Rename the column.")
    fold = Splitter(labelled, plan, notes).whole()
    examples = with_harmless(labelled.examples, [harmless] if isinstance(harmless, str) else harmless, notes)
    learned, judged = examples.take(fold.train), examples.take(fold.validation)
    progress(f"Training on {len(learned):,} rows, with {len(judged):,} for validation", 0, None)
    trained = Trained.fit(model, learned, judged, run)
    if (chosen := trained.model.chosen) is not None:
        notes(f"The grid search chose {dict(chosen) or 'the defaults'}.")
    if out is not None:
        trained.save(out)
    return trained
