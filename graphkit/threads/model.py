"""A fitted rumour model, and its file."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import polars as pl
import safetensors.numpy

from graphkit.errors import ModelError
from graphkit.export.files import whole_file
from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.threads.folds import Folds
from graphkit.threads.fusion import Fusion
from graphkit.threads.lessons import Labelled, Weights, part_of, under
from graphkit.threads.recipes import Recipe, recipe_of
from graphkit.threads.trees import Threads

_POSTS_AT_ONCE = 20_000  # When scoring. It bounds the memory.
_PLAN = "graphkit-rumour-model"


@dataclass(frozen=True)
class RumourModel:
    recipe: Recipe
    fusion: Fusion
    weights: Weights = field(repr=False)

    @classmethod
    def fit(cls, model: str | Recipe, data: Labelled, run: Run) -> Self:
        """Fit the fusion and threshold on left-out folds, then the members on all of the threads."""
        device_of(run)
        recipe = recipe_of(model)
        fusion, weights = Folds(data, run).fusion(recipe), Weights()
        for number, member in enumerate(recipe.members):
            weights |= under(str(number), member.fit(data, run))
        return cls(recipe, fusion, weights)

    def predict(self, threads: Threads, run: Run) -> pl.DataFrame:
        """Each root's `id`, its probability as `thread_rumour`, and whether that is `flagged`."""
        device_of(run)
        logits, parts = np.zeros((len(threads), len(self.recipe.members))), threads.starts // _POSTS_AT_ONCE
        for part in np.unique(parts):
            some = threads.take(rows := np.flatnonzero(parts == part))
            # A run of its own, or what members keep for each other would pile up.
            alone = Run(run.seed, run.device)
            for number, member in enumerate(self.recipe.members):
                logits[rows, number] = member.logits(part_of(self.weights, str(number)), some, alone)
            run.progress("Scoring threads", int(rows[-1]) + 1, len(threads))
        chances = self.fusion.chances(logits)
        return threads.roots.posts.select("id").with_columns(
            thread_rumour=chances.round(6), flagged=chances >= self.fusion.threshold
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one safetensors file, whole or not at all. It replaces only an earlier rumour model."""
        plan = np.frombuffer(msgspec.json.encode((self.recipe, self.fusion)), np.uint8)
        with whole_file(Path(path), _is_model) as file:
            file.write(safetensors.numpy.save({_PLAN: plan, **self.weights}))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            weights = safetensors.numpy.load(Path(path).read_bytes())
            recipe, fusion = msgspec.json.decode(weights.pop(_PLAN).tobytes(), type=tuple[Recipe, Fusion])
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}. Give the file of a saved rumour model.") from None
        except KeyError, safetensors.SafetensorError, msgspec.MsgspecError:
            raise ModelError(f"{path} is not a whole rumour model. Copy it again, or train it again.") from None
        return cls(recipe, fusion, weights)


def _is_model(path: Path) -> bool:
    try:
        RumourModel.load(path)
    except ModelError:
        return False
    return True
