"""Teach the skimmer the transfer set's logits: `python -m training.skimmer [FOLDER]`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import BINARY
from graphkit.detection.skimmer import SKIMMER
from graphkit.models.contract import Run
from graphkit.models.descent import descend, device_of
from graphkit.models.fine_tuning import PADDING
from graphkit.models.transformer import Transformer, export
from training.corpora import GRAPHS
from training.teachers import NARROW
from training.transfer import judged

WIDTH, FILTERS = 64, 128
EPOCHS, BATCH, RATE = 8, 256, 4e-3
# The loss sees logits raised and flattened by these, so that it tells near misses from plainly harmless posts.
_RAISED, _FLATTENED = 1.5, 1.7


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
        self.dropout = nn.Dropout(0.1)

    def forward(self, pieces: Tensor) -> Tensor:
        """(batch, pieces) ids, with no padding, to (batch, heads) logits."""
        vectors = self.pieces(pieces)
        first = self.first(_threes(self.dropout(vectors))).relu()
        found = first.max(1).values
        second = (self.second(_threes(vectors + self.narrow(first))) + self.whole(found)[:, None]).relu()
        return self.out(torch.cat([found, second.max(1).values], 1)) * _FLATTENED - _RAISED


def teach(vectors: Tensor, pieces: Tensor, wanted: Tensor) -> Convolutions:
    """It starts from the main directions of MiniLM's word vectors, so that it knows words it is not shown."""
    torch.manual_seed(0)
    main, device = torch.pca_lowrank(vectors, WIDTH, niter=6)[0], device_of(Run())
    model = Convolutions(main / main.std() / 2, wanted.shape[1])
    model.to(device)
    pieces, targets = pieces.to(device), ((wanted.to(device) + _RAISED) / _FLATTENED).sigmoid()
    lengths = (pieces != PADDING).sum(1)
    alike = {length: (lengths == length).nonzero()[:, 0] for length in lengths.unique().tolist()}

    def batches() -> list[tuple[int, Tensor]]:
        cut = [(size, part) for size, rows in alike.items() for part in rows[torch.randperm(len(rows))].split(BATCH)]
        return [cut[place] for place in torch.randperm(len(cut))]

    def losses(_: int) -> Iterator[Tensor]:
        for length, rows in batches():
            said = (model(pieces[rows, :length]).float() + _RAISED) / _FLATTENED
            yield functional.binary_cross_entropy_with_logits(said, targets[rows], reduction="sum") / BATCH

    with progress_bars() as progress:
        descend(
            model,
            torch.optim.AdamW(model.parameters(), RATE, fused=True),
            losses,
            Run(progress=progress),
            step="Teaching the skimmer",
            epochs=EPOCHS,
            batches=len(batches()),
            anneal=True,
        )
    return model


def main(folder: Path) -> None:
    pieces, logits = judged()
    vectors = Transformer.from_onnx(Encoder.load(NARROW).model).body.embeddings.word_embeddings.weight.detach()
    model = teach(vectors, pieces, torch.tensor(logits[:, : len(BINARY)]))
    (folder / SKIMMER).write_bytes(export(model, batched=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
