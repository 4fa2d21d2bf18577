"""The default detector, fine-tuned on a user's labels: its encoder, then its network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graphkit.detection.cascade import Cascade
from graphkit.detection.loading import load_cascade, save_cascade
from graphkit.models.contract import Examples, Model, Run
from graphkit.networks.network import Network


class Default(Model):
    """Only `fit` needs torch."""

    def __init__(self, cascade: Cascade) -> None:
        self._cascade = cascade

    @classmethod
    def defaults(cls, name: str) -> Mapping[str, Any]:
        return {"epochs": 0, "rate": 5e-5}

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        from graphkit.models.adapting import check

        check(run, **cls.settings(name, run))

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        from graphkit.models.adapting import adapt

        return cls(adapt(train, validation, run, **cls.settings(name, run)))

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        results = self._cascade.detect_many(texts) if len(texts) > 1 else map(self._cascade.detect, texts)
        scores = np.array([[found.score for found in result.tasks.values()] for result in results]).clip(1e-6, 1 - 1e-6)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores / scores.sum(1, keepdims=True)

    @property
    def networks(self) -> Mapping[str, Network]:
        return self._cascade.networks

    @cached_property
    def _explainer(self) -> Cascade:
        """The same detector, flagging whatever it is given, so that it gives all of its reasons."""
        settings = self._cascade.settings
        thresholds = {**settings.thresholds, **dict.fromkeys(settings.screens, 0.0)}
        return Cascade(self.networks, self._cascade.encoder, replace(settings, thresholds=thresholds))

    def details(self, text: str, flagged: bool) -> Mapping[str, Any]:
        result = (self._explainer if flagged else self._cascade).detect(text)
        found = max(result.tasks.values(), key=lambda one: one.score)
        kept = ("status", "evidence", "reported", *(("targets", "purpose", "type", "emotion") if flagged else ()))
        return {name: getattr(found, name) for name in kept}

    def save(self, folder: Path) -> None:
        save_cascade(self._cascade, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_cascade(folder))
