"""The default detector with trained models beside it."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

from graphkit.detection.cascade import Cascade
from graphkit.detection.results import Detection, Detector
from graphkit.version import VERSION


class Combined:
    """Where a model has one of the default's tasks or networks, the model's counts."""

    def __init__(self, default: Cascade, models: Sequence[Detector]) -> None:
        self._default, self._detectors = default, [default, *models]
        self.networks = {name: network for one in self._detectors for name, network in one.networks.items()}
        self.thresholds = {task: score for one in self._detectors for task, score in one.thresholds.items()}
        digest = hashlib.sha256(" ".join(one.version for one in self._detectors).encode())
        self.version = f"{VERSION}+{digest.hexdigest()[:12]}"

    def _joined(self, text: str, usual: Detection, *others: Detection) -> Detection:
        tasks = dict(usual.tasks)
        for task, found in (item for result in others for item in result.tasks.items()):
            unaimed = task in tasks and found.flagged and not found.targets
            tasks[task] = replace(found, targets=self._default.targets(task, text)) if unaimed else found
        return Detection(tasks, self.version)

    def detect(self, text: str) -> Detection:
        return self._joined(text, *(one.detect(text) for one in self._detectors))

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        failures: list[Exception] = []

        def until_one_fails() -> Iterator[str]:
            # Only the detector that reads furthest ahead would see the error, and the others would just end.
            try:
                yield from texts
            except Exception as error:
                failures.append(error)

        own, *copies = tee(until_one_fails(), len(self._detectors) + 1)
        yield from map(
            self._joined, own, *(one.detect_many(copy) for one, copy in zip(self._detectors, copies, strict=True))
        )
        if failures:
            raise failures[0]
