"""The thesis's three stages: extremist or not, then the type, then which tradition's vocabulary a religious text uses.

The third stage reads only a text that the first two took for religious extremism. It says nothing of an author.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from graphkit.detection.results import Evidence
from graphkit.errors import InputError
from graphkit.models.classical import Classical
from graphkit.models.classical_table import CLASSICAL
from graphkit.models.contract import Examples, Model, Run, is_harmless
from graphkit.models.dictionaries import Dictionaries
from graphkit.models.estimator import Estimator, Rows, check_classifier
from graphkit.models.features import DEFAULTS

RELIGIOUS = "religious"
_FILE = "cascade.json"
_BEHIND = 0.99  # Of the chosen class's chance: any number under 1 keeps that class first.


def _side(name: str) -> str:
    return "harmless" if is_harmless(name) else "harmful"


def _type(name: str) -> str | None:
    return None if is_harmless(name) else RELIGIOUS if name.partition("/")[0].lower() == RELIGIOUS else name


def _tradition(name: str) -> str | None:
    return name if _type(name) == RELIGIOUS else None


def _answers(classes: Sequence[str], question: Callable[[str], str | None]) -> list[str]:
    """A stage's own classes, with "harmless" first."""
    return sorted({answer for name in classes if (answer := question(name))}, reverse=question is _side)


def _stage(examples: Examples, question: Callable[[str], str | None]) -> Examples:
    """The rows that reach a stage, labelled with its answers."""
    answers = _answers(examples.classes, question)
    places = np.array([answers.index(answer) if (answer := question(name)) else -1 for name in examples.classes])
    relabelled = replace(examples, classes=tuple(answers), labels=places[examples.labels])
    return relabelled.take(np.flatnonzero(relabelled.labels >= 0))


@dataclass(frozen=True)
class Cascade(Model):
    classes: tuple[str, ...]
    detector: Classical
    types: Classical | None
    """None where religious extremism is the only type."""
    dictionaries: Dictionaries
    traditions: Estimator

    @classmethod
    def defaults(cls, name: str) -> Mapping[str, Any]:
        return DEFAULTS | {"grid": False, "dictionaries": "", "classifier": "linear-svc"}

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        settings = cls.settings(name, run)
        if sum(map(is_harmless, examples.classes)) != 1 or len(_answers(examples.classes, _tradition)) < 2:
            raise InputError(
                f"The cascade cannot learn the classes of {examples.task}. Label the rows with one harmless class such "
                f"as none, two or more of the form {RELIGIOUS}/TRADITION, and any other types, such as political."
            )
        if (classifier := settings["classifier"]) not in CLASSICAL:
            raise InputError(f"The setting classifier is {classifier!r}. Choose from: {', '.join(CLASSICAL)}.")
        if not settings["dictionaries"]:
            raise InputError("The cascade needs your dictionaries. Give --set dictionaries=FOLDER, of .txt files.")
        Classical.check(classifier, examples, run)
        religious = _stage(examples, _tradition)
        check_classifier(classifier, religious)
        if not Dictionaries.read(Path(settings["dictionaries"])).matrix(religious.texts).nnz:
            raise InputError(f"No {RELIGIOUS} text holds an entry of {settings['dictionaries']}. Add words they use.")

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        settings = cls.settings(name, run)
        classifier, dictionaries = settings["classifier"], Dictionaries.read(Path(settings["dictionaries"]))
        detector, types = Classical.fit(classifier, _stage(train, _side), _stage(validation, _side), run), None
        if len(_answers(train.classes, _type)) > 1:
            types = Classical.fit(classifier, _stage(train, _type), _stage(validation, _type), run)
        learned, judged = (Rows.of(_stage(part, _tradition), dictionaries.matrix) for part in (train, validation))
        columns = CLASSICAL[classifier].columns
        traditions = Estimator.fit(classifier, learned, judged, run, grid=settings["grid"], columns=columns)
        return cls(train.classes, detector, types, dictionaries, traditions)

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """The product of the stages' chances. Where the third stage is not reached, the traditions share alike."""
        kinds, traditions = _answers(self.classes, _type), _answers(self.classes, _tradition)
        first = self.detector.predict(texts)
        second = self.types.predict(texts) if self.types else np.ones((len(texts), 1))
        third = np.full((len(texts), len(traditions)), 1 / len(traditions))
        flagged = first[:, 1] > first[:, 0]
        if len(reached := np.flatnonzero(flagged & (second.argmax(1) == kinds.index(RELIGIOUS)))):
            third[reached] = self.traditions.predict(self.dictionaries.matrix([texts[int(row)] for row in reached]))
        chances, chosen = np.empty((2, len(texts), len(self.classes)))
        for column, name in enumerate(self.classes):
            if (kind := _type(name)) is None:
                chances[:, column], chosen[:, column] = first[:, 0], ~flagged
                continue
            chances[:, column] = first[:, 1] * second[:, kinds.index(kind)]
            chosen[:, column] = flagged & (second.argmax(1) == kinds.index(kind))
            if kind == RELIGIOUS:
                chances[:, column] *= third[:, traditions.index(name)]
                chosen[:, column] *= third.argmax(1) == traditions.index(name)
        # Doubt about the type must not clear a text that the first stage flagged, so no class may pass the chosen one.
        chances = np.where(chosen, chances, np.minimum(chances, _BEHIND * (chances * chosen).sum(1, keepdims=True)))
        return np.asarray(chances / chances.sum(1, keepdims=True))

    def evidence(self, text: str) -> Sequence[Evidence]:
        return self.detector.evidence(text)

    def save(self, folder: Path) -> None:
        facts = {"classes": self.classes, "dictionaries": self.dictionaries.entries}
        (folder / _FILE).write_bytes(orjson.dumps(facts, option=orjson.OPT_SORT_KEYS))
        self.detector.save(folder, "first-")
        if self.types:
            self.types.save(folder, "second-")
        self.traditions.save(folder / "third-classifier")

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = orjson.loads((folder / _FILE).read_bytes())
        classes, dictionaries = tuple(saved["classes"]), Dictionaries(saved["dictionaries"])
        types = Classical.load(folder, "second-") if len(_answers(classes, _type)) > 1 else None
        detector, traditions = Classical.load(folder, "first-"), Estimator.load(folder / "third-classifier")
        return cls(classes, detector, types, dictionaries, traditions)
