"""The sentiment-lexicon baselines. Both lexicons come inside their packages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from graphkit.errors import needs_extra
from graphkit.models.cleaning import words
from graphkit.models.contract import Examples, Model, Run
from graphkit.models.estimator import Estimator, Rows, check_classifier

_CLASSIFIER = "logistic-regression"


class Opinion(NamedTuple):
    polarity: float
    """From -1, wholly negative, to 1."""
    subjectivity: float
    """From 0, a statement of fact, to 1."""


def opinion(text: str) -> Opinion:
    """TextBlob's two measures of a text.

    >>> opinion("The neighbours are unhappy")
    Opinion(polarity=-0.6, subjectivity=0.9)
    """
    with needs_extra("Polarity"):
        from textblob import TextBlob

    return Opinion(*TextBlob(text).sentiment)


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def _measures(lexicon: str, texts: Sequence[str]) -> NDArray[np.float64]:
    """The thesis cleans a text for TextBlob. VADER reads capitals, marks and emoji, so it gets the text as written."""
    if lexicon == "textblob":
        return np.array([opinion(" ".join(words(text, "clean"))) for text in texts])
    return np.array([[_vader().polarity_scores(text)["compound"]] for text in texts])


@dataclass(frozen=True)
class Sentiment(Model):
    """A lexicon's measures, and a regression that learns which way they point: the papers disagree on that."""

    lexicon: str
    estimator: Estimator

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        _measures(name, [""])
        check_classifier(_CLASSIFIER, examples)

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        learned, judged = (Rows.of(part, lambda texts: _measures(name, texts)) for part in (train, validation))
        return cls(name, Estimator.fit(_CLASSIFIER, learned, judged, run))

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.estimator.predict(_measures(self.lexicon, texts))

    def save(self, folder: Path) -> None:
        (folder / "lexicon.json").write_bytes(orjson.dumps(self.lexicon))
        self.estimator.save(folder / "classifier")

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls(orjson.loads((folder / "lexicon.json").read_bytes()), Estimator.load(folder / "classifier"))
        # A missing package is reported now, and not at the first post.
        model.predict([""])
        return model
