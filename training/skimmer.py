"""Teach the skimmer the encoder's scores: `python -m training.skimmer [FOLDER]`, after `training.calibrate`."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from graphkit.cli.terminal import progress_bars
from graphkit.models.contract import Run
from graphkit.models.descent import descend

WIDTH, FILTERS = 64, 128
EPOCHS, BATCH, RATE = 4, 128, 3e-3


def _threes(states: Tensor) -> Tensor:
    """Each piece beside its neighbours. ONNX's own convolution rounds differently in batches of different sizes."""
    padded = functional.pad(states, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], states, padded[:, 2:]], 2)


class Convolutions(nn.Module):  # type: ignore[misc]
    """Two layers over windows of three word pieces. The second also sees the most that the first found anywhere."""

    def __init__(self, vectors: Tensor, heads: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding.from_pretrained(vectors, freeze=False)
        self.first, self.narrow = nn.Linear(3 * WIDTH, FILTERS), nn.Linear(FILTERS, WIDTH)
        self.whole, self.second = nn.Linear(FILTERS, FILTERS), nn.Linear(3 * WIDTH, FILTERS)
        self.out = nn.Sequential(nn.Linear(2 * FILTERS, FILTERS), nn.ReLU(), nn.Linear(FILTERS, heads))
        self.dropout = nn.Dropout(0.15)

    def forward(self, pieces: Tensor) -> Tensor:
        """(batch, pieces) ids, with no padding, to (batch, heads) logits."""
        vectors = self.pieces(pieces)
        first = self.first(_threes(self.dropout(vectors))).relu()
        found = first.max(1).values
        second = (self.second(_threes(vectors + self.narrow(first))) + self.whole(found)[:, None]).relu()
        return self.out(torch.cat([found, second.max(1).values], 1))


def teach(vectors: Tensor, pieces: Sequence[Sequence[int]], scores: Tensor) -> Convolutions:
    """It starts from the main directions of the encoder's word vectors, so that it knows words it is not shown."""
    torch.manual_seed(0)
    main = torch.pca_lowrank(vectors, WIDTH, niter=6)[0]
    model, alike = Convolutions(main / main.std() / 2, scores.shape[1]), defaultdict(list)
    for row, post in enumerate(pieces):
        alike[len(post)].append(row)

    def batches(epoch: int) -> list[list[int]]:
        chance = random.Random(epoch)
        shuffled = [chance.sample(rows, len(rows)) for rows in alike.values()]
        cut = [rows[start : start + BATCH] for rows in shuffled for start in range(0, len(rows), BATCH)]
        return chance.sample(cut, len(cut))

    def losses(epoch: int) -> Iterator[Tensor]:
        for rows in batches(epoch):
            logits = model(torch.tensor([pieces[row] for row in rows]))
            yield functional.binary_cross_entropy_with_logits(logits, scores[rows], reduction="sum") / BATCH

    with progress_bars() as progress:
        descend(
            model,
            torch.optim.AdamW(model.parameters(), RATE, fused=True),
            losses,
            Run(device="cpu", progress=progress),
            step="Teaching the skimmer",
            epochs=EPOCHS,
            batches=len(batches(0)),
            anneal=True,
        )
    return model
