"""The default detector: the networks screen and explain, the encoder confirms."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from graphkit.detection.aim import find_targets
from graphkit.detection.batches import in_batches
from graphkit.detection.encoder import Encoder, Reading
from graphkit.detection.explain import attention_evidence, edge_evidence
from graphkit.detection.heads import FACETS, columns_of, network_of
from graphkit.detection.results import Assessment, Detection, Evidence, Target
from graphkit.detection.screening import Passage, Screens
from graphkit.detection.settings import Settings
from graphkit.detection.skimmer import Skimmer
from graphkit.networks.network import Network
from graphkit.version import VERSION

_Readings = list[tuple[Passage, Reading]]


def _highest(passages: Sequence[Passage], task: int) -> Passage:
    return max(passages, key=lambda passage: passage.scores[task]) if len(passages) > 1 else passages[0]


class Cascade:
    """Meets the `Detector` protocol. A post's result depends on nothing but its text."""

    def __init__(
        self, networks: Mapping[str, Network], encoder: Encoder, settings: Settings, skimmer: Skimmer | None = None
    ) -> None:
        self.networks, self.encoder, self.settings, self.skimmer = networks, encoder, settings, skimmer
        self.thresholds = {task: settings.thresholds[task] for task in settings.screens}
        self._screens = Screens(networks, encoder, skimmer, settings)
        self._tasks, self._heads = list(settings.screens), list(settings.encoder)
        self._nodes = [partial(self._screens.lookup.node, place) for place in range(len(self._tasks))]
        digests = "".join(networks[network_of(task)].digest for task in self._tasks)
        digests += "".join(model.digest for model in (encoder, skimmer) if model)
        self.version = f"{VERSION}+{hashlib.sha256(digests.encode() + settings.to_bytes()).hexdigest()[:12]}"

    def detect(self, text: str) -> Detection:
        return self._assess([text])[0]

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        return in_batches(self._assess, texts)

    def targets(self, task: str, text: str) -> tuple[Target, ...]:
        """Whom a text is aimed at, for a flag that another model raised."""
        ((_, passages),) = self._screens([text])
        return self._targets(task, text, _highest(passages, self._tasks.index(task)))

    def _targets(self, task: str, text: str, passage: Passage) -> tuple[Target, ...]:
        if task.partition("-")[0] == "rumour":
            return ()  # A claim is about someone, not aimed at them.
        weigh = partial(self._screens.lookup.weight, self._tasks.index(task))
        return find_targets(text, passage.tokens, weigh, groups_first=task == "extremism")

    def _assess(self, texts: Sequence[str]) -> list[Detection]:
        screened, read = self._screens(texts), self.encoder.read
        # All the reading first: each turn of the encoder empties the processor's caches.
        readings = [
            [(one, part) for one in passages if one.suspicious for part in read(one.tokens)] for _, passages in screened
        ]
        return list(map(self._detection, texts, screened, readings))

    def _detection(self, text: str, screened: tuple[bool, list[Passage]], readings: _Readings) -> Detection:
        (english, passages), tasks = screened, {}
        for place, task in enumerate(self._tasks):
            tasks[task] = (
                self._read(place, text, english, readings)
                if readings
                else self._screened(place, text, english, _highest(passages, place))
            )
        return Detection(tasks, self.version)

    def _screened(self, place: int, text: str, english: bool, passage: Passage) -> Assessment:
        return Assessment(
            passage.scores[place],
            False,
            "screened" if english else "not_assessed",
            edge_evidence(text, passage.termed, passage.edges[place]),
            reported=False if self._tasks[place] == "threat" else None,
        )

    def _best(self, head: str, readings: _Readings) -> tuple[float, Passage, Reading]:
        column = self._heads.index(head)
        passage, reading = (
            max(readings, key=lambda found: found[1].logits[column]) if len(readings) > 1 else readings[0]
        )
        return self.settings.encoder[head].probability(float(reading.logits[column])), passage, reading

    def _read(self, place: int, text: str, english: bool, readings: _Readings) -> Assessment:
        task, node = self._tasks[place], self._nodes[place]
        score, passage, reading = self._best(task, readings)
        flagged = score >= self.settings.thresholds[task]
        evidence = edge_evidence(text, passage.termed, passage.edges[place])
        extras: dict[str, Any] = {}
        if task == "threat" and "reported" in self._heads:
            extras["reported"] = (
                not flagged and self._best("reported", readings)[0] >= self.settings.thresholds["reported"]
            )
        if flagged:
            span = (passage.tokens[0][1], passage.tokens[-1][2])
            evidence += attention_evidence(text, passage.tokens, node, reading, self._heads.index(task))
            evidence += (Evidence("span", (text[slice(*span)],), score, (span,)),)
            extras["targets"] = self._targets(task, text, passage)
            if task == "extremism":
                extras |= {facet: self._facet(facet, reading) for facet in FACETS}
        return Assessment(score, flagged, "read" if flagged or english else "not_assessed", evidence, **extras)

    def _facet(self, facet: str, reading: Reading) -> str:
        odds = np.exp(reading.logits[columns_of(facet)])
        return FACETS[facet][odds.argmax()] if odds.max() >= self.settings.thresholds[facet] * odds.sum() else "unsure"
