"""The words of each text, cleaned as in section 2.4.5 of the MIWS paper, and their counts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from graphkit.errors import InputError
from graphkit.progress import Progress
from graphkit.text.tokens import tokenize

# The paper keeps nouns, verbs, adjectives and adverbs. The other word classes are closed, so a list stands in for a
# tagger. These are their members that the networks' stop words leave in.
_FUNCTION_WORDS = frozenset(
    """across all along although among another anything around behind beside beyond can could despite down either
    every everything if may might must neither no none nor not nothing off oh onto out per shall should since something
    though till toward towards unless up upon whether whose will within without would yes yet""".split()
)
_LETTER = re.compile(r"[^\W\d_]")


def content_words(text: str) -> list[str]:
    """Lemmas, without links, mentions, emoji, numbers, pronouns and stop words."""
    return [
        word.lemma
        for word, start, end in tokenize(text)
        if word.term not in (None, "PRONOUNS", "MENTIONS")
        and word.lemma not in _FUNCTION_WORDS
        # An emoji is read as its name.
        and _LETTER.search(text, start, end)
    ]


@dataclass(frozen=True)
class Words:
    """How often each text has each word."""

    counts: Any
    """A sparse array of shape (texts, words)."""
    names: NDArray[Any]

    def take(self, rows: NDArray[Any]) -> "Words":
        return Words(self.counts[rows], self.names)

    def tf_idf(self) -> Any:
        return csr_array(TfidfTransformer().fit_transform(self.counts))


def count_words(texts: Sequence[str], progress: Progress) -> Words:
    def read() -> Iterator[str]:
        for done, text in enumerate(texts):
            if done % 1000 == 0:
                progress("Cleaning", done, len(texts))
            yield text

    counter = CountVectorizer(analyzer=content_words)
    try:
        counts = counter.fit_transform(read())
    except ValueError:
        raise InputError("The posts and seeds hold only links, numbers and stop words. Check --text-column.") from None
    progress("Cleaning", len(texts), len(texts))
    return Words(csr_array(counts), counter.get_feature_names_out())


def sum_by_class(rows: Any, labels: NDArray[Any], classes: Sequence[Any]) -> NDArray[np.float64]:
    """The sum of each class's rows, sparse or dense, with shape (classes, columns)."""
    return np.array([rows[labels == name].sum(axis=0) for name in classes], np.float64)
