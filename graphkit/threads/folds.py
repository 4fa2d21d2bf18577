"""Leaving events out, to calibrate a model and to measure it."""

from collections.abc import Iterable, MutableMapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import f1_score, roc_auc_score

from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.threads.fusion import Fusion
from graphkit.threads.lessons import Floats, Labelled, Member
from graphkit.threads.recipes import Recipe, recipe_of


@dataclass(frozen=True)
class Folds:
    """Each member is trained once for each set of folds that is left out."""

    data: Labelled
    run: Run
    known: MutableMapping[str, Floats] = field(default_factory=dict)

    def unseen(self, member: Member, *left_out: str) -> Floats:
        """Logits for the threads of these folds, from a member that learned from the rest. The others get NaN."""
        key = repr((member, sorted(left_out), self.run.seed))
        if key not in self.known:
            out, found = np.isin(self.data.folds, left_out), np.full(len(self.data.labels), np.nan)
            weights = member.fit(self.data.take(np.flatnonzero(~out)), self.run)
            found[out] = member.logits(weights, self.data.threads.take(np.flatnonzero(out)), self.run)
            self.known[key] = found
        return self.known[key]

    def logits(self, recipe: Recipe, fold: str, *also_out: str) -> Floats:
        """Shape (the fold's threads, members)."""
        rows = self.data.folds == fold
        return np.stack([self.unseen(member, fold, *also_out)[rows] for member in recipe.members], 1)

    def fusion(self, recipe: Recipe, *left_out: str) -> Fusion:
        """Fitted by leaving out each of the other folds in turn. No label of `left_out` has a part in it."""
        if not recipe.learned:
            return Fusion()
        inner = [name for name in self.data.fold_names if name not in left_out]
        rows = np.concatenate([np.flatnonzero(self.data.folds == name) for name in inner])
        return Fusion.fit(
            np.concatenate([self.logits(recipe, name, *left_out) for name in inner]), self.data.take(rows)
        )

    def verdicts(self, recipe: Recipe, asked: Recipe | None = None) -> tuple[Floats, NDArray[np.bool_]]:
        """Each thread's probability and flag, from the model that its own fold was kept from.

        The members of `asked` answer in place of those that the fusion was fitted to.
        """
        chances, flags = np.zeros(len(self.data.labels)), np.zeros(len(self.data.labels), bool)
        for name in self.data.fold_names:
            fusion, rows = self.fusion(recipe, name), self.data.folds == name
            chances[rows] = fusion.chances(self.logits(asked or recipe, name))
            flags[rows] = chances[rows] >= fusion.threshold
        return chances, flags


def figures(data: Labelled, chances: Floats, flags: NDArray[np.bool_]) -> dict[str, float]:
    """Macro-F1 as the mean of the folds, three figures over all threads, and each fold's macro-F1."""
    folds = (data.folds == name for name in data.fold_names)
    each = [float(f1_score(data.labels[rows], flags[rows], average="macro")) for rows in folds]
    return {
        "macro_f1": float(np.mean(each)),
        "rumour_f1": float(f1_score(data.labels, flags)),
        "roc_auc": float(roc_auc_score(data.labels, chances)),
        "brier": float(np.mean((chances - data.labels) ** 2)),
        **{f"macro_f1 {name}": value for name, value in zip(data.fold_names, each, strict=True)},
    }


def compare(models: Iterable[str | Recipe], data: Labelled, run: Run) -> pl.DataFrame:
    """A row of `figures` for each model, with one fold left out at a time."""
    device_of(run)
    folds, recipes = Folds(data, run), {str(model): recipe_of(model) for model in models}
    return pl.DataFrame([{"model": name, **figures(data, *folds.verdicts(one))} for name, one in recipes.items()])
