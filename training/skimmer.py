"""Teach the skimmer the encoder's logits: `python -m training.skimmer [FOLDER]`."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import torch
from torch import Tensor, nn
from torch.nn import functional

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import BINARY
from graphkit.detection.skimmer import SKIMMER
from graphkit.models.contract import Run
from graphkit.models.descent import descend
from graphkit.models.transformer import Transformer, export
from graphkit.text.tokens import PASSAGE, tokenize
from training.corpora import GRAPHS
from training.examples import broad_sample
from training.verdicts import with_logits

WIDTH, FILTERS = 64, 128
EPOCHS, BATCH, RATE = 6, 128, 3e-3
# The loss sees logits raised and flattened by these, so that it tells near misses from plainly harmless posts.
_RAISED, _FLATTENED = 1.5, 1.7
_SENTENCE_COPIES = 3  # The contrast sentences hold the threats with no violent word, which real posts rarely teach.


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
        return self.out(torch.cat([found, second.max(1).values], 1)) * _FLATTENED - _RAISED


def teach(vectors: Tensor, pieces: Sequence[Sequence[int]], wanted: Tensor) -> Convolutions:
    """It starts from the main directions of the encoder's word vectors, so that it knows words it is not shown."""
    torch.manual_seed(0)
    main = torch.pca_lowrank(vectors, WIDTH, niter=6)[0]
    model, alike = Convolutions(main / main.std() / 2, wanted.shape[1]), defaultdict(list)
    for row, post in enumerate(pieces):
        alike[len(post)].append(row)

    def batches(epoch: int) -> list[list[int]]:
        chance = random.Random(epoch)
        shuffled = [chance.sample(rows, len(rows)) for rows in alike.values()]
        cut = [rows[start : start + BATCH] for rows in shuffled for start in range(0, len(rows), BATCH)]
        return chance.sample(cut, len(cut))

    def losses(epoch: int) -> Iterator[Tensor]:
        for rows in batches(epoch):
            both = model(torch.tensor([pieces[row] for row in rows])), wanted[rows]
            said, target = ((logits + _RAISED) / _FLATTENED for logits in both)
            yield functional.binary_cross_entropy_with_logits(said, target.sigmoid(), reduction="sum") / BATCH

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


def main(folder: Path) -> None:
    encoder, rows = Encoder.load(folder), with_logits(broad_sample("train"), folder)
    rows = pl.concat([rows, *[rows.filter(set="sentences")] * (_SENTENCE_COPIES - 1)])
    model = teach(
        Transformer.from_onnx(encoder.model).body.embeddings.word_embeddings.weight.detach(),
        [encoder.pieces(tokenize(text)[:PASSAGE]) for text in rows["text"]],
        torch.tensor(rows.select(f"{head}_logit" for head in BINARY).to_numpy()),
    )
    (folder / SKIMMER).write_bytes(export(model, batched=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
