"""Making one probability and one flag of several members' logits."""

from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from graphkit.threads.lessons import Floats, Labelled
from graphkit.threads.trees import Rows

_RIDGE = 1.0  # A prior of unit variance on each slope. It matters only where the threads are few.
_THRESHOLDS = np.linspace(0.05, 0.95, 91)


def f1(labels: Rows, flags: NDArray[np.bool_]) -> float:
    """scikit-learn's takes a millisecond, which a search of thresholds would pay thousands of times."""
    return float(2 * (labels * flags).sum() / max(labels.sum() + flags.sum(), 1))


def macro_f1s(data: Labelled, flags: NDArray[np.bool_]) -> list[float]:
    """Each fold's mean of the two classes' F1."""
    folds = (data.folds == name for name in data.fold_names)
    return [(f1(data.labels[rows], flags[rows]) + f1(1 - data.labels[rows], ~flags[rows])) / 2 for rows in folds]


class Fusion(msgspec.Struct, frozen=True):
    """With no slopes it is the logical OR: the highest member's probability, flagged from a half."""

    slopes: tuple[float, ...] = ()
    shift: float = 0.0
    threshold: float = 0.5

    @classmethod
    def fit(cls, logits: Floats, data: Labelled) -> Self:
        """A logistic regression with no negative slope, over logits (threads, members) from left-out folds."""
        columns = np.c_[np.nan_to_num(logits), np.ones(len(logits))]

        def loss(point: Floats) -> tuple[float, Floats]:
            odds = columns @ point
            value = (np.logaddexp(0, odds) - data.labels * odds).sum() + _RIDGE * point @ point / 2
            return value, columns.T @ (special.expit(odds) - data.labels) + _RIDGE * point

        bounds = [*[(0, None)] * logits.shape[1], (None, None)]
        point = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
        chances = special.expit(columns @ point)
        merits = np.array(
            [np.mean(macro_f1s(data, chances >= cut)) + f1(data.labels, chances >= cut) for cut in _THRESHOLDS]
        )
        # The top is flat and noisy, so take the middle of it.
        threshold = np.median(_THRESHOLDS[merits >= merits.max() - 0.005])
        return cls(tuple(point[:-1].tolist()), float(point[-1]), round(float(threshold), 3))

    def chances(self, logits: Floats) -> Floats:
        """A member's NaN is passed over."""
        if self.slopes:
            return np.asarray(special.expit(np.nan_to_num(logits) @ self.slopes + self.shift))
        return np.asarray(special.expit(np.nan_to_num(np.fmax.reduce(logits, 1), nan=-np.inf)))
