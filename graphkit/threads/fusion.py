"""Making one probability and one flag of several members' logits."""

from typing import Self

import msgspec
import numpy as np
from scipy import optimize, special

from graphkit.threads.lessons import Floats, Labelled

_RIDGE = 1.0  # A prior of unit variance on each slope. It matters only where the threads are few.


class Fusion(msgspec.Struct, frozen=True):
    """With no slopes it is the logical OR: the highest member's probability, flagged from a half."""

    slopes: tuple[float, ...] = ()
    shift: float = 0.0
    threshold: float = 0.5

    @classmethod
    def fit(cls, logits: Floats, data: Labelled) -> Self:
        """A logistic regression with no negative slope, over logits (threads, members) from left-out folds.

        It is fitted with the classes even in each fold, then shifted to the share of rumours, which is the threshold.
        """
        columns = np.c_[np.nan_to_num(logits), np.ones(len(logits))]

        def loss(point: Floats) -> tuple[float, Floats]:
            odds = columns @ point
            value = data.shares @ (np.logaddexp(0, odds) - data.labels * odds) + _RIDGE * point @ point / 2
            return value, columns.T @ (data.shares * (special.expit(odds) - data.labels)) + _RIDGE * point

        bounds = [*[(0, None)] * logits.shape[1], (None, None)]
        *slopes, shift = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.tolist()
        share = float(data.labels.mean())
        return cls(tuple(slopes), shift + float(special.logit(share)), share)

    def chances(self, logits: Floats) -> Floats:
        """A member's NaN is passed over."""
        if self.slopes:
            return np.asarray(special.expit(np.nan_to_num(logits) @ self.slopes + self.shift))
        return np.asarray(special.expit(np.nan_to_num(np.fmax.reduce(logits, 1), nan=-np.inf)))
