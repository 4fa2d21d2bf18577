"""A tiny model that guesses the encoder's logits in a small part of its time, and so spares it most posts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from graphkit.detection.encoder import Session

SKIMMER = "skimmer.onnx"


class Skimmer(Session):
    def logits(self, passages: Sequence[Sequence[int]]) -> list[list[float]]:
        """For each passage's word pieces, one for each binary head. Only those of one length share a call."""
        alike, found = defaultdict[int, list[int]](list), dict[int, list[float]]()
        for row, pieces in enumerate(passages):
            alike[len(pieces)].append(row)
        for rows in alike.values():
            (logits,) = self.run(np.array([passages[row] for row in rows], np.int64))
            found.update(zip(rows, logits.tolist(), strict=True))
        return [found[row] for row in range(len(passages))]
