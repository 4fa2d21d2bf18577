"""Any classifier of the table, over any of the papers' features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graphkit.detection.results import Evidence
from graphkit.errors import InputError
from graphkit.models.classical_table import CLASSICAL
from graphkit.models.cleaning import MOST_EVIDENCE
from graphkit.models.contract import Examples, Model, Run
from graphkit.models.estimator import Estimator, Rows, check_classifier
from graphkit.models.features import DEFAULTS, Features, Recipe

_LIMITS = ("columns", "rows")


@dataclass(frozen=True)
class Classical(Model):
    features: Features
    estimator: Estimator

    @classmethod
    def defaults(cls, name: str) -> Mapping[str, Any]:
        limits = {key: most for key in _LIMITS if (most := getattr(CLASSICAL[name], key))}
        return DEFAULTS | {"grid": False} | limits

    @classmethod
    def settings(cls, name: str, run: Run) -> dict[str, Any]:
        settings = super().settings(name, run)
        if settings["padding"] and "cleaning" not in run.settings:
            settings["cleaning"] = "no-padding"
        if "vectors" in run.settings and "features" not in run.settings:
            settings["features"] = "vectors"
        for key in _LIMITS:
            if settings.get(key, 1) < 1:
                raise InputError(f"The setting {key} of {name} is {settings[key]}. Give a number from 1 up.")
        return settings

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        Recipe.of(cls.settings(name, run)).check(examples.texts)
        check_classifier(name, examples)

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        settings = cls.settings(name, run)
        features = Features.shared(Recipe.of(settings), train, run)
        learned, judged = (Rows.of(part, features.matrix) for part in (train, validation))
        learned = learned.sample(settings.get("rows"), run.seed)
        estimator = Estimator.fit(name, learned, judged, run, grid=settings["grid"], columns=settings.get("columns"))
        return cls(features, estimator)

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.estimator.predict(self.features.matrix(texts))

    @property
    def chosen(self) -> Mapping[str, Any] | None:
        return self.estimator.chosen

    def evidence(self, text: str) -> Sequence[Evidence]:
        """From a linear classifier, the terms that raised the score most."""
        if not self.estimator.is_linear or self.features.kind == "vectors":
            return ()
        row, placed = self.features.parts(text)
        found = []
        for column, pull in sorted(self.estimator.pulls(row).items(), key=lambda item: -item[1])[:MOST_EVIDENCE]:
            if pull > 0:
                spans = tuple((start, end) for _, start, end in placed[column])
                found.append(Evidence("span", tuple(text[start:end] for start, end in spans), round(pull, 4), spans))
        return found

    def save(self, folder: Path, prefix: str = "") -> None:
        self.features.save(folder / f"{prefix}features")
        self.estimator.save(folder / f"{prefix}classifier")

    @classmethod
    def load(cls, folder: Path, prefix: str = "") -> Self:
        return cls(Features.load(folder / f"{prefix}features"), Estimator.load(folder / f"{prefix}classifier"))
