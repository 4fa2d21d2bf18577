"""Texts as rows of numbers for the classical models, fitted on training rows alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from graphkit.errors import InputError
from graphkit.models import cleaning
from graphkit.models.cleaning import LEVELS, Placed
from graphkit.models.contract import Examples, Run
from graphkit.models.detthr import Tagged, check_tools, placed_terms

KINDS = ("tfidf", "bag-of-words", "n-grams", "vectors", "thrnet")
DEFAULTS = {"features": "tfidf", "ngrams": 2, "cleaning": "clean", "padding": "", "vectors": "encoder"}

Matrix = Any
"""Shape (texts, features): SciPy's sparse rows, or a NumPy array for word vectors."""

_LONGEST = 5
_MOST_TERMS = 100_000
_MOST_VECTORS = 30_000  # 46 MB of the encoder's.
_FEW_ROWS = 1000  # In a smaller table, the terms seen once are too much of the vocabulary to drop.
_REMEMBERED = 4  # Batches: the training, validation and test texts, and one to spare.


class Recipe(NamedTuple):
    """The settings, with those that do not bear on the kind set aside, so that equal features have equal keys."""

    kind: str
    ngrams: int
    level: str
    padding: frozenset[str] | None
    """None asks for a proposal."""
    vectors: str

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        for key, choices in (("features", KINDS), ("cleaning", LEVELS), ("ngrams", range(1, _LONGEST + 1))):
            if settings[key] not in choices:
                raise InputError(
                    f"The setting {key} is {settings[key]!r}. Choose from: {', '.join(map(str, choices))}."
                )
        kind = settings["features"]
        level = "thrnet" if kind == "thrnet" else settings["cleaning"]
        padding: frozenset[str] | None = frozenset()
        if level == "no-padding":
            padding = cleaning.read_padding(Path(settings["padding"])) if settings["padding"] else None
        ngrams = 1 if kind in ("bag-of-words", "vectors") else settings["ngrams"]
        return cls(kind, ngrams, level, padding, settings["vectors"] if kind == "vectors" else "")

    def check(self, texts: Sequence[str]) -> None:
        if self.kind == "thrnet":
            check_tools()
        elif not any(cleaning.words(text, self.level, self.padding or ()) for text in texts):
            raise InputError(f"No text has a word left at cleaning={self.level}. Check the column that holds the text.")
        if self.kind == "vectors":
            from graphkit.models.word_vectors import vector_width

            vector_width(self.vectors)


def _grams(words: Sequence[str], longest: int) -> Iterator[str]:
    for length in range(1, longest + 1):
        yield from map(" ".join, zip(*(words[skip:] for skip in range(length)), strict=False))


