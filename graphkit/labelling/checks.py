"""The three checks of section 2.7 of the MIWS paper."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import chi2, wilcoxon
from sklearn.metrics.pairwise import cosine_similarity

from graphkit.labelling.words import Words, sum_by_class

_TERMS = 10  # As in the paper's Table 8.
_PAIRS = {
    "first": pl.String,
    "second": pl.String,
    "cosine": pl.Float64,
    "cosine_shuffled": pl.Float64,
    "words": pl.Int64,
    "wilcoxon_w": pl.Float64,
    "wilcoxon_p": pl.Float64,
    "wilcoxon_p_shuffled": pl.Float64,
}
_TERM = {"label": pl.String, "term": pl.String, "chi_square": pl.Float64, "p": pl.Float64}


def _signed_rank(differences: NDArray[np.float64]) -> tuple[int, float, float]:
    """The number of words whose counts differ, W and p."""
    differences = differences[differences != 0]
    if not differences.size:
        return 0, 0.0, 1.0
    # For a few words with ties, scipy's default tries every permutation, which takes seconds.
    test = wilcoxon(differences, method="asymptotic")
    return differences.size, float(test.statistic), float(test.pvalue)


def compare_classes(words: Words, labels: NDArray[Any], classes: Sequence[str], seed: int) -> pl.DataFrame:
    """For each pair of classes, the cosine of their TF-IDF weights and Wilcoxon's test on their word counts.

    Each is repeated with the labels shuffled, because classes of unequal size pass Wilcoxon's test whatever they hold.
    """
    weights, both = words.tf_idf(), (labels, np.random.default_rng(seed).permutation(labels))
    cosines, chance_cosines = (cosine_similarity(sum_by_class(weights, given, classes)) for given in both)
    counts, chance_counts = (sum_by_class(words.counts, given, classes) for given in both)
    rows = [
        (
            classes[a],
            classes[b],
            cosines[a, b],
            chance_cosines[a, b],
            *_signed_rank(counts[a] - counts[b]),
            _signed_rank(chance_counts[a] - chance_counts[b])[2],
        )
        for a, b in combinations(range(len(classes)), 2)
    ]
    return pl.DataFrame(rows, _PAIRS, orient="row")


def telling_terms(words: Words, labels: NDArray[Any], classes: Sequence[str]) -> pl.DataFrame:
    """Each class's words by chi-square on a two-by-two table of texts: the paper's equation 3.

    scikit-learn's `chi2` leaves out the two cells in which the word is absent.
    """
    present = sum_by_class(words.counts > 0, labels, classes)
    texts, with_word = len(labels), present.sum(axis=0)
    rows = []
    for name, in_class in zip(classes, present, strict=True):
        size = np.count_nonzero(labels == name)
        excess = texts * in_class - size * with_word
        # A word that a class avoids scores as high, but does not describe it.
        favoured = np.flatnonzero(excess > 0)
        spread = with_word[favoured] * (texts - with_word[favoured]) * size * (texts - size)
        scores = texts * excess[favoured] ** 2 / spread
        best = np.argsort(-scores, kind="stable")[:_TERMS]
        rows += [(name, words.names[favoured[at]], scores[at], chi2.sf(scores[at], 1)) for at in best]
    return pl.DataFrame(rows, _TERM, orient="row")
