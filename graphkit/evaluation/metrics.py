"""Scores of predictions, their bootstrap intervals, and rankings."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from graphkit.errors import InputError
from graphkit.evaluation.copies import Rows
from graphkit.evaluation.plan import METRICS, Metric

Floats = NDArray[np.float64]

RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 4_000_000  # 32 MB.


@dataclass(frozen=True)
class Predictions:
    """One model's answers for the test rows, fold after fold."""

    chances: Floats
    decided: Rows


@dataclass(frozen=True)
class Truth:
    """The test rows, fold after fold."""

    labels: Rows
    classes: int
    folds: Sequence[slice]
    units: Rows
    """Rows of one unit are resampled together."""

    @property
    def scored(self) -> range:
        """The classes whose figures are averaged: of two, only the one to find."""
        return range(1 if self.classes == 2 else 0, self.classes)

    def confusion(self, found: Predictions) -> Rows:
        """A row for each true class, and a column for each predicted one."""
        cells = np.bincount(self.labels * self.classes + found.decided, minlength=self.classes**2)
        return cells.reshape(self.classes, self.classes)


def _sums(slots: Rows, size: int, weights: Floats, among: NDArray[np.bool_] | None = None) -> Floats:
    """The weight in each slot for each resample, with shape (size, resamples)."""
    rows = np.arange(len(slots)) if among is None else np.flatnonzero(among)
    return np.asarray(sparse.csr_array((np.ones(len(rows)), (slots[rows], rows)), (size, len(slots))) @ weights)


def _mean(values: Any) -> Floats:
    """Over the first axis, of those that are defined."""
    return np.asarray(np.nansum(values, 0) / np.isfinite(values).sum(0))


def _areas(wanted: NDArray[np.bool_], chances: Floats, weights: Floats) -> Floats:
    """ROC-AUC and average precision. Both change only at the scores of wanted rows, so only those are cuts."""
    cuts = np.unique(-chances[wanted])
    size = len(cuts) + 1
    reached, passed = np.searchsorted(cuts, -chances, "left"), np.searchsorted(cuts, -chances, "right")
    hits = _sums(reached, size, weights, wanted)
    alarms = _sums(reached, size, weights, ~wanted).cumsum(0)
    above = _sums(passed, size, weights, ~wanted).cumsum(0)
    found = hits.cumsum(0)
    area = 1 - (hits * (alarms + above)).sum(0) / (2 * found[-1] * alarms[-1])
    precision = (hits * found / np.maximum(found + alarms, 1)).sum(0) / found[-1]
    return np.array([area, np.where(alarms[-1] > 0, precision, np.nan)])


def _scores(truth: Truth, found: Predictions, weights: Floats) -> Floats:
    """Shape (metrics, resamples), from weights of shape (rows, resamples). NaN where a class is absent."""
    count, scored = truth.classes, list(truth.scored)
    cells = _sums(truth.labels * count + found.decided, count**2, weights).reshape(count, count, -1)
    right, actual, called = np.einsum("ccr->cr", cells), cells.sum(1), cells.sum(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.stack([right / np.maximum(called, 1), right / actual, 2 * right / (actual + called)], 1)
        # Each fold's model has a scale of its own, so rows are ranked only within their fold.
        areas = [
            _mean([_areas(truth.labels[fold] == label, found.chances[fold, label], weights[fold]) for label in scored])
            for fold in truth.folds
        ]
        errors = ((found.chances - np.eye(count)[truth.labels]) ** 2).mean(1)
        means = _mean(np.where(actual[:, None] > 0, shares, np.nan)[scored])
        return np.array([right.sum(0) / actual.sum(0), *means, *_mean(areas), errors @ weights / actual.sum(0)])


def scores(truth: Truth, found: Predictions) -> Floats:
    """Each of `METRICS`."""
    return _scores(truth, found, np.ones((len(truth.labels), 1)))[:, 0]


def fold_scores(truth: Truth, found: Predictions) -> Floats:
    """Shape (folds, metrics)."""
    return np.array(
        [
            scores(
                Truth(truth.labels[fold], truth.classes, [slice(None)], truth.units[fold]),
                Predictions(found.chances[fold], found.decided[fold]),
            )
            for fold in truth.folds
        ]
    )


def bootstrap(truth: Truth, models: Sequence[Predictions], seed: int) -> Floats:
    """Shape (models, metrics, resamples). Every model meets the same resamples."""
    random = np.random.default_rng(seed)
    units = np.unique(truth.units, return_inverse=True)[1]
    count, step = units.max() + 1, max(1, _WEIGHTS_AT_ONCE // len(units))
    parts = []
    for start in range(0, RESAMPLES, step):
        draws = random.integers(count, size=(min(step, RESAMPLES - start), count))
        weights = np.stack([np.bincount(draw, minlength=count) for draw in draws], 1, dtype=float)[units]
        parts.append([_scores(truth, found, weights) for found in models])
    return np.concatenate(parts, -1)


def intervals(resampled: Floats) -> Floats:
    """The middle 95% along the last axis, which gives way to a first axis of low and high."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")
        return np.nanpercentile(resampled, [2.5, 97.5], -1)


def check_metric(truth: Truth, metric: Metric) -> None:
    """Raise if no model could be given this figure."""
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    if metric in ("roc_auc", "average_precision") and not any(np.ptp(truth.labels[fold]) for fold in truth.folds):
        raise InputError(f"Each fold's test rows are of one class, so {metric} has no value. Choose another --rank-by.")


def merit(values: Floats, metric: Metric) -> Floats:
    """One metric, from the second axis, signed so that more is better."""
    return values[:, METRICS.index(metric)] * (-1 if metric == "mse" else 1)


def beaten(merits: Floats, resampled: Floats) -> NDArray[np.bool_]:
    """Whether some other model is better, with 95% confidence over all the others at once.

    A plain interval around the gap to the leader would be too narrow: the more models, the luckier the leader.
    """
    noise = (resampled - merits[:, None])[:, np.isfinite(resampled).all(0)]
    found = []
    for own, own_noise in zip(merits, noise, strict=True):
        gaps = noise - own_noise
        spread = np.maximum(gaps.std(1), 1e-9)
        by_chance = np.quantile((gaps / spread[:, None]).max(0), 0.95)
        found.append(((merits - own) / spread).max() > by_chance + 1e-3)
    return np.array(found)


def friedman(merits: Floats) -> tuple[Floats, float, float]:
    """Mean ranks (1 is best; ties share), Friedman's statistic and its p, from shape (folds, models)."""
    folds, models = merits.shape
    centred = stats.rankdata(-merits.round(12), axis=1) - (models + 1) / 2
    # This form corrects for ties, and unlike SciPy's takes two models.
    statistic = (models - 1) * (centred.sum(0) ** 2).sum() / max((centred**2).sum(), 1e-9)
    return centred.sum(0) / folds + (models + 1) / 2, float(statistic), float(stats.chi2.sf(statistic, models - 1))
