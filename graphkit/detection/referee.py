"""When the full-size encoder gives a second opinion, and how much it counts.

On validation rows the narrow encoder alone ranks harmful posts about 0.01 lower in average precision. These values lie
just under the default thresholds, refer two tweets in a hundred, and win back two thirds of that.
"""

import numpy as np
from numpy.typing import NDArray

from graphkit.detection.heads import COLUMNS

REFEREE = "referee.onnx"

_REFERRED_FROM = {"threat": -1.0, "extremism": -0.3}
_LEAST = np.array([_REFERRED_FROM.get(column, np.inf) for column in COLUMNS], np.float32)
_SHARES = np.array([0.0 if column == "rumour" else 0.6 for column in COLUMNS], np.float32)  # It never learned rumours.


def needs_referee(logits: NDArray[np.float32]) -> bool:
    return bool((logits >= _LEAST).any())


def refereed(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.float32]:
    """The weighted mean of both models' logits, or of their attention."""
    return first + _SHARES[: first.shape[-1]] * (second - first)
