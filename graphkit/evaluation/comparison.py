"""Fitting every model on every fold, and scoring the predictions."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkit.errors import GraphkitError, ModelError
from graphkit.evaluation import metrics
from graphkit.evaluation.copies import Rows
from graphkit.evaluation.entrants import Entrant, able
from graphkit.evaluation.labelled import Labelled
from graphkit.evaluation.labels import Notes
from graphkit.evaluation.metrics import Floats, Predictions, Truth
from graphkit.evaluation.plan import METRICS, Metric, Plan
from graphkit.evaluation.results import BASELINE, Evaluation, Friedman, Result, Score
from graphkit.evaluation.splits import Fold, Splitter
from graphkit.models.contract import Examples, Run
from graphkit.models.trained import Trained

_FEWEST_UNITS = 10  # Resamples of fewer are mostly alike, and their interval is far too narrow.
MOST_MAPPED = 600
"""More points than this hide one another on a page."""


@dataclass(frozen=True)
class _Trial:
    """What is kept of one model on one fold."""

    found: Predictions
    train_seconds: float = 0.0
    predict_seconds: float = 0.0
    vectors: NDArray[np.float32] | None = None
    chosen: Mapping[str, Any] | None = None


def _majority(train: Examples, rows: int) -> _Trial:
    shares = np.bincount(train.labels, minlength=len(train.classes)) / len(train)
    return _Trial(Predictions(np.tile(shares, (rows, 1)), np.full(rows, shares.argmax())))


def _try(
    model: str, train: Examples, validation: Examples, test: Sequence[str], mapped: Sequence[str], run: Run
) -> _Trial:
    started = time.perf_counter()
    trained = Trained.fit(model, train, validation, run)
    fitted = time.perf_counter()
    chances = trained.predict(test)
    predicted = time.perf_counter()
    if not np.isfinite(chances).all():
        raise ModelError("Some of its scores are not numbers. Try other settings.")
    vectors = trained.vectors(mapped) if mapped else None
    found = Predictions(chances, trained.decide(chances))
    return _Trial(found, fitted - started, predicted - fitted, vectors, trained.model.chosen)


def _trials(
    entrants: Sequence[Entrant], examples: Examples, folds: Sequence[Fold], mapped: Rows, run: Run, note: Notes
) -> tuple[dict[str, list[_Trial]], dict[str, str]]:
    """Each model's trials, and how any other failed."""
    trials: dict[str, list[_Trial]] = {title: [] for title in (BASELINE, *(entrant.title for entrant in entrants))}
    failed: dict[str, str] = {}
    total = len(folds) * len(entrants)
    for number, fold in enumerate(folds):
        train, validation, test = map(examples.take, (fold.train, fold.validation, fold.test))
        # Each fold's model has a space of its own, so the map shows one fold.
        shown = examples.take(mapped).texts if number == 0 else ()
        trials[BASELINE].append(_majority(train, len(test)))
        run = replace(run, shared={})
        for done, entrant in enumerate(entrants, number * len(entrants)):
            run.progress("Comparing models", done, total)
            if entrant.title in failed:
                continue
            try:
                own = replace(run, settings=entrant.settings)
                trials[entrant.title].append(_try(entrant.model, train, validation, test.texts, shown, own))
            # Any library's error: the other models' hours must not be lost with it.
            except Exception as error:
                reason = str(error) if isinstance(error, GraphkitError) else f"{type(error).__name__}: {error}"
                failed[entrant.title] = f"It failed. {' '.join(reason.split())[:400]}"
                note.tell(f"Left out {entrant.title}. {failed[entrant.title]}")
                del trials[entrant.title]
            else:
                if (chosen := trials[entrant.title][-1].chosen) is not None:
                    note(f"Fold {number + 1}: the grid search of {entrant.title} chose {chosen or 'its defaults'}.")
    run.progress("Comparing models", total, total)
    return trials, failed


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 6)


def _joined(trials: Sequence[_Trial]) -> Predictions:
    return Predictions(
        np.concatenate([trial.found.chances for trial in trials]),
        np.concatenate([trial.found.decided for trial in trials]),
    )


