"""Several detectors as one."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from graphkit.detection.results import Detection, Detector
from graphkit.version import VERSION


class Combined:
    """Where two detectors have the same task or network, the later one's counts."""

    def __init__(self, detectors: Sequence[Detector]) -> None:
        self._detectors = detectors
        self.networks = {name: network for one in detectors for name, network in one.networks.items()}
        digest = hashlib.sha256(" ".join(one.version for one in detectors).encode())
        self.version = f"{VERSION}+{digest.hexdigest()[:12]}"

    def _joined(self, results: Iterable[Detection]) -> Detection:
        return Detection({task: found for result in results for task, found in result.tasks.items()}, self.version)

    def detect(self, text: str) -> Detection:
        return self._joined(one.detect(text) for one in self._detectors)

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        copies = zip(self._detectors, tee(texts, len(self._detectors)), strict=True)
        return map(self._joined, zip(*(one.detect_many(copy) for one, copy in copies), strict=True))
