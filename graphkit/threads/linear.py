"""Logistic regressions over a thread's first post, or over the mean of its replies."""

from functools import lru_cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from graphkit.errors import ModelError
from graphkit.models.contract import Run
from graphkit.text.tokens import tokenize
from graphkit.threads.features import forgetting, scale_of, scaled
from graphkit.threads.lessons import Floats, Labelled, Member, Weights, same_width
from graphkit.threads.trees import Threads

WORDING = "threads.wording.safetensors"

_SLOTS = 1 << 16  # For words and pairs. Hashing keeps the posts' words out of a saved model.
_FEATURE = 0.1  # A feature's spread, which sets its penalty. A unit vector's parts have about half of it.


@lru_cache(maxsize=1 << 13)
def _phrases(text: str) -> frozenset[str]:
    words = ["0" if word.text.isdigit() else word.text for word, _, _ in tokenize(text)]
    return frozenset([*words, *map(" ".join, pairwise(["", *words]))])


class Linear(Member, frozen=True):
    words: bool = False
    """Which words and pairs occur. Their rarity is not weighed, as the rare ones belong to one event."""
    vector: bool = False
    blocks: tuple[str, ...] = ()
    replies: bool = False
    """Read the mean of the replies in place of the first post."""
    freedom: float = 1.0
    """The inverse of the penalty."""

    def _read(self, threads: Threads) -> Threads:
        return threads if self.replies else threads.roots

    def _columns(self, weights: Weights, threads: Threads, kept: float | NDArray[np.float32] = 1) -> sparse.csr_array:
        """Shape (threads, columns)."""
        posts = self._read(threads)
        shares = np.repeat(1 / np.maximum(posts.sizes - 1, 1), posts.sizes).astype(np.float32)
        shares[posts.starts] = not self.replies
        mean = sparse.csr_array((shares, np.arange(len(shares)), np.r_[posts.starts, len(shares)]))
        parts = [mean @ scaled(posts.features(*self.blocks), weights["scale"]) * kept * _FEATURE]
        if self.vector:
            same_width(posts, int(weights["width"][0]))
            parts.append(mean @ posts.post_vectors().astype(np.float32))
        if self.words:
            hasher = FeatureHasher(_SLOTS, input_type="string", alternate_sign=False)
            parts.append(mean @ normalize(hasher.transform(map(_phrases, posts.texts))))
        return sparse.hstack([sparse.csr_array(part, dtype=float) for part in parts], format="csr")

    def fit(self, train: Labelled, run: Run) -> Weights:
        posts = self._read(train.threads)
        weights = {"scale": scale_of(posts.features(*self.blocks)), "width": np.array(posts.vectors.shape[1:])}
        columns = self._columns(weights, posts, forgetting(self.blocks, len(posts), np.random.default_rng(run.seed)))
        # A word that only one event uses cannot help with the next.
        spread = sum(abs(columns[train.folds == name]).sum(0) > 0 for name in train.fold_names)
        used = np.flatnonzero(spread >= min(2, len(train.fold_names)))
        slopes, shift = np.zeros(columns.shape[1], np.float32), np.zeros(1)
        if len(used):
            found = LogisticRegression(alpha=1 / self.freedom, max_iter=500)
            found.fit(columns[:, used], train.labels, train.shares)
            slopes[used], shift = found.coef_[0], found.intercept_
        return weights | {"slopes": slopes, "shift": shift}

    def logits(self, weights: Weights, threads: Threads, run: Run) -> Floats:
        return np.asarray(self._columns(weights, threads) @ weights["slopes"] + weights["shift"], float)


class Wording(Linear, frozen=True):
    """How unverified claims read on any topic. `training.threads` fits it to posts from outside PHEME."""

    words: bool = True
    vector: bool = True
    blocks: tuple[str, ...] = ("post",)

    def fit(self, train: Labelled, run: Run) -> Weights:
        try:
            return dict(safetensors.numpy.load((files("graphkit.graphs") / WORDING).read_bytes()))
        except (OSError, safetensors.SafetensorError) as error:
            raise ModelError(f"{WORDING} cannot be read ({error}). Install graphkit again.") from None
