"""A fitted model with its task, classes and threshold. It meets the `Detector` protocol."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graphkit.detection.results import Assessment, Detection
from graphkit.detection.settings import Calibration, checked_threshold
from graphkit.errors import needs_extra
from graphkit.models import saving
from graphkit.models.catalogue import model_class
from graphkit.models.contract import Examples, Model, Run
from graphkit.networks.network import Network
from graphkit.text.tokens import is_english, tokenize
from graphkit.version import VERSION

_BATCH = 256
_ENGLISH_SAMPLE = 300
_AS_IT_IS = Calibration(1.0, 0.0)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    try:
        for text in texts:
            batch.append(text)
            if len(batch) == _BATCH:
                yield batch
                batch = []
    except Exception:
        # A bad post must not cost the results of those before it.
        yield batch
        raise
    yield batch


def _log_odds(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(np.maximum(chances[:, 1], 1e-30)) - np.log(np.maximum(chances[:, 0], 1e-30))


@dataclass(frozen=True)
class Trained:
    """Of two classes, a post's score is the chance of the second. Of more, it is the chance of any but the harmless
    ones. With none that is harmless, it is the chance of the likeliest, and no post is flagged.
    """

    name: str
    task: str
    classes: tuple[str, ...]
    harmless: tuple[str, ...]
    model: Model = field(repr=False)
    calibration: Calibration = _AS_IT_IS
    threshold: float = 0.5
    english: bool = True
    """Whether it learned from English alone, and so cannot clear a post in another language."""
    digest: str | None = field(default=None, repr=False)
    """Of the files that it was loaded from."""

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        """Fit a model of the catalogue, then its calibration and threshold."""
        kind = model_class(name)
        with needs_extra(f"The model {name}"):
            from graphkit.models.calibration import best_threshold, enough_to_fit, platt

            kind.check(name, train, run)
            model = kind.fit(name, train, validation, run)
        sample = train.texts[:: len(train) // _ENGLISH_SAMPLE + 1]
        english = bool(np.mean([is_english(tokenize(text)) for text in sample]) > 0.8)
        trained = cls(name, train.task, train.classes, train.harmless, model, english=english)
        if len(train.classes) > 2 or not enough_to_fit(validation.labels):
            return trained
        odds = _log_odds(model.predict(validation.texts))
        calibration = platt(odds, validation.labels)
        threshold = best_threshold(list(map(calibration.probability, odds)), validation.labels)
        return replace(trained, calibration=calibration, threshold=threshold)

    @property
    def thresholds(self) -> Mapping[str, float]:
        return {self.task: self.threshold}

    def with_threshold(self, threshold: float) -> Self:
        return replace(self, threshold=checked_threshold(self.task, threshold))

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """The chance of each class, with shape (texts, classes)."""
        if not len(texts):
            return np.empty((0, len(self.classes)))
        chances = self.model.predict(texts)
        if len(self.classes) > 2:
            return chances.round(6)
        second = np.array(list(map(self.calibration.probability, _log_odds(chances))))
        return np.stack([1 - second, second], 1)

    def decide(self, chances: NDArray[np.float64]) -> NDArray[np.int64]:
        """The place in `classes` that each row of `predict` stands for."""
        decided = chances[:, 1] >= self.threshold if len(self.classes) == 2 else chances.argmax(1)
        return np.asarray(decided, np.int64)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """A vector for each text, from a model that makes them, such as `han` and `lstm-cnn`."""
        return self.model.vectors(texts)

    @cached_property
    def version(self) -> str:
        digest = self.digest
        if digest is None:
            with tempfile.TemporaryDirectory() as folder:
                self.model.save(Path(folder))
                digest = saving.digest_of(saving.file_digests(Path(folder)))
        return f"{VERSION}+{self.name}.{saving.digest_of([digest, self._facts()])[:12]}"

    @property
    def networks(self) -> Mapping[str, Network]:
        return self.model.networks

    def detect(self, text: str) -> Detection:
        return next(self.detect_many([text]))

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        for batch in _batches(texts):
            chances = self.predict(batch)
            for text, row, decided in zip(batch, chances.tolist(), self.decide(chances).tolist(), strict=True):
                yield Detection({self.task: self._assess(text, row, decided)}, self.version)

    def _assess(self, text: str, chances: list[float], decided: int) -> Assessment:
        extras: dict[str, Any] = {}
        if len(self.classes) == 2:
            score, flagged = chances[1], bool(decided)
        else:
            extras = {"label": self.classes[decided], "classes": dict(zip(self.classes, chances, strict=True))}
            harmless = [chance for name, chance in extras["classes"].items() if name in self.harmless]
            score = round(1 - sum(harmless), 6) if harmless else chances[decided]
            flagged = bool(harmless) and extras["label"] not in self.harmless and score >= self.threshold
        extras = {"status": "read", **self.model.details(text, flagged or not self.harmless), **extras}
        if not flagged and self.english and not is_english(tokenize(text)):
            extras["status"] = "not_assessed"
        elif extras["status"] == "not_assessed":
            extras["status"] = "read"
        return Assessment(score, flagged, **extras)

    def _facts(self) -> dict[str, Any]:
        facts = ("name", "task", "classes", "harmless", "calibration", "threshold", "english")
        return {fact: getattr(self, fact) for fact in facts}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder that appears whole or not at all. It replaces only an earlier saved model."""
        with saving.whole_folder(Path(folder), self._facts()) as aside:
            self.model.save(aside)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        with saving.opened(Path(folder)) as (saved, digest):
            kind = model_class(saved.name)
            with needs_extra(f"The model {saved.name}"):
                model = kind.load(Path(folder))
        calibration = Calibration(*saved.calibration)
        return cls(
            saved.name,
            saved.task,
            saved.classes,
            saved.harmless,
            model,
            calibration,
            saved.threshold,
            saved.english,
            digest,
        )
