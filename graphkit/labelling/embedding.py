"""Labelling by the cosine between a post's vector and the mean of a class's seeds."""

import html
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from graphkit.labelling.results import Embed
from graphkit.labelling.words import sum_by_class
from graphkit.text.tokens import HANDLE, URL

_NOISE = re.compile(rf"\bRT {HANDLE}:?|{URL}|{HANDLE}|\[URL\]|\[USER\]|<user>")
_BLOCK = 1024  # Texts embedded at once: enough to sort into even batches, few enough to show progress.


def prose(text: str) -> str:
    """The text without links and mentions; nothing where no letter is left."""
    text = " ".join(_NOISE.sub(" ", html.unescape(text)).split())
    return text if any(map(str.isalpha, text)) else ""


def class_similarity(
    posts: Sequence[str],
    seeds: Sequence[str],
    seed_labels: NDArray[Any],
    classes: Sequence[str],
    *,
    embed: Embed,
    advance: Callable[[int, int], None],
) -> NDArray[np.float64]:
    """The cosines, with shape (posts, classes). They are 0 for a post with no prose."""
    centres = normalize(sum_by_class(normalize(embed([prose(text) for text in seeds])), seed_labels, classes))
    texts = [prose(text) for text in posts]
    distinct = [text for text in dict.fromkeys(texts) if text]
    cosines = {"": np.zeros(len(classes))}
    for start in range(0, len(distinct), _BLOCK):
        advance(start, len(distinct))
        block = distinct[start : start + _BLOCK]
        cosines.update(zip(block, normalize(embed(block)) @ centres.T, strict=True))
    advance(len(distinct), len(distinct))
    return np.array([cosines[text] for text in texts])
