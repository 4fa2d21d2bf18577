"""Dividing labelled rows into training, validation and test sides, with no copy on two sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphkit.errors import InputError
from graphkit.evaluation.copies import Rows, find_copies
from graphkit.evaluation.labelled import Labelled
from graphkit.evaluation.labels import Note, counted
from graphkit.evaluation.plan import TEST_SHARE, Plan, Split

_VALIDATION_SHARE = 0.15
_FEW_EVENTS = 10  # PHEME has five, or nine. Up to here, each event is held out in turn.
_FEW_TEST_ROWS = 10  # Under this, one row moves a class's recall by over ten points.
_SIDES = 3


@dataclass(frozen=True)
class Fold:
    """Places in the labelled rows."""

    name: str
    train: Rows
    validation: Rows
    test: Rows
    dropped: int
    """Training rows left out as copies of validation or test rows."""


def _deal(counts: NDArray[np.float64], shares: Sequence[float], random: np.random.Generator) -> Rows:
    """A part for each unit, so that each part gets its share of each class. `counts` is (units, classes)."""
    # One prolific author would otherwise fill the training side, and leave everyone else to the test.
    counts = np.minimum(counts, np.maximum((counts.sum(0) - counts.max(0)) / 4, 1))
    totals = np.maximum(counts.sum(0), 1e-9)
    rarest = np.where(counts > 0, totals, np.inf).argmin(1)
    order = random.permutation(len(counts))
    # The rare classes and the large units go first, while there are others left to even them out.
    order = order[np.lexsort(((counts / totals).max(1)[order] < 0.05, totals[rarest[order]]))]
    dealt, weights = np.zeros(len(counts), np.int64), np.array(shares)
    held, left = np.zeros((len(shares), len(totals))), (counts > 0).sum(0)
    for unit in order:
        has = held[:, rarest[unit]]
        fill = (has + counts[unit, rarest[unit]] / 2) / weights
        if left[rarest[unit]] <= np.count_nonzero(has == 0):
            fill[has > 0] = np.inf
        dealt[unit] = part = fill.argmin()
        held[part] += counts[unit]
        left -= counts[unit] > 0
    return dealt


class Splitter:
    """Splits one table by one plan."""

    def __init__(self, labelled: Labelled, plan: Plan, note: Note) -> None:
        self._plan, self._note = plan, note
        self._classes, self._labels = labelled.examples.classes, labelled.examples.labels
        self._names = sorted(set(labelled.keys))
        places = {name: place for place, name in enumerate(self._names)}
        self._keys = np.array([places[key] for key in labelled.keys])
        copies = find_copies(labelled.examples.texts)
        self.copies = copies if plan.near_copies else copies.exact()
        self._random = np.random.default_rng(plan.seed)

    @property
    def units(self) -> Rows:
        """For each row, the group of rows that it is not independent of."""
        return self._keys if self._plan.split == "by-author" else self.copies.groups

    def folds(self) -> list[Fold]:
        """The sides of each round of an evaluation."""
        self._check_sizes(max(_SIDES, self._plan.folds or 0))
        folds = [self._fold(name, rest, test) for name, rest, test in self._tests()]
        tested = np.concatenate([fold.test for fold in folds])
        counts = self._counts(tested)
        if np.count_nonzero(counts) < 2:
            raise InputError(
                f"Every test row of this {self._plan.split} split is {self._classes[counts.argmax()]!r}, so no model "
                "can be scored. Choose another --split, or test more rows."
            )
        for name, count in zip(self._classes, counts, strict=True):
            if count < _FEW_TEST_ROWS:
                self._note(f"The test rows hold {count} of {name!r}, too few to judge by. Label more, or use --folds.")
        if (most := np.bincount(self.copies.groups[tested]).max()) > max(_FEW_TEST_ROWS, len(tested) / 4):
            self._note(f"{most:,} of the {len(tested):,} test rows are copies of one text, which rules the figures.")
        self._note_dropped(folds)
        return folds

    def whole(self) -> Fold:
        """The sides for training a model to keep. Only rows that the user marked as test rows stay out."""
        # No figure comes of it, so this need not be refused.
        if any(not np.ptp(self.copies.groups[self._labels == label]) for label in range(len(self._classes))):
            self.copies = self.copies.exact()
            self._check_sizes(_SIDES - 1)
            self._note("A class is all near-copies of one text, so the model will know little else, and be too sure.")
        rows = np.arange(len(self._labels))
        test = self._marked(rows, "test") if self._plan.split == "by-column" else rows[:0]
        if len(test):
            self._note(f"Left out {counted(len(test))} marked for testing.")
        fold = self._fold("all", np.setdiff1d(rows, test), test)
        self._note_dropped([fold])
        return fold

    def _note_dropped(self, folds: list[Fold]) -> None:
        if dropped := sum(fold.dropped for fold in folds):
            over = f", over {len(folds)} folds" if len(folds) > 1 else ""
            self._note(
                f"Left out {counted(dropped, 'training row')} with a copy among the test or validation rows{over}."
            )

    def _counts(self, rows: Rows) -> Rows:
        return np.bincount(self._labels[rows], minlength=len(self._classes))

    def _marked(self, rows: Rows, mark: str) -> Rows:
        return rows[np.isin(self._keys[rows], [place for place, name in enumerate(self._names) if name == mark])]

    def _check_sizes(self, least: int) -> None:
        for label, name in enumerate(self._classes):
            rows = self._labels == label
            if (different := len(np.unique(self.copies.groups[rows]))) >= least:
                continue
            remedies = ["Label more of it", "merge it with another class"]
            if different >= _SIDES:
                remedies.append("lower --folds")
            if len(np.unique(self.copies.wordings[rows])) >= least:
                remedies.append("give --split-near-copies if they are meant to be this alike")
            copies = f", which are copies or near-copies of {different}" if rows.sum() > different else ""
            raise InputError(
                f"The class {name!r} is too small to split: it needs {least} different texts, and has "
                f"{rows.sum():,}{copies}. {', or '.join(remedies)}."
            )

    def _tests(self) -> Iterator[tuple[str, Rows, Rows]]:
        """Each fold's name, training side and test side."""
        plan, rows = self._plan, np.arange(len(self._labels))
        what = plan.split.removeprefix("by-")
        if plan.split == "by-column":
            if not len(test := self._marked(rows, "test")):
                raise InputError(f"No labelled row is marked 'test' in {plan.column!r}. Mark some, or split otherwise.")
            yield "test", np.setdiff1d(rows, test), test
            return
        if plan.split != "stratified" and len(self._names) < (needed := plan.folds or 2):
            raise InputError(
                f"This split needs {needed} different {what}s, and the rows have {len(self._names)}. "
                f"Choose another --split{' or fewer --folds' if plan.folds else ''}."
            )
        if plan.split == "by-event" and not (plan.folds or plan.test_share) and len(self._names) <= _FEW_EVENTS:
            for place, name in enumerate(self._names):
                yield str(name), rows[self._keys != place], rows[self._keys == place]
            return
        share, in_order = plan.test_share or TEST_SHARE, plan.split == "by-time"
        # The earliest stretch of time has no past to learn from, so it is never tested.
        first = int(in_order or not plan.folds)
        shares = [1 / (plan.folds + first)] * (plan.folds + first) if plan.folds else [1 - share, share]
        parts = self._parts(rows, plan.split, shares)
        for part in range(first, len(shares)):
            if not (parts == part).any():
                raise InputError(
                    f"This {plan.split} split leaves a test side empty. Choose another --split, a larger "
                    "--test-share or fewer --folds."
                )
            name = f"fold {part + 1 - first}" if plan.folds else "test"
            yield name, rows[parts < part if in_order else parts != part], rows[parts == part]

    def _parts(self, rows: Rows, split: Split, shares: Sequence[float]) -> Rows:
        """The part that each row falls in."""
        groups = self.copies.groups[rows]
        if split == "by-time":
            times = self._keys[rows]
            # Posts of one moment stay together, in the part where the middle one falls.
            middles = sum(np.searchsorted(np.sort(times), times, side) for side in ("left", "right")) / 2
            return np.searchsorted(np.cumsum(shares)[:-1] * len(rows), middles)
        units = np.unique(groups if split == "stratified" else self._keys[rows], return_inverse=True)[1]
        counts = np.zeros((units.max() + 1, len(self._classes)))
        # A text counts once, however often it was copied.
        np.add.at(counts, (units, self._labels[rows]), 1 / np.bincount(groups)[groups])
        return _deal(counts, shares, self._random)[units]

    def _apart(self, rows: Rows, held: Rows) -> Rows:
        """The rows that are not copies of held ones."""
        rows = rows[~np.isin(self.copies.groups[rows], self.copies.groups[held])]
        linked = self.copies.linked(rows, held)
        spared = 2 * self._counts(rows[linked]) > self._counts(rows)
        if spared.any():
            self._note(
                "The texts shade into one another, as if made from templates. Each stays with its closest copies, but "
                "keeping all that are alike apart would leave too little to learn from, so the figures flatter."
            )
        return rows[~linked | spared[self._labels[rows]]]

    def _fold(self, name: str, rest: Rows, test: Rows) -> Fold:
        apart, split = self._apart(rest, test), self._plan.split
        if not (counts := self._counts(apart)).all():
            raise InputError(
                f"This {split} split leaves no row of {self._classes[counts.argmin()]!r} to learn from"
                f"{'' if name in ('test', 'all') else f' when testing {name!r}'}. "
                "Label more of it elsewhere, or choose another --split."
            )
        for rule in dict.fromkeys((split, "stratified")):
            if rule == "by-column":
                validation = self._marked(apart, "validation")
            else:
                validation = apart[self._parts(apart, rule, [1 - _VALIDATION_SHARE, _VALIDATION_SHARE]) == 1]
            train = self._apart(np.setdiff1d(apart, validation), validation)
            fair = self._counts(validation).all() and (rule == "by-column" or len(validation) < len(train))
            if self._counts(train).all() and len(validation) and (fair or rule == "stratified"):
                return Fold(name, train, validation, test, len(rest) - len(train) - len(validation))
            if rule != "stratified" and (rule != "by-column" or len(validation)):
                self._note(f"Validation rows taken {rule} would lack a class or be too many, so they are stratified.")
        raise InputError(
            f"Only {len(apart):,} rows are left to learn from, too few or too alike to keep some for validation. "
            "Label more posts, or test fewer."
        )
