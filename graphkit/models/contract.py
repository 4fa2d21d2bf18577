"""What every trainable model is given, and what it gives back."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graphkit.detection.results import Evidence
from graphkit.errors import InputError, needs_extra
from graphkit.networks.network import Network
from graphkit.progress import Progress, silent

_HARMLESS = re.compile(
    r"(?:no|none|neither|normal|neutral|other|benign|harmless|safe|ok|clean|ham|false|(?:no|non|not)[\W_].*)$"
    r"|(?:no|non|not)(?:threat|hate|extrem|toxic|offens|spam|rumo|violen|abus|harm)",
    re.IGNORECASE,
)


def is_harmless(name: str) -> bool:
    """Whether this is a usual name of the class that needs no review. A number is not: 0 is hate in some corpora."""
    return _HARMLESS.match(name) is not None


@dataclass(frozen=True)
class Examples:
    """Labelled texts for one task."""

    task: str
    classes: tuple[str, ...]
    """Of two classes, the second is the one to find."""
    texts: Sequence[str]
    labels: NDArray[np.int64]
    """Each text's place in `classes`."""
    named_harmless: tuple[str, ...] = ()
    """The user's choice among three or more classes."""

    @property
    def harmless(self) -> tuple[str, ...]:
        """The classes that need no review. There may be none."""
        if len(self.classes) == 2:
            return self.classes[:1]
        return self.named_harmless or tuple(filter(is_harmless, self.classes))

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | NDArray[np.int64]) -> "Examples":
        return replace(self, texts=[self.texts[row] for row in rows], labels=self.labels[np.asarray(rows, int)])


@dataclass(frozen=True)
class Run:
    """How to train."""

    seed: int = 0
    device: str = "auto"
    """auto, cpu or cuda. Models without torch ignore it."""
    progress: Progress = silent
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The user's values for some of a model's `defaults`."""
    shared: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    """Work that the models of one comparison can reuse, such as fitted features. Keys must name the rows too."""

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu", "cuda"):
            raise InputError(f"There is no device {self.device!r}. Choose from: auto, cpu, cuda.")

    def checked(self) -> Self:
        """Raise now if a GPU is asked for and absent, not after hours of other work."""
        if self.device == "cuda":
            with needs_extra("A GPU"):
                from graphkit.models.descent import device_of
            device_of(self)
        return self


class Model(ABC):
    """A text classifier. A class may serve several names of the catalogue."""

    @classmethod
    def defaults(cls, name: str) -> Mapping[str, Any]:
        """The settings that a user may change, with their usual values."""
        return {}

    @classmethod
    def settings(cls, name: str, run: Run) -> dict[str, Any]:
        """The defaults, with the run's values in their place. Those meant for other models are left out."""
        settings = dict(cls.defaults(name))
        for key in settings.keys() & run.settings.keys():
            usual, value = settings[key], run.settings[key]
            if usual is not None and type(value) is not type(usual) and (type(usual), type(value)) != (float, int):
                raise InputError(f"The setting {key} of {name} is {value!r}. Give a value like {usual!r}.")
            settings[key] = value
        return settings

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        """Raise now, before any long work, if this model cannot learn this task with these settings."""
        cls.settings(name, run)

    @classmethod
    @abstractmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        """Learn from `train`. `validation` may only stop the training or choose among settings."""

    @abstractmethod
    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Shape (texts, classes); each row sums to 1, and depends on its own text alone."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that `predict` needs, preprocessing included, into an empty folder. Never a pickle."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote, and run no code from it."""

    @property
    def networks(self) -> Mapping[str, Network]:
        """The networks that its evidence points into."""
        return {}

    @property
    def chosen(self) -> Mapping[str, Any] | None:
        """What a search among settings changed, where there was one."""
        return None

    def evidence(self, text: str) -> Sequence[Evidence]:
        """Why the text got its scores."""
        return ()

    def details(self, text: str, flagged: bool) -> Mapping[str, Any]:
        """The fields of the text's `Assessment` beside its score and flag."""
        return {"evidence": tuple(self.evidence(text))} if flagged else {}

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """Shape (texts, width), from a model that makes a vector of each post."""
        return None
