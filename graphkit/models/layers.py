"""What the networks of the neural models share: their input, their two ends, and padding."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from graphkit.errors import InputError
from graphkit.models.windows import UNKNOWN, Vocabulary, Window
from graphkit.models.word_vectors import word_vectors

Settings = Mapping[str, Any]

_SPREAD = 0.1  # Of the starting embeddings, random or given, so that one rate suits both.


class Batch(NamedTuple):
    """Windows laid end to end, with no padding."""

    ids: Tensor
    """Shape (words,)."""
    lengths: Tensor
    """Shape (windows,): the words in each."""
    sentence_lengths: Tensor
    """Shape (sentences,): the words in each."""
    sentence_counts: Tensor
    """Shape (windows,): the sentences in each."""

    @classmethod
    def of(cls, windows: Sequence[Window], device: torch.device) -> Self:
        columns = (
            [number for window in windows for number in window.ids],
            [len(window.ids) for window in windows],
            [length for window in windows for length in window.sentences],
            [len(window.sentences) for window in windows],
        )
        return cls(*(torch.tensor(column, device=device) for column in columns))


def padded(items: Tensor, sizes: Tensor, fill: float = 0) -> tuple[Tensor, Tensor]:
    """Items (sum of sizes, ...) as (groups, longest, ...), and the mask (groups, longest) of the real ones."""
    mask = torch.arange(int(sizes.max()), device=sizes.device) < sizes[:, None]
    groups = items.new_full((*mask.shape, *items.shape[1:]), fill)
    groups[mask] = items
    return groups, mask


def convolved(convolution: nn.Conv1d, states: Tensor, mask: Tensor) -> Tensor:
    """States (windows, longest, width) to rectified maps (windows, filters, longest). Padding is 0 in and out."""
    kernel, real = convolution.kernel_size[0], mask[:, None]
    edged = nn.functional.pad(states.transpose(1, 2) * real, ((kernel - 1) // 2, kernel // 2))
    maps = convolution(edged)
    # The second term is 0, but lets a little gradient through. Of two filters, both can fall silent for good.
    return (maps.relu() + 0.1 * (maps - maps.detach())) * real


def recurrent(kind: type[nn.RNNBase], width: int, units: int) -> nn.RNNBase:
    """One layer that starts by keeping most of its state, as Keras's LSTM does."""
    layer = kind(width, units, batch_first=True)
    # The second gate is the LSTM's forget gate and the GRU's update gate.
    nn.init.ones_(layer.bias_hh_l0[units : 2 * units])
    return layer


class Classifier(nn.Module):  # type: ignore[misc]
    """An embedding with dropout at one end, and at the other a linear layer over `width` features."""

    def __init__(self, settings: Settings, words: int, width: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings["embedding"])
        nn.init.normal_(self.embedding.weight, std=_SPREAD)
        nn.init.zeros_(self.embedding.weight[UNKNOWN])
        self.dropout = nn.Dropout(settings["dropout"])
        self.output = nn.Linear(width, classes)

    def start_from(self, source: str, vocabulary: Vocabulary) -> None:
        """Take the embeddings of the words that `source` has. The others stay random."""
        found = word_vectors(source, vocabulary.words)
        if not found:
            raise InputError(f"{source} has none of the posts' words. Give vectors of the posts' language.")
        rows = torch.from_numpy(np.stack(list(found.values())))
        spread = rows.square().mean().sqrt().clamp(min=1e-9)
        self.embedding.weight.data[[vocabulary.ids[word] for word in found]] = rows * _SPREAD / spread

    def embed(self, batch: Batch) -> Tensor:
        """Shape (words, embedding)."""
        return self.dropout(self.embedding(batch.ids))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits (windows, classes), and a vector of each window (windows, any width)."""
        raise NotImplementedError
