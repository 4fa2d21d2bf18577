"""Bringing accounts' features to the scale that the network learned on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from graphkit.embedding.accounts import Accounts

_AXES = 64  # As many as the network is wide.
_QUANTILES = 128
_FITTED_ON = 20_000  # Accounts, at even steps. Many times the width of a post's vector.
_AT_ONCE = 50_000


@dataclass(frozen=True)
class Scaling:
    axes: NDArray[np.float32]
    """Shape (width, axes): the directions that hold most of the accounts' words."""
    quantiles: NDArray[np.float32]
    """Shape (columns, quantiles), of the counts."""

    @classmethod
    def fit(cls, accounts: Accounts) -> Self:
        rows = slice(None, None, len(accounts) // _FITTED_ON + 1)
        words = accounts.words[rows].astype(np.float32)
        axes = np.linalg.eigh(words.T @ words)[1][:, ::-1][:, :_AXES]
        quantiles = np.quantile(accounts.counts[rows], np.linspace(0, 1, _QUANTILES), axis=0).T
        return cls(*(np.ascontiguousarray(part, np.float32) for part in (axes, quantiles)))

    def words(self, accounts: Accounts) -> NDArray[np.float32]:
        starts = range(0, len(accounts), _AT_ONCE)
        return np.concatenate([accounts.words[at : at + _AT_ONCE].astype(np.float32) @ self.axes for at in starts])

    def ranks(self, accounts: Accounts) -> NDArray[np.float32]:
        """Each count's place among the quantiles, from -2 to 2, so that no outlier drowns the rest."""
        places = [
            np.searchsorted(known, column, "left") + np.searchsorted(known, column, "right")
            for known, column in zip(self.quantiles, accounts.counts.T, strict=True)
        ]
        return np.asarray(2 * (np.stack(places, axis=1) / _QUANTILES - 1), np.float32)
