"""The user's choices of split and metric."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

from graphkit.errors import InputError

Split = Literal["stratified", "by-author", "by-event", "by-time", "by-column"]
Metric = Literal["accuracy", "precision", "recall", "f1", "roc_auc", "average_precision", "mse"]

METRICS: tuple[Metric, ...] = get_args(Metric)
TITLES = dict(zip(METRICS, ("accuracy", "precision", "recall", "F1", "ROC-AUC", "AP", "MSE"), strict=True))
TEST_SHARE = 0.2
MARKS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "held-out", "holdout"), "test"),
}
"""What a column of the user's own marks may hold."""


@dataclass(frozen=True)
class Plan:
    """How to keep rows back from training."""

    split: Split = "stratified"
    column: str | None = None
    """Of the events or the marks."""
    folds: int | None = None
    test_share: float | None = None
    near_copies: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.split not in get_args(Split):
            raise InputError(f"There is no split {self.split!r}. Choose from: {', '.join(get_args(Split))}.")
        if not (isinstance(self.seed, int) and 0 <= self.seed < 2**31):
            raise InputError(f"The seed is {self.seed!r}. Give a whole number from 0 to {2**31 - 1}.")
        if self.folds is not None and not (isinstance(self.folds, int) and self.folds >= 2):
            raise InputError(f"--folds is {self.folds!r}. Give 2 or more, or leave it out for one test side.")
        if self.test_share is not None and not (isinstance(self.test_share, float) and 0 < self.test_share < 1):
            raise InputError(f"--test-share is {self.test_share!r}. Give a number between 0 and 1, such as 0.2.")
        if self.folds and self.test_share:
            raise InputError("--folds sets the test side's share itself. Give either it or --test-share.")
        if self.split == "by-column" and (self.folds or self.test_share):
            raise InputError("The column's marks already say which rows to test. Leave out --folds and --test-share.")

    @classmethod
    def of(
        cls,
        split: Split | None,
        event_column: str | None,
        split_column: str | None,
        near_copies: bool,
        seed: int,
        folds: int | None = None,
        test_share: float | None = None,
    ) -> Self:
        """Naming the column of a split asks for that split."""
        split = split or ("by-event" if event_column else "by-column" if split_column else "stratified")
        if (event_column and split != "by-event") or (split_column and split != "by-column"):
            raise InputError("--event-column is for --split by-event, and --split-column for by-column. Choose one.")
        column = {"by-event": event_column or "event", "by-column": split_column or "split"}.get(split)
        return cls(split, column, folds, test_share, near_copies, seed)
