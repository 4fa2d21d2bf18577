"""Turning a model's outputs into probabilities and flags, on validation rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from graphkit.detection.settings import Calibration

_ENOUGH = 5  # Validation rows of each class. A curve fitted to fewer does more harm than good.


def enough_to_fit(labels: NDArray[np.int64]) -> bool:
    """Of many classes, two will do."""
    return bool(np.sort(np.bincount(labels, minlength=2))[-2] >= _ENOUGH)


def soft_regression(model: LogisticRegression, twice: object, wanted: NDArray[np.float64]) -> LogisticRegression:
    """Fit to probabilities. `twice` holds the rows two times over, to stand once for either label."""
    return model.fit(twice, np.repeat([1, 0], len(wanted)), np.r_[wanted, 1 - wanted])


def platt(values: ArrayLike, labels: ArrayLike) -> Calibration:
    """Platt scaling (1999), with his softened labels, so that rows that split cleanly do not give certainty."""
    column, truth = np.asarray(values, float)[:, None], np.asarray(labels, float)
    positive, negative = truth.sum(), (1 - truth).sum()
    wanted = truth * (positive + 1) / (positive + 2) + (1 - truth) / (negative + 2)
    model = soft_regression(LogisticRegression(alpha=0.01), np.r_[column, column], wanted)
    if model.coef_[0, 0] < 0.01:
        # A model that is no better than chance keeps its order, and says little more than the base rate.
        return Calibration(0.01, round(float(special.logit(wanted.mean()) - 0.01 * column.mean()), 4))
    return Calibration(round(float(model.coef_[0, 0]), 4), round(float(model.intercept_[0]), 4))


def best_threshold(scores: ArrayLike, labels: ArrayLike) -> float:
    """The score with the best F1: a miss and a false accusation count alike."""
    precision, recall, cuts = precision_recall_curve(labels, scores)
    if len(cuts) == 1:
        return 0.5
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-9))[:-1]
    # Flagging every post has a fair F1 where the classes are even, and is no use.
    f1[0] = -1
    # F1 is flat and noisy at its top, so take the middle of the cuts that come within a point of the best.
    near = np.flatnonzero(f1 >= f1.max() - 0.01)
    middle = near[np.abs(cuts[near] - (cuts[near[0]] + cuts[near[-1]]) / 2).argmin()]
    return float(cuts[middle] + cuts[middle - 1]) / 2
