"""The default detector: the networks screen and explain, the encoder confirms."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from graphkit.detection.aim import find_targets
from graphkit.detection.encoder import Encoder, Reading
from graphkit.detection.explain import attention_evidence, edge_evidence
from graphkit.detection.heads import FACETS, columns_of, network_of
from graphkit.detection.results import Assessment, Detection, Evidence, Target
from graphkit.detection.settings import Settings
from graphkit.errors import ModelError
from graphkit.networks.lookup import Lookup
from graphkit.networks.network import Network
from graphkit.text.tokens import Token, is_english, passages, terms, tokenize
from graphkit.version import VERSION

_AHEAD = 1024  # Posts screened before the oldest is waited for: the cores stay busy while a caller saves results.


class _Screening(NamedTuple):
    text: str
    english: bool
    heaviest: dict[str, tuple[float, Sequence[Token]]]
    """For each task, the largest network sum and its passage."""
    suspicious: list[Sequence[Token]]


class Cascade:
    """Meets the `Detector` protocol. A post's result depends on nothing but its text."""

    def __init__(self, networks: Mapping[str, Network], encoder: Encoder, settings: Settings) -> None:
        names = {task: network_of(task) for task in settings.screens}
        if missing := [name for name in names.values() if name not in networks]:
            raise ModelError(f"The network {missing[0]!r} is missing. Sync a project to the server first.")
        self.networks = networks
        self.settings = settings
        self.encoder = encoder
        self.thresholds = {task: settings.thresholds[task] for task in settings.screens}
        self._heads = list(settings.encoder)
        self._lookups = {task: Lookup(networks[name]) for task, name in names.items()}
        digests = "".join(networks[name].digest for name in names.values()) + encoder.digest
        self.version = f"{VERSION}+{hashlib.sha256(digests.encode() + settings.to_bytes()).hexdigest()[:12]}"

    def detect(self, text: str) -> Detection:
        return self._decide(self._screen(text))

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        """Results in order. This thread screens while the others run the encoder."""
        waiting: deque[Detection | Future[Detection]] = deque()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # Twice the cores, because a thread that waits for the interpreter leaves its core idle.
        pool = ThreadPoolExecutor(2 * cores)

        def oldest() -> Detection:
            result = waiting.popleft()
            return result.result() if isinstance(result, Future) else result

        try:
            try:
                for screening in map(self._screen, texts):
                    slow = bool(screening.suspicious)
                    waiting.append(pool.submit(self._decide, screening) if slow else self._decide(screening))
                    while waiting and (
                        len(waiting) > _AHEAD or not isinstance(waiting[0], Future) or waiting[0].done()
                    ):
                        yield oldest()
            except Exception:
                # A bad post must not cost the results of those before it.
                while waiting:
                    yield oldest()
                raise
            while waiting:
                yield oldest()
        finally:
            pool.shutdown(cancel_futures=True)

    def targets(self, task: str, text: str) -> tuple[Target, ...]:
        """Whom a text is aimed at, for a flag that another model raised."""
        passage = self._screen(text).heaviest[task][1]
        return find_targets(text, passage, self._lookups[task], groups_first=task == "extremism")

    def _passes(self, task: str, weight: float) -> bool:
        # The second test matters under a very low threshold: no post is flagged unread.
        return weight >= self.settings.screens[task] or (
            self.settings.networks[task].probability(weight) >= self.settings.thresholds[task]
        )

    def _screen(self, text: str) -> _Screening:
        tokens = tokenize(text)
        screening = _Screening(text, is_english(tokens), {}, [])
        for passage in passages(tokens):
            found = terms(passage)
            weights = {task: lookup.weight(found) for task, lookup in self._lookups.items()}
            for task, weight in weights.items():
                if task not in screening.heaviest or weight > screening.heaviest[task][0]:
                    screening.heaviest[task] = (weight, passage)
            if found and any(map(self._passes, weights, weights.values())):
                screening.suspicious.append(passage)
        return screening

    def _decide(self, screening: _Screening) -> Detection:
        readings = [(passage, part) for passage in screening.suspicious for part in self.encoder.read(passage)]
        tasks = {
            task: self._read(task, screening, readings) if readings else self._screened(task, screening)
            for task in self._lookups
        }
        return Detection(tasks, self.version)

    def _screened(self, task: str, screening: _Screening) -> Assessment:
        weight, passage = screening.heaviest[task]
        return Assessment(
            self.settings.networks[task].probability(weight),
            flagged=False,
            status="screened" if screening.english else "not_assessed",
            evidence=tuple(edge_evidence(screening.text, passage, self._lookups[task])),
            reported=False if task == "threat" else None,
        )

    def _best(
        self, head: str, readings: list[tuple[Sequence[Token], Reading]]
    ) -> tuple[float, Sequence[Token], Reading]:
        column = self._heads.index(head)
        passage, reading = max(readings, key=lambda found: found[1].logits[column])
        return self.settings.encoder[head].probability(float(reading.logits[column])), passage, reading

    def _read(self, task: str, screening: _Screening, readings: list[tuple[Sequence[Token], Reading]]) -> Assessment:
        score, passage, reading = self._best(task, readings)
        flagged = score >= self.settings.thresholds[task]
        text, lookup = screening.text, self._lookups[task]
        evidence = edge_evidence(text, passage, lookup)
        extras: dict[str, Any] = {}
        if task == "threat" and "reported" in self._heads:
            extras["reported"] = (
                not flagged and self._best("reported", readings)[0] >= self.settings.thresholds["reported"]
            )
        if flagged:
            span = (passage[0][1], passage[-1][2])
            evidence += attention_evidence(text, passage, lookup, reading, self._heads.index(task))
            evidence.append(Evidence("span", (text[slice(*span)],), score, (span,)))
            extras["targets"] = find_targets(text, passage, lookup, groups_first=task == "extremism")
            if task == "extremism":
                extras |= {facet: self._facet(facet, reading) for facet in FACETS}
        assessed = flagged or screening.english
        return Assessment(score, flagged, "read" if assessed else "not_assessed", tuple(evidence), **extras)

    def _facet(self, facet: str, reading: Reading) -> str:
        odds = np.exp(reading.logits[columns_of(facet)])
        return FACETS[facet][odds.argmax()] if odds.max() >= self.settings.thresholds[facet] * odds.sum() else "unsure"
