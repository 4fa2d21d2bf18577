"""A vector for each post, from a general sentence model that has seen none of graphkit's labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphkit.models.contract import Run
from graphkit.models.sentence_model import SentenceModel
from graphkit.text.tokens import MENTION, tokenize

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_AT_ONCE = 4096  # Enough for batches of like length.


def plain_words(text: str) -> str:
    """The cleaned text without handles and links, so that posts are alike by what they say, not to whom."""
    return " ".join(word.text for word, _, _ in tokenize(text) if word.text != MENTION)


def post_vectors(texts: Sequence[str], run: Run, model: str = SENTENCE_MODEL) -> NDArray[np.float16]:
    """Shape (texts, width), each row of length 1. Copies are read once."""
    read, places = SentenceModel(model, run.device), dict[str, int]()
    rows = [places.setdefault(plain_words(text), len(places)) for text in texts]
    distinct, parts = list(places) or [""], []
    for start in range(0, len(distinct), _AT_ONCE):
        found = read(distinct[start : start + _AT_ONCE])
        parts.append((found / np.linalg.norm(found, axis=1, keepdims=True)).astype(np.float16))
        run.progress("Embedding posts", start + len(found), len(distinct))
    return np.concatenate(parts)[rows]