@dataclass(frozen=True, eq=False)
class Features:
    kind: str
    ngrams: int
    level: str
    padding: frozenset[str]
    terms: Sequence[str] = field(repr=False)
    weights: NDArray[Any] = field(repr=False)
    """Each term's inverse document frequency, or its vector."""
    tagged: Tagged = field(default_factory=Tagged, repr=False)
    _recent: dict[tuple[str, ...], Matrix] = field(default_factory=dict, repr=False)

    @classmethod
    def shared(cls, recipe: Recipe, train: Examples, run: Run) -> Self:
        """The features of these rows, fitted once for all the models of a run."""
        key = (cls, recipe, tuple(train.texts), train.labels.tobytes())
        if key not in run.shared:
            run.shared[key] = cls._fit(recipe, train, run)
        found: Self = run.shared[key]
        return found

    @classmethod
    def _fit(cls, recipe: Recipe, train: Examples, run: Run) -> Self:
        empty = cls(
            recipe.kind, recipe.ngrams, recipe.level, recipe.padding or frozenset(), (), np.empty(0), Tagged.of(run)
        )
        if recipe.kind == "thrnet":
            empty.tagged.terms(train.texts, run.progress)
        posts, padding = empty._words(train.texts), empty.padding
        if recipe.padding is None:
            padding = frozenset(cleaning.propose_padding(posts, train.labels))
            posts = [[word for word in post if word not in padding] for post in posts]
        seen = Counter(gram for post in posts for gram in dict.fromkeys(_grams(post, recipe.ngrams)))
        weights: NDArray[Any]
        if recipe.kind == "vectors":
            from graphkit.models.word_vectors import word_vectors

            vectors = word_vectors(recipe.vectors, [word for word, _ in seen.most_common(_MOST_VECTORS)])
            terms = sorted(vectors)
            weights = np.array([vectors[word] for word in terms], np.float32)
            if terms:
                # What all words share would otherwise be most of every post's mean.
                weights -= np.average(weights, 0, [seen[word] for word in terms])
        else:
            least = 1 if len(posts) < _FEW_ROWS else 2
            terms = [term for term, count in seen.most_common(_MOST_TERMS) if count >= least]
            weights = 1 + np.log((1 + len(posts)) / (1 + np.array([seen[term] for term in terms])))
        if not terms:
            raise InputError(
                f"The training texts give no {recipe.kind} features. Try --set cleaning=raw, or more rows."
            )
        features = replace(empty, padding=padding, terms=terms, weights=weights)
        features._recent[tuple(train.texts)] = features._rows(posts)
        return features

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    @cached_property
    def _counter(self) -> CountVectorizer:
        return CountVectorizer(analyzer=iter, vocabulary=self._places, dtype=np.float64)

    def _words(self, texts: Sequence[str]) -> list[list[str]]:
        if self.kind == "thrnet":
            return self.tagged.terms(texts)
        return [cleaning.words(text, self.level, self.padding) for text in texts]

    def _rows(self, posts: Sequence[Sequence[str]]) -> Matrix:
        counts = self._counter.transform(_grams(post, self.ngrams) for post in posts)
        if self.kind == "vectors":
            return normalize((counts.astype(np.float32) @ self.weights).astype(np.float64))
        if self.kind in ("bag-of-words", "n-grams"):
            return counts
        counts.data = (1 + np.log(counts.data)) * self.weights[counts.indices]
        return normalize(counts)

    def matrix(self, texts: Sequence[str]) -> Matrix:
        """The texts' rows. The next model to ask gets the same object, so leave it unchanged."""
        key = tuple(texts)
        found = self._recent.pop(key) if key in self._recent else self._rows(self._words(key))
        self._recent[key] = found
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return found

    def parts(self, text: str) -> tuple[Matrix, dict[int, Sequence[Placed]]]:
        """One text's row, and for each of its columns the words that first filled it."""
        if self.kind == "thrnet":
            placed = next(placed_terms([text]))
        else:
            placed = cleaning.placed_words(text, self.level, self.padding)
        words = [word for word, _, _ in placed]
        found: dict[int, Sequence[Placed]] = {}
        for length in range(1, self.ngrams + 1):
            for at in range(len(words) - length + 1):
                if (column := self._places.get(" ".join(words[at : at + length]))) is not None:
                    found.setdefault(column, placed[at : at + length])
        return self._rows([words]), found

    def save(self, stem: Path) -> None:
        facts = {key: getattr(self, key) for key in ("kind", "ngrams", "level", "padding", "terms")}
        stem.with_suffix(".json").write_bytes(orjson.dumps(facts, default=sorted))
        np.save(stem.with_suffix(".npy"), self.weights, allow_pickle=False)

    @classmethod
    def load(cls, stem: Path) -> Self:
        saved = orjson.loads(stem.with_suffix(".json").read_bytes())
        weights = np.load(stem.with_suffix(".npy"), allow_pickle=False)
        if saved["kind"] == "thrnet":
            check_tools()
        return cls(saved["kind"], saved["ngrams"], saved["level"], frozenset(saved["padding"]), saved["terms"], weights)
