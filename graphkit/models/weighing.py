"""Learning a network's weights. Its sum is a logistic regression on which terms and edges a post holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from graphkit.models.calibration import soft_regression
from graphkit.networks.counting import pairs
from graphkit.networks.lookup import Lookup
from graphkit.networks.network import Network, Stats

SCREEN_RECALL = 0.99  # Of the encoder's flags, for each screen alone. The aim for all of them on unseen text is 0.97.

# These three were chosen on validation rows, for the fewest posts passed on at that recall.
_SOFTENING = 1.5  # Added to the encoder's logit, so that near misses teach too.
_PENALTY = 10.0
_TERM_SCALE = 3.0  # A term is seen far more often than a pair, and is held back less.

# These keep a network quick to load, and small beside the posts in a graph.
_MOST_EDGES = 12_000
_LEAST_TERM_WEIGHT = 0.1


def suspicion(logits: ArrayLike, labels: ArrayLike) -> NDArray[np.float64]:
    """How much each row should be passed on to the encoder."""
    return np.asarray(np.maximum(labels, special.expit(np.add(logits, _SOFTENING))), np.float64)


def screen_of(sums: ArrayLike, recall: float = SCREEN_RECALL) -> float:
    """The sum from which to pass a post on, given those of the posts that the encoder flags."""
    return round(float(np.quantile(np.asarray(sums), 1 - recall)), 2)


def _regress(present: sparse.csr_matrix, wanted: NDArray[np.float64]) -> NDArray[np.float64]:
    model = soft_regression(LogisticRegression(alpha=_PENALTY, max_iter=200), sparse.vstack([present, present]), wanted)
    return np.asarray(model.coef_[0])


def weigh_network(
    counted: Network, posts: Sequence[Sequence[str]], wanted: NDArray[np.float64], start: Network | None = None
) -> Network:
    """Weigh the counted terms and edges, keep those that matter most, and weigh those again.

    With a network to `start` from, they learn only what its sum misses, and are added to it.
    """
    start = start or Network(counted.name, {}, {})
    keys = [*counted.terms, *counted.edges]
    if not keys:
        return start
    present = CountVectorizer(analyzer=lambda post: {*post, *pairs(post)}, vocabulary=keys).transform(posts)
    is_term = np.arange(len(keys)) < len(counted.terms)
    scale = np.where(is_term, _TERM_SCALE, 1.0)
    present = (present @ sparse.diags(scale)).tocsr()
    known = sparse.csr_matrix(Lookup(start).find(posts).sums)
    size = np.abs(_regress(sparse.hstack([present, known]), wanted)[:-1] * scale)
    edges = {keys[i] for i in np.argsort(np.where(is_term, 0, -size), kind="stable")[:_MOST_EDGES]}
    ends = {term for pair in edges if isinstance(pair, tuple) for term in pair}
    kept = [
        i for i, key in enumerate(keys) if key in edges or key in ends or (is_term[i] and size[i] >= _LEAST_TERM_WEIGHT)
    ]
    *learned, trust = _regress(sparse.hstack([present[:, kept], known]), wanted)
    added = dict(zip((keys[i] for i in kept), learned * scale[kept], strict=True))

    def joined[Key: (str, tuple[str, str])](old: Mapping[Key, Stats], new: Mapping[Key, Stats]) -> dict[Key, Stats]:
        none = Stats(0, 0.0)
        return {
            key: Stats(
                old.get(key, none).count + new.get(key, none).count,
                round(float(max(trust, 0) * old.get(key, none).weight + added.get(key, 0)), 3),
            )
            for key in {**old, **{key: None for key in new if key in added}}
        }

    return replace(start, terms=joined(start.terms, counted.terms), edges=joined(start.edges, counted.edges))
