"""The hierarchical attention network of Yang and others (2016), which reads the text in CanarDeep."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from graphkit.detection.results import Evidence, Span
from graphkit.models.layers import Batch, Classifier, Settings, padded
from graphkit.models.neural import USUAL, Neural, Plan
from graphkit.models.windows import placed_words
from graphkit.models.word_vectors import ENCODER

_MOST = 5  # Words of evidence, as many as the default detector gives.


class _Level(nn.Module):  # type: ignore[misc]
    """A BiGRU and attention, which make one vector of each group of items."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, units, bidirectional=True)
        self.hidden = nn.Linear(2 * units, 2 * units)
        self.context = nn.Linear(2 * units, 1, bias=False)

    def forward(self, items: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """Items (n, width) in groups of `sizes`, to vectors (groups, 2 * units) and each item's attention (n,)."""
        places = torch.arange(len(items), device=items.device)
        # Only the places are padded, so one long group among many short ones costs no memory.
        order = pack_padded_sequence(padded(places, sizes)[0], sizes.cpu(), batch_first=True, enforce_sorted=False)
        states = self.gru(order._replace(data=items[order.data]))[0].data[order.data.argsort()]  # (n, 2 * units)
        scores, mask = padded(self.context(self.hidden(states).tanh())[:, 0], sizes, -math.inf)  # (groups, longest)
        attention = scores.softmax(1)[mask]
        weighted = states * attention[:, None]
        return nn.functional.embedding_bag(places, weighted, sizes.cumsum(0) - sizes, mode="sum"), attention


class Attended(NamedTuple):
    vectors: Tensor
    """Shape (posts, 2 * units)."""
    words: Tensor
    """Shape (words,); it sums to 1 in each sentence."""
    sentences: Tensor
    """Shape (sentences,); it sums to 1 in each post."""


class Hierarchy(nn.Module):  # type: ignore[misc]
    """Words to sentences to posts. It takes any vector of `width` for a word, be it an embedding or not."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.words = _Level(width, units)
        self.sentences = _Level(2 * units, units)

    def forward(self, words: Tensor, sentence_lengths: Tensor, sentence_counts: Tensor) -> Attended:
        """`words` has shape (words, width), laid out as in a `Batch`."""
        sentences, word_attention = self.words(words, sentence_lengths)
        vectors, sentence_attention = self.sentences(sentences, sentence_counts)
        return Attended(vectors, word_attention, sentence_attention)


class _Network(Classifier):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.settings, len(plan.vocabulary), 2 * plan.settings["units"], plan.classes)
        self.hierarchy = Hierarchy(plan.settings["embedding"], plan.settings["units"])

    def attend(self, batch: Batch) -> Attended:
        attended: Attended = self.hierarchy(self.embed(batch), batch.sentence_lengths, batch.sentence_counts)
        return attended

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        vectors = self.attend(batch).vectors
        return self.output(vectors), vectors


class Han(Neural):
    lemmas = True

    @classmethod
    def defaults(cls, name: str) -> Settings:
        """Yang's units. The encoder's vectors stand in for CanarDeep's ELMo."""
        return {**USUAL, "units": 50, "vectors": ENCODER, "length": 300}

    @staticmethod
    def build(plan: Plan) -> Classifier:
        return _Network(plan)

    def evidence(self, text: str) -> list[Evidence]:
        """The words and the sentence with the largest shares of the attention, in the window that gave the score."""
        window = self.highest([text])[0].window
        words = placed_words(text, self.lemmas)[window.start : window.start + len(window.ids)]
        if not words:
            return []
        batch = Batch.of([window], torch.device("cpu"))
        with torch.no_grad():
            attended = self.network.attend(batch)
        shares = attended.words * attended.sentences.repeat_interleave(batch.sentence_lengths)
        by_word: defaultdict[Span, float] = defaultdict(float)
        by_sentence: defaultdict[Span, float] = defaultdict(float)
        # The words of a hashtag or of an emoji's name share a span.
        for word, share in zip(words, shares.tolist(), strict=True):
            by_word[word.span] += share
            by_sentence[word.sentence] += share
        return [*largest("attention", text, by_word, _MOST), *largest("span", text, by_sentence, 1)]


def largest(kind: Literal["attention", "span"], text: str, shares: dict[Span, float], most: int) -> list[Evidence]:
    """Those with at least a quarter of the first one's share."""
    ranked = sorted(shares.items(), key=lambda item: -item[1])[:most]
    return [
        Evidence(kind, (text[slice(*span)],), round(share, 4), (span,))
        for span, share in ranked
        if share >= ranked[0][1] / 4
    ]
