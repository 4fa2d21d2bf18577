"""A post as the neural models read it: numbered words in sentences, in windows of bounded length."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from graphkit.detection.results import Span
from graphkit.text.lexicon import STOP_WORDS
from graphkit.text.tokens import MENTION, Token, tokenize

UNKNOWN = 0
"""The number of any word outside the vocabulary. A post with no words is read as one of these."""

_LONGEST_SENTENCE = 50  # Tokens. Text with no full stops is split here: a recurrent layer pays for every step.
_SHORTEST_WINDOW = 8  # Words: about a clause.
_ENDS = (".", "!", "?")


class PlacedWord(NamedTuple):
    """A cleaned word, and where it and its sentence stand in the original."""

    text: str
    span: Span
    sentence: Span


class Window(NamedTuple):
    """A stretch of a post."""

    start: int
    """Its first word's place among the post's words."""
    ids: list[int]
    sentences: list[int]
    """How many of the words each sentence has."""


def sentences_of(text: str) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    for token in tokenize(text):
        if sentence:
            last, _, end = sentence[-1]
            if last.text in _ENDS or "\n" in text[end : token[1]] or len(sentence) == _LONGEST_SENTENCE:
                yield sentence
                sentence = []
        sentence.append(token)
    if sentence:
        yield sentence


def placed_words(text: str, lemmas: bool) -> list[PlacedWord]:
    """The words, or their lemmas, without stop words and punctuation."""
    return [
        PlacedWord(word.lemma if lemmas else word.text, (start, end), (sentence[0][1], sentence[-1][2]))
        for sentence in sentences_of(text)
        for word, start, end in sentence
        if word.text not in STOP_WORDS and (len(word.text) > 1 or word.text.isalnum() or word.text == MENTION)
    ]


@dataclass(frozen=True)
class Vocabulary:
    """All of a model's preprocessing."""

    words: tuple[str, ...]
    """Numbered from 1."""
    length: int
    """The most words in a window."""
    lemmas: bool

    @classmethod
    def fit(cls, texts: Iterable[str], *, size: int, least: int, length: int, lemmas: bool) -> Self:
        """The `size` commonest words of those seen `least` times.

        `length` shrinks to what holds 99% of the texts, since a network misjudges more words than it ever met at once.
        """
        counts: Counter[str] = Counter()
        lengths = []
        for text in texts:
            words = placed_words(text, lemmas)
            counts.update(word.text for word in words)
            lengths.append(len(words))
        usual = max(math.ceil(np.quantile(lengths, 0.99)), _SHORTEST_WINDOW)
        return cls(
            tuple(word for word, count in counts.most_common(size) if count >= least), min(length, usual), lemmas
        )

    def __len__(self) -> int:
        return len(self.words) + 1

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

    def windows(self, text: str) -> Iterator[Window]:
        """One window, or for a longer text several that overlap by half and leave no word out."""
        words = placed_words(text, self.lemmas)
        if not words:
            yield Window(0, [UNKNOWN], [1])
            return
        stride = (self.length + 1) // 2
        for start in range(0, max(len(words) - self.length, 0) + stride, stride):
            part = words[start : start + self.length]
            sentences = [len(list(group)) for _, group in groupby(word.sentence for word in part)]
            yield Window(start, [self.ids.get(word.text, UNKNOWN) for word in part], sentences)
