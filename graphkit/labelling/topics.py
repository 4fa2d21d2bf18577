"""LDA topics matched to seeds: section 2.6.1 of "Multi-Ideology, Multiclass Online Extremism Dataset" (MIWS)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.preprocessing import normalize

from graphkit.errors import InputError
from graphkit.labelling.words import Words, sum_by_class

_DECAY = 0.999  # The first of the paper's two learning rates.
_BATCH, _PASSES = 128, 10  # scikit-learn's defaults, which the paper does not change.
# Ten updates would leave half of a small corpus's topics as their random start, and a hundred leave a tenth.
# At this decay, an update after the 1,600th has under a thousandth of the weight.
_FEWEST_UPDATES, _MOST_UPDATES = 100, 1600
_POSTS_A_TOPIC = 5  # A floor against nonsense, not a sign of enough: the paper has thousands.
_SHOWN = 10


@dataclass(frozen=True)
class Topics:
    """One ideology's topics."""

    of_post: NDArray[np.int64]
    """Each post's strongest topic, or -1 where it has no word of any."""
    similarity: NDArray[np.float64]
    """The cosines, with shape (topics, classes)."""
    words: list[list[str]]

    def post_similarity(self) -> NDArray[np.float64]:
        """Each post takes its topic's cosines."""
        return np.where(self.of_post[:, None] < 0, 0.0, self.similarity[self.of_post])


def _shared(counts: Any) -> NDArray[np.int64]:
    """The words of two or more posts. Any other can tie no posts together."""
    return np.flatnonzero((counts > 0).sum(axis=0) > 1)


def check_size(ideology: str, posts: Words, topics: int) -> None:
    usable = np.count_nonzero(posts.counts[:, _shared(posts.counts)].sum(axis=1))
    if usable < (needed := topics * _POSTS_A_TOPIC):
        raise InputError(
            f"The ideology {ideology!r} is too small for {topics} topics: they need {needed} posts that share a word "
            f"with another, and it has {usable}. Add posts, or give --method embedding."
        )


def _fit(weights: Any, topics: int, seed: int, advance: Callable[[int, int], None]) -> Any:
    posts = weights.shape[0]
    lda = LatentDirichletAllocation(topics, learning_decay=_DECAY, total_samples=posts, random_state=seed)
    updates = min(max(_PASSES * math.ceil(posts / _BATCH), _FEWEST_UPDATES), _MOST_UPDATES)
    random = np.random.default_rng(seed)
    for done in range(1, updates + 1):
        # Drawn at random: online learning takes each batch for a fair sample, and files come sorted.
        lda.partial_fit(weights[random.choice(posts, min(posts, _BATCH), replace=False)])
        advance(done, updates)
    return lda


def find_topics(
    words: Words,
    seed_labels: NDArray[Any],
    classes: Sequence[str],
    *,
    topics: int,
    seed: int,
    advance: Callable[[int, int], None],
) -> Topics:
    """The rows of `words` are an ideology's posts, and then a seed for each of `seed_labels`."""
    posts, weights = words.counts.shape[0] - len(seed_labels), words.tf_idf()
    shared = _shared(words.counts[:posts])
    corpus = weights[:posts][:, shared]
    usable = np.flatnonzero(corpus.sum(axis=1))
    lda = _fit(corpus[usable], topics, seed, advance)
    of_post = np.full(posts, -1)
    of_post[usable] = lda.transform(corpus[usable]).argmax(axis=1)

    # LDA gives every word some weight in every topic, which would make any topic a little like any seed.
    found = lda.components_ * (sum_by_class(corpus, of_post, range(topics)) > 0)
    # The paper fits LDA with one topic to a class's seeds. Less its prior, that topic is the sum of their weights.
    wanted = normalize(sum_by_class(weights[posts:], seed_labels, classes))
    heaviest = [[word for word in np.argsort(-topic, kind="stable")[:_SHOWN] if topic[word]] for topic in found]
    return Topics(
        of_post, normalize(found) @ wanted[:, shared].T, [words.names[shared[best]].tolist() for best in heaviest]
    )
