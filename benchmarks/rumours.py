"""The figures of docs/rumours.md: PHEME with one event left out. Give the names of some parts, or none for all.

Each member's logits are kept in .cache/training/rumours.*: delete those after a change to the code or the data.
"""

import resource
import shelve
import sys
import time
from collections.abc import Mapping, MutableMapping
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from graphkit.models.contract import Run
from graphkit.models.post_vectors import plain_words
from graphkit.threads.canardeep import ProfileBranch, TextBranch
from graphkit.threads.folds import Folds, figures
from graphkit.threads.gnn import Gnn
from graphkit.threads.lessons import Floats, Labelled, Member, Weights
from graphkit.threads.linear import Linear, Wording
from graphkit.threads.model import RumourModel
from graphkit.threads.recipes import RECIPES, Recipe
from graphkit.threads.scoring import SHIPPED
from graphkit.threads.trees import Threads
from training.corpora import GRAPHS, WORK, posts
from training.threads import lone_posts, pheme

SEEDS = (0, 1, 2)
MINUTES = (10, 60)

_data = cache(pheme)
_shared: dict[Any, Any] = {}
_plain = cache(plain_words)


class Tfidf(Member, frozen=True):
    def fit(self, train: Labelled, run: Run) -> dict[str, Any]:
        words = TfidfVectorizer(preprocessor=_plain, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        steps = make_pipeline(words, LogisticRegression())
        return {"": steps.fit(train.threads.roots.texts, train.labels, logisticregression__sample_weight=train.shares)}

    def logits(self, weights: dict[str, Any], threads: Threads, run: Run) -> Floats:
        return np.asarray(weights[""].decision_function(threads.roots.texts))


class Early(Member, frozen=True):
    """Learns from whole threads and is asked about young ones, as the shipped model is."""

    member: Member
    minutes: int

    def fit(self, train: Labelled, run: Run) -> Weights:
        key = (self.member, *train.fold_names, run.seed)
        if key not in run.shared:
            run.shared[key] = self.member.fit(train, run)
        return dict(run.shared[key])

    def logits(self, weights: Weights, threads: Threads, run: Run) -> Floats:
        return self.member.logits(weights, threads.early(self.minutes), run)


def _alone(*members: Any) -> Recipe:
    """With no calibration: flagged where the odds are even."""
    return Recipe(members, learned=False)


def _measure(folds: Folds, recipe: Recipe, minutes: int | None) -> dict[str, float]:
    if minutes is None:
        return figures(folds.data, *folds.verdicts(recipe))
    young = [Early(one, minutes) if getattr(one, "replies", False) else one for one in recipe.members]
    return figures(folds.data, *folds.verdicts(recipe, _alone(*young)))


def show(recipes: Mapping[str, Recipe], seeds: tuple[int, ...] = SEEDS, minutes: int | None = None) -> None:
    """The mean of the seeds, and the range of their macro-F1."""
    known: MutableMapping[str, Floats]
    for name, recipe in recipes.items():
        with shelve.open(WORK / "rumours") as known:
            runs = (Folds(_data(), Run(seed, shared=_shared), known) for seed in seeds)
            table = pl.DataFrame([_measure(folds, recipe, minutes) for folds in runs])
        means = ", ".join(f"{figure} {value:.3f}" for figure, value in table.mean().row(0, named=True).items())
        print(f"{name}: {means}; range {np.ptp(table['macro_f1'].to_numpy()):.3f}", flush=True)


def baselines() -> None:
    show({"TF-IDF": _alone(Tfidf()), "MiniLM": _alone(Linear(vector=True))}, SEEDS[:1])
    show({"MiniLM and profile": _alone(Linear(vector=True, blocks=("profile",)))})


def canardeep() -> None:
    show({"text branch": _alone(TextBranch()), "profile branch": _alone(ProfileBranch())})
    show({name: RECIPES[name] for name in ("canardeep", "canardeep-fused")})
    show({"text branch without counts": _alone(TextBranch(counts=False))})


def ablations() -> None:
    variants = {
        "GNN": Gnn(),
        "no replies": Gnn(replies=False),
        "no edges": Gnn(layers=0),
        "no vectors": Gnn(axes=0),
        "no post features": Gnn(blocks=("profile", "place")),
        "no profile features": Gnn(blocks=("post", "place")),
        "with counts": Gnn(blocks=(*Gnn().blocks, "counts")),
    }
    show({name: _alone(member) for name, member in variants.items()})
    for minutes in MINUTES:
        show({f"GNN, {minutes} minutes": _alone(Gnn())}, minutes=minutes)


def nodes() -> None:
    show({"HAN vectors": _alone(Gnn(nodes="han")), "LSTM+CNN vectors": _alone(Gnn(nodes="lstm-cnn"))})


def ensembles() -> None:
    whole = RECIPES["whole-thread"]
    show({repr(member): _alone(member) for member in whole.members})
    show({name: RECIPES[name] for name in ("thread-gnn", "first-post", "whole-thread", "ensemble")})
    show({"whole-thread without wording": Recipe(tuple(member for member in whole.members if member != Wording()))})
    for minutes in MINUTES:
        show({f"whole-thread, {minutes} minutes": whole}, minutes=minutes)


def everyday() -> None:
    """The shipped model on tweets that it never learned from, each as a thread of one."""
    rows = posts().filter(pl.col("set").is_in(["tweeteval-irony", "tweeteval-emotion"]), part="held-out")
    flags = RumourModel.load(GRAPHS / SHIPPED).predict(lone_posts(rows["text"].to_list()), Run())["flagged"]
    print(f"Everyday tweets flagged: {flags.sum()} of {len(flags)}")


def cost() -> None:
    """The fold with the most to learn from. The peak is the whole process's, so run this part alone."""
    folds, start = Folds(_data(), Run()), time.process_time()
    folds.unseen(Gnn(), "germanwings-crash")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"One fold: {time.process_time() - start:.1f} CPU-seconds after {start:.1f} to load, {peak:.1f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, baselines, ablations, ensembles, canardeep, nodes, everyday)}
    for name in sys.argv[1:] or parts:
        parts[name]()
