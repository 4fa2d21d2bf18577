"""What a detector returns, and the protocol that any detector meets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from graphkit.networks.network import Network

Span = tuple[int, int]
Status = Literal["screened", "read", "not_assessed"]
TargetKind = Literal["addressee", "mention", "pronoun", "member", "occupation", "group"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """An edge of the network, a word that the encoder attended to, or the stretch of text that scored highest."""

    kind: Literal["edge", "attention", "span"]
    words: tuple[str, ...]
    weight: float
    """The edge's learned weight, the word's share of attention, or the stretch's score."""
    spans: tuple[Span, ...]
    """Where each of the words stands in the original text."""
    terms: tuple[str, ...] = ()
    """The network's nodes for the words."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "words": list(self.words),
            "weight": self.weight,
            "spans": [list(span) for span in self.spans],
            "terms": list(self.terms),
        }


@dataclass(frozen=True, slots=True)
class Target:
    """Who or what a flagged post is aimed at, as written."""

    text: str
    kind: TargetKind
    span: Span

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "kind": self.kind, "span": list(self.span)}


@dataclass(frozen=True, slots=True)
class Assessment:
    """One task's verdict on one post."""

    score: float
    flagged: bool
    status: Status
    evidence: tuple[Evidence, ...] = ()
    targets: tuple[Target, ...] = ()
    reported: bool | None = None
    """For threats: the post tells of someone else's threat. Such a post is not flagged."""
    purpose: str | None = None
    type: str | None = None
    emotion: str | None = None
    """These three describe a post flagged for extremism. Each may be "unsure"."""
    label: str | None = None
    classes: Mapping[str, float] | None = None
    """From a model of three or more classes: the likeliest, and the chance of each."""

    def to_dict(self) -> dict[str, Any]:
        extras = {
            "reported": self.reported,
            "purpose": self.purpose,
            "type": self.type,
            "emotion": self.emotion,
            "label": self.label,
            "classes": self.classes,
        }
        return {
            "score": self.score,
            "flagged": self.flagged,
            "status": self.status,
            "evidence": [item.to_dict() for item in self.evidence],
            "targets": [target.to_dict() for target in self.targets],
        } | {name: value for name, value in extras.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Detection:
    """A post's assessments, each also an attribute: `result.threat`. A task with no model is absent."""

    tasks: Mapping[str, Assessment]
    model: str
    """The version of the model, networks and thresholds that gave this result."""

    def __getattr__(self, task: str) -> Assessment:
        if task == "tasks" or task not in self.tasks:
            raise AttributeError(f"This model has no task {task!r}.")
        return self.tasks[task]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        return {task: found.to_dict() for task, found in self.tasks.items()} | {"model": self.model}


class Detector(Protocol):
    """Anything that can score posts for a project or for `detect`."""

    @property
    def version(self) -> str:
        """Changes whenever any result could."""

    @property
    def networks(self) -> Mapping[str, Network]:
        """The networks that its evidence points into."""

    @property
    def thresholds(self) -> Mapping[str, float]:
        """For each task, the score from which it flags."""

    def detect(self, text: str) -> Detection: ...

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]: ...
