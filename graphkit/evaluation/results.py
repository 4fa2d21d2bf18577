"""What a comparison found."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from graphkit.errors import InputError, needs_extra
from graphkit.evaluation.copies import Rows
from graphkit.evaluation.labelled import Labelled
from graphkit.evaluation.labels import listed
from graphkit.evaluation.metrics import Predictions, Truth
from graphkit.evaluation.plan import METRICS, TITLES, Metric, Plan
from graphkit.evaluation.splits import Fold
from graphkit.export.files import check_destination, whole_file
from graphkit.version import VERSION

BASELINE = "majority class"
RESULTS, PAGE = "results.json", "report.html"


class Score(NamedTuple):
    """A figure and its 95% bootstrap interval."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Friedman:
    """Whether the models' ranks agree from fold to fold more than chance would have it."""

    mean_ranks: Mapping[str, float]
    statistic: float
    p: float
    folds: int

    @property
    def summary(self) -> str:
        return (
            f"Friedman test of {len(self.mean_ranks)} models over {self.folds} folds: "
            f"statistic {self.statistic:.2f}, p = {self.p:.2g}."
        )


@dataclass(frozen=True)
class Result:
    """One model's row."""

    model: str
    """Its name, followed by any swept settings."""
    settings: Mapping[str, Any]
    scores: Mapping[Metric, Score]
    by_fold: Sequence[Mapping[Metric, float | None]]
    worse_than_best: bool
    """False where these test rows cannot tell it from the best."""
    train_seconds: float
    predict_seconds: float
    confusion: Sequence[Sequence[int]]
    """A row for each true class, and a column for each predicted one."""
    predictions: Predictions = field(repr=False, compare=False)
    vectors: NDArray[np.float32] | None = field(repr=False, compare=False)
    """The model's own, for the evaluation's `mapped` rows."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "settings": dict(self.settings),
            **{metric: score.value for metric, score in self.scores.items()},
            "intervals": {metric: [score.low, score.high] for metric, score in self.scores.items()},
            "worse_than_best": self.worse_than_best,
            "train_seconds": self.train_seconds,
            "predict_seconds": self.predict_seconds,
            "confusion": self.confusion,
            "by_fold": self.by_fold,
        }


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Models compared on the same test rows."""

    task: str
    classes: tuple[str, ...]
    """Of two classes, the second is the one to find."""
    plan: Plan
    rank_by: Metric
    results: Sequence[Result] = field(repr=False)
    """Best first. The baseline is among them."""
    not_run: Mapping[str, str]
    """Why each of the other models was left out, or how it failed."""
    friedman: Friedman | None
    notes: Sequence[str]
    folds: Sequence[Fold] = field(repr=False)
    labelled: Labelled = field(repr=False)
    truth: Truth = field(repr=False)
    mapped: Rows = field(repr=False)

    @property
    def best(self) -> Result:
        """The first model, even where the baseline is ahead of it."""
        return next(result for result in self.results if result.model != BASELINE)

    @property
    def table(self) -> pl.DataFrame:
        """A row for each model, with each metric and the low and high ends of its interval."""
        rows = []
        for result in self.results:
            row: dict[str, Any] = {"model": result.model}
            for metric in METRICS:
                row.update(zip((metric, f"{metric}_low", f"{metric}_high"), result.scores[metric], strict=True))
            row |= {key: getattr(result, key) for key in ("worse_than_best", "train_seconds", "predict_seconds")}
            rows.append(row | ({"mean_rank": self.friedman.mean_ranks.get(result.model)} if self.friedman else {}))
        return pl.DataFrame(rows, infer_schema_length=None)

    @property
    def summary(self) -> str:
        """What was tested, in two sentences."""
        scored = f"for {self.classes[1]!r}" if len(self.classes) == 2 else f"averaged over {len(self.classes)} classes"
        folds = f" in {len(self.folds)} folds" if len(self.folds) > 1 else ""
        return (
            f"Tested on {len(self.truth.labels):,} of {len(self.labelled.ids):,} rows{folds}, {self.plan.split}, "
            f"seed {self.plan.seed}. Figures are {scored}, in order of {TITLES[self.rank_by]}."
        )

    def verdict(self, result: Result) -> str:
        """How a model stands against the first row."""
        return "best" if result is self.results[0] else "worse" if result.worse_than_best else "not told apart"

    def predictions(self, model: str) -> pl.DataFrame:
        """Each test row with its label, and the class that a model gave it and that class's chance."""
        results = {result.model: result.predictions for result in self.results}
        if model not in results:
            raise InputError(f"There is no result for {model!r}. Choose from: {listed(results)}.")
        found, rows = results[model], np.concatenate([fold.test for fold in self.folds])
        return pl.DataFrame(
            {
                "id": [self.labelled.ids[row] for row in rows],
                "text": [self.labelled.examples.texts[row].encode(errors="replace").decode() for row in rows],
                "fold": [fold.name for fold in self.folds for _ in fold.test],
                "label": np.take(self.classes, self.truth.labels),
                "predicted": np.take(self.classes, found.decided),
                "chance": found.chances[np.arange(len(rows)), found.decided],
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values. It holds no post."""
        counts = np.bincount(self.labelled.examples.labels).tolist()
        return {
            "graphkit_evaluation": VERSION,
            "task": self.task,
            "classes": dict(zip(self.classes, counts, strict=True)),
            "positive": self.classes[1] if len(self.classes) == 2 else None,
            "plan": asdict(self.plan),
            "folds": [
                {"name": fold.name, "dropped": fold.dropped}
                | {side: len(getattr(fold, side)) for side in ("train", "validation", "test")}
                for fold in self.folds
            ],
            "rank_by": self.rank_by,
            "best": self.best.model,
            "results": [result.to_dict() for result in self.results],
            "not_run": dict(self.not_run),
            "friedman": asdict(self.friedman) if self.friedman else None,
            "notes": list(self.notes),
        }

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write results.json and report.html. They replace only those of an earlier evaluation."""
        check_folder(Path(folder))
        with whole_file(Path(folder, RESULTS)) as file:
            file.write(orjson.dumps(self.to_dict(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        self.write_page(Path(folder, PAGE))

    def write_page(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one HTML file that needs no network."""
        with needs_extra("The report"):
            from graphkit.evaluation.page import render

        with whole_file(Path(path)) as file:
            file.write(render(self))


def check_folder(folder: Path) -> None:
    """Raise now, before long work, unless `Evaluation.write` can write there."""
    for name in (RESULTS, PAGE):
        check_destination(folder / name)
    with needs_extra("The report"):
        import graphkit.evaluation.page  # noqa: F401
