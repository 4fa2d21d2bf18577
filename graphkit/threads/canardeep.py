"""The two branches of CanarDeep (Jain and others, 2022), which a `Fusion` joins."""

import numpy as np
import torch
from torch import Tensor, nn

from graphkit.models.canardeep import TextNetwork, read_posts
from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.models.post_vectors import SENTENCE_MODEL
from graphkit.threads.descending import fitted, restored
from graphkit.threads.features import scale_of, scaled
from graphkit.threads.lessons import Floats, Labelled, Member, Weights
from graphkit.threads.trees import Threads


class TextBranch(Member, frozen=True):
    """HAN over the first post, with its repost and like counts beside the meta-features of its text."""

    encoder: str = SENTENCE_MODEL
    counts: bool = True
    units: int = 50
    epochs: int = 2

    def _counts(self, threads: Threads) -> np.ndarray:
        return threads.roots.features(*["counts"] * self.counts)

    def fit(self, train: Labelled, run: Run) -> Weights:
        posts, scale = read_posts(train.threads.roots.texts, self.encoder, run), scale_of(self._counts(train.threads))
        counts = torch.from_numpy(scaled(self._counts(train.threads), scale))
        width = posts[0].words.shape[1] + counts.shape[1]
        return {"scale": scale, "width": np.array([width])} | fitted(
            lambda: TextNetwork(width, self.units, 1),
            lambda network, rows: network([posts[row] for row in rows], counts[rows])[0][:, 0],
            train,
            run,
            step="Training CanarDeep's text branch",
            epochs=self.epochs,
            batch=32,
            rate=0.002,
        )

    def logits(self, weights: Weights, threads: Threads, run: Run) -> Floats:
        network = restored(lambda: TextNetwork(int(weights["width"][0]), self.units, 1), weights, run)
        counts = torch.from_numpy(scaled(self._counts(threads), weights["scale"]))
        return np.asarray(network.read(threads.roots.texts, self.encoder, run, counts)[0][:, 0], float)


def _perceptron() -> nn.Module:
    """The paper names no activation for the hidden layers. Of only four rectifiers, all can fall silent."""
    return nn.Sequential(nn.Linear(5, 4), nn.Tanh(), nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 1), nn.Flatten(0))


class ProfileBranch(Member, frozen=True):
    """The 5-4-4-1 perceptron over the profile of the first post's author."""

    epochs: int = 15

    def _inputs(self, weights: Weights, threads: Threads, run: Run) -> Tensor:
        return torch.from_numpy(scaled(threads.roots.features("profile"), weights["scale"])).to(device_of(run))

    def fit(self, train: Labelled, run: Run) -> Weights:
        weights = {"scale": scale_of(train.threads.roots.features("profile"))}
        inputs = self._inputs(weights, train.threads, run)
        return weights | fitted(
            _perceptron,
            lambda network, rows: network(inputs[rows]),
            train,
            run,
            step="Training CanarDeep's profile branch",
            epochs=self.epochs,
            batch=128,
            rate=0.02,
        )

    def logits(self, weights: Weights, threads: Threads, run: Run) -> Floats:
        found = restored(_perceptron, weights, run)(self._inputs(weights, threads, run)).cpu()
        # A feature that never varied in training has an infinite spread.
        usable = np.isfinite(threads.roots.features("profile") + weights["scale"][1]).any(1)
        return np.where(usable, np.asarray(found, float), np.nan)