def _friedman(by_fold: Mapping[str, Floats], metric: Metric) -> Friedman | None:
    """The baseline stays out: coming last each time, it would make p small by itself."""
    models = [title for title in by_fold if title != BASELINE]
    merits = np.stack([metrics.merit(by_fold[title], metric) for title in models], 1)
    merits = merits[np.isfinite(merits).all(1)]
    if min(merits.shape) < 2:
        return None
    ranks, statistic, p = metrics.friedman(merits)
    return Friedman(dict(zip(models, ranks.round(3).tolist(), strict=True)), round(statistic, 6), p, len(merits))


def _results(
    trials: Mapping[str, Sequence[_Trial]], entrants: Sequence[Entrant], truth: Truth, rank_by: Metric, seed: int
) -> tuple[list[Result], Friedman | None]:
    joined = {title: _joined(own) for title, own in trials.items()}
    values = np.array([metrics.scores(truth, found) for found in joined.values()])
    resampled = metrics.bootstrap(truth, list(joined.values()), seed)
    figures = np.stack([values, *metrics.intervals(resampled)], -1)
    merits = metrics.merit(values, rank_by)
    beaten = metrics.beaten(merits, metrics.merit(resampled, rank_by))
    by_fold = {title: metrics.fold_scores(truth, found) for title, found in joined.items()}
    settings = {entrant.title: entrant.settings for entrant in entrants}
    results = [
        Result(
            title,
            settings.get(title, {}),
            {metric: Score(*map(_number, three)) for metric, three in zip(METRICS, figures[place], strict=True)},
            [dict(zip(METRICS, map(_number, fold), strict=True)) for fold in by_fold[title]],
            bool(beaten[place]),
            round(sum(trial.train_seconds for trial in own), 4),
            round(sum(trial.predict_seconds for trial in own), 4),
            truth.confusion(joined[title]).tolist(),
            joined[title],
            own[0].vectors,
        )
        for place, (title, own) in enumerate(trials.items())
    ]
    return [results[place] for place in np.argsort(-merits, kind="stable")], _friedman(by_fold, rank_by)


def compare(
    labelled: Labelled,
    plan: Plan,
    entrants: Sequence[Entrant],
    absent: Mapping[str, str],
    rank_by: Metric,
    run: Run,
    note: Notes,
) -> Evaluation:
    """Everything that can be refused is refused before the first model is fitted."""
    examples, splitter = labelled.examples, Splitter(labelled, plan, note)
    folds = splitter.folds()
    tested = np.concatenate([fold.test for fold in folds])
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *(len(fold.test) for fold in folds)]))]
    units = splitter.units[tested]
    if (count := len(np.unique(units))) < min(_FEWEST_UNITS, len(units)):
        note(f"The test rows are of only {count} authors or texts, so the intervals say nothing of others.")
        units = np.arange(len(units))
    truth = Truth(examples.labels[tested], len(examples.classes), spans, units)
    metrics.check_metric(truth, rank_by)
    entrants, refused = able(entrants, examples.take(folds[0].train), run)
    not_run = {**absent, **refused}
    for title, reason in not_run.items():
        note.tell(f"Left out {title}. {reason}")
    mapped = np.random.default_rng(plan.seed).permutation(folds[0].test)[:MOST_MAPPED]
    trials, failed = _trials(entrants, examples, folds, mapped, run, note)
    not_run |= failed
    if len(trials) == 1:
        title, reason = next(iter((failed or not_run).items()))
        raise ModelError(f"No model could be run. {title}: {reason}")
    run.progress("Resampling", 0, None)
    results, friedman = _results(trials, entrants, truth, rank_by, plan.seed)
    run.progress("Resampling", 1, 1)
    if not next(result for result in results if result.model == BASELINE).worse_than_best:
        note("No model is clearly better than always giving the commonest class.")
    # Flagging everything beats the baseline's F1 of 0.
    elif (low := results[0].scores["roc_auc"].low) is not None and low <= 0.5:
        note(f"{results[0].model} comes first, but may be guessing: its ROC-AUC is not clearly above 0.5.")
    return Evaluation(
        task=examples.task,
        classes=examples.classes,
        plan=plan,
        rank_by=rank_by,
        results=results,
        not_run=not_run,
        friedman=friedman,
        notes=tuple(note.kept),
        folds=folds,
        labelled=labelled,
        truth=truth,
        mapped=mapped,
    )
