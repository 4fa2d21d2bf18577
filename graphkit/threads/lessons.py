"""What the members of a rumour model learn from, and what they give back."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from graphkit.errors import InputError
from graphkit.graph.schema import PropertyGraph
from graphkit.models.contract import Run
from graphkit.threads.trees import Rows, Threads, threads_of

Floats = NDArray[np.float64]
Weights = dict[str, NDArray[Any]]

_FOLDS = 5
_FEWEST_FOLDS = 3  # One to measure on, one to calibrate on, and one to learn from.
_SMALL = 20  # Threads. A fold's class that has fewer is not weighted up any further.


@dataclass(frozen=True)
class Labelled:
    """Threads with a label each, in folds that keep an event together."""

    threads: Threads
    labels: Rows
    """1 for a rumour, or else 0."""
    folds: NDArray[np.str_]

    @cached_property
    def fold_names(self) -> list[str]:
        return sorted(set(self.folds.tolist()))

    @cached_property
    def shares(self) -> Floats:
        """Weights with a mean of 1 that make folds and classes count alike, so that an event's topic tells nothing."""
        cells = np.unique(self.folds, return_inverse=True)[1] * 2 + self.labels
        weights = 1 / np.maximum(np.bincount(cells)[cells], _SMALL)
        found: Floats = weights / np.bincount(self.labels, weights)[self.labels] * len(weights) / 2
        return found

    def take(self, rows: Rows) -> Self:
        return type(self)(self.threads.take(rows), self.labels[rows], self.folds[rows])


def labelled(
    graph: PropertyGraph,
    vectors: NDArray[Any],
    labels: Mapping[str, bool | int],
    events: Mapping[str, Hashable] | None = None,
) -> Labelled:
    """The threads that start at the posts in `labels`. Both mappings are keyed by a post's `id`.

    Up to five events are a fold each, and more are dealt into five. With no events the threads are dealt singly.
    """
    if unknown := sorted(labels.keys() - set(graph.nodes["Post"]["id"]), key=str):
        raise InputError(f"The graph has no post {unknown[0]!r}. Key the labels by `id`, which is not `source_id`.")
    if odd := [label for label in labels.values() if label not in (0, 1)]:
        raise InputError(f"A label is {odd[0]!r}. Give True or 1 for a rumour, and False or 0 for any other thread.")
    if events is not None and (unplaced := sorted(labels.keys() - events.keys())):
        raise InputError(f"The thread {unplaced[0]!r} has no event. Give one for each label, or none at all.")
    if min(rumours := sum(labels.values()), len(labels) - rumours) < _FOLDS:
        raise InputError(
            f"{rumours:.0f} of the {len(labels)} threads are rumours. Label {_FOLDS} or more of each kind."
        )
    threads = threads_of(graph, vectors, labels.keys())
    threads = threads.take(np.flatnonzero([root in labels for root in threads.roots.posts["id"]]))
    roots = threads.roots.posts["id"].to_list()
    truth = np.array([labels[root] for root in roots], np.int64)
    folds = np.array(roots if events is None else [str(events[root]) for root in roots])
    if len(set(folds)) > _FOLDS:
        dealt = np.zeros(len(roots), int)
        for number, (_, rows) in enumerate(StratifiedGroupKFold(_FOLDS).split(truth, truth, folds), 1):
            dealt[rows] = number
        folds = np.strings.add("fold ", dealt.astype(str))
    if min(len(set(folds[truth == label])) for label in (0, 1)) < _FEWEST_FOLDS:
        raise InputError(
            f"Rumours and other threads must each occur in {_FEWEST_FOLDS} or more events, as events are left out in "
            "turn. Label more events, or give none."
        )
    return Labelled(threads, truth, folds)


class Member(msgspec.Struct, frozen=True, tag=True):
    """One way of reading a thread. Its fields are its settings."""

    def fit(self, train: Labelled, run: Run) -> Weights:
        raise NotImplementedError

    def logits(self, weights: Weights, threads: Threads, run: Run) -> Floats:
        """Each thread's log odds of being a rumour, where the classes are even. NaN where it has nothing to go by."""
        raise NotImplementedError


def same_width(threads: Threads, width: int) -> None:
    if (found := threads.vectors.shape[1]) != width:
        raise InputError(f"The vectors are {found} wide, and the model takes {width}. Give those of `post_vectors`.")


def part_of(weights: Weights, prefix: str) -> Weights:
    """What `under` put there."""
    return {name.removeprefix(f"{prefix}."): part for name, part in weights.items() if name.startswith(f"{prefix}.")}


def under(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": part for name, part in weights.items()}
