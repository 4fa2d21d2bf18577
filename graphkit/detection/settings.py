"""The numbers that turn a network's sum and the encoder's logits into scores and flags."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import orjson

from graphkit.errors import InputError


class Calibration(NamedTuple):
    """Platt scaling."""

    slope: float
    shift: float

    def probability(self, logit: float) -> float:
        # To six places. round(chance, 6) goes through decimal digits, and takes longer than all the rest.
        return round((0.5 + math.tanh((self.slope * logit + self.shift) / 2) / 2) * 1e6) / 1e6


def checked_threshold(task: str, value: float) -> float:
    if not (isinstance(value, int | float) and 0 < value <= 1):
        raise InputError(f"The threshold for {task} is {value!r}. Give a number above 0 and up to 1.")
    return value


@dataclass(frozen=True)
class Settings:
    """Each value is fitted on validation rows by `training/calibrate.py`."""

    screens: Mapping[str, float]
    """For each task, the network sum from which a passage goes on."""
    networks: Mapping[str, Calibration]
    encoder: Mapping[str, Calibration]
    """For each binary head, in the order of the encoder's outputs."""
    thresholds: Mapping[str, float]
    """For each binary head, the score from which it holds; for each facet, the one under which it is unsure."""
    skims: Mapping[str, float] = field(default_factory=dict)
    """For each binary head, the skimmer's logit from which a passage goes on. Empty for a model with no skimmer."""

    def to_bytes(self) -> bytes:
        return orjson.dumps(self, default=list, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved = orjson.loads(data)
        networks, encoder = (
            {name: Calibration(*numbers) for name, numbers in saved[part].items()} for part in ("networks", "encoder")
        )
        return cls(saved["screens"], networks, encoder, saved["thresholds"], saved["skims"])

    def with_thresholds(self, thresholds: Mapping[str, float]) -> Self:
        """The same settings, with the user's thresholds for some tasks."""
        for task, value in thresholds.items():
            if task not in self.screens:
                raise InputError(f"There is no task {task!r}. Set a threshold for one of: {', '.join(self.screens)}.")
            checked_threshold(task, value)
        return replace(self, thresholds={**self.thresholds, **thresholds})
