"""The numbers and pictures of the report."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import TSNE
from sklearn.metrics import precision_recall_curve, roc_curve
from sklearn.preprocessing import normalize
from wordcloud import WordCloud

from graphkit.evaluation.metrics import Floats, Predictions, Truth
from graphkit.text.tokens import tokenize

GRID = np.linspace(0, 1, 201)

_CLOUD_WORDS = 60
_LONGEST_WORD = 24
_TEXTS_A_CLASS = 5000  # A class's commonest words have settled by then.
_DIMENSIONS = 50  # What scikit-learn advises reducing to before t-SNE.


class Curves(NamedTuple):
    """At each point of `GRID`: recall by false-alarm rate, and precision by recall."""

    roc: Floats
    precision: Floats


def curves(truth: Truth, found: Predictions) -> Curves | None:
    """Averaged over classes and then over folds, as the areas under them are."""
    folds = []
    for fold in truth.folds:
        classes = []
        for label in truth.scored:
            wanted, chances = truth.labels[fold] == label, found.chances[fold, label]
            if wanted.any() and not wanted.all():
                alarms, hits, _ = roc_curve(wanted, chances)
                precision, recall = (values[-2::-1] for values in precision_recall_curve(wanted, chances)[:2])
                classes.append([np.interp(GRID, alarms, hits), precision[np.searchsorted(recall, GRID.clip(1e-9))]])
        if classes:
            folds.append(np.mean(classes, 0))
    return Curves(*np.mean(folds, 0)) if folds else None


def _words(text: str) -> list[str]:
    return [word.text for word, _, _ in tokenize(text) if word.term and word.text.isalpha()]


def telling_words(classes: Sequence[Sequence[str]]) -> list[dict[str, float]]:
    """For each class's texts, the words that are both common in them and rarer in the others, heaviest first."""
    shares = []
    for texts in classes:
        wordings = {frozenset(_words(text)) for text in texts[:: len(texts) // _TEXTS_A_CLASS + 1]}
        counts = Counter(word for words in wordings for word in words if len(word) <= _LONGEST_WORD)
        shares.append({word: count / len(wordings) for word, count in counts.items()})
    found = []
    for own in shares:
        weights = {
            word: share * float(np.log(share * len(shares) / sum(other.get(word, 0) for other in shares)))
            for word, share in own.items()
        }
        heaviest = sorted(weights, key=lambda word: (-weights[word], word))[:_CLOUD_WORDS]
        found.append({word: weights[word] for word in heaviest if weights[word] > 1e-9})
    return found


def cloud(weights: dict[str, float], colour: str) -> bytes:
    """A PNG."""
    picture = WordCloud(
        # The library's own font lacks more scripts than this one.
        str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")),
        width=660,
        height=380,
        margin=6,
        min_font_size=14,
        max_font_size=84,
        prefer_horizontal=1,
        background_color="white",
        color_func=lambda *_, **__: colour,
        random_state=0,
    ).generate_from_frequencies(weights)
    file = io.BytesIO()
    picture.to_image().quantize(16).save(file, "PNG")
    return file.getvalue()


def tfidf_vectors(texts: Sequence[str]) -> Any:
    """For a map of texts to which no model gave vectors."""
    return TfidfVectorizer(analyzer=lambda text: _words(text) or [""], sublinear_tf=True).fit_transform(texts)


def flattened(vectors: Any, seed: int) -> Floats | None:
    """Points in the unit square, by t-SNE. None where the vectors are too few or too alike to draw."""
    if min(vectors.shape) < 3:
        return None
    with np.errstate(invalid="ignore"):
        reduced = TruncatedSVD(min(_DIMENSIONS, min(vectors.shape) - 1), random_state=seed).fit_transform(vectors)
    reduced = normalize(reduced)
    if np.ptp(reduced, 0).max() < 1e-6:
        return None
    points = TSNE(perplexity=min(30, (len(reduced) - 1) / 3), max_iter=500, random_state=seed).fit_transform(reduced)
    return np.asarray((points - points.min(0)) / np.maximum(np.ptp(points, 0), 1e-9))
