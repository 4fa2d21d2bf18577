"""Every figure of docs/embedding.md: `python -m benchmarks.accounts tolokers|replies|scale [--device cuda]`.

`--validation` gives the figures by which settings were chosen.
"""

import argparse
import resource
import time
from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from benchmarks import accounts_replies as replies
from graphkit.embedding.accounts import KINDS, Accounts, unit
from graphkit.embedding.fitting import fit_labels, fit_links
from graphkit.models.contract import Run
from training.corpora import DATA

_SEEDS = (0, 1, 2)


def tolokers(run: Run, validation: bool) -> None:
    data = dict(np.load(DATA / "tolokers.npz"))
    features, labels, edges = data["node_features"], data["node_labels"], data["edges"]
    # An edge has no direction and is listed once.
    ties = np.insert(np.vstack([edges, edges[:, ::-1]]), 2, 0, axis=1)
    accounts, rows = Accounts(np.zeros((len(labels), 0), np.float16), features, ties), []
    judged = data["val_masks" if validation else "test_masks"]
    for seed, (train, test) in enumerate(zip(data["train_masks"], judged, strict=True)):
        shown, seeded = np.where(train, labels, -1), replace(run, seed=seed)
        trees = HistGradientBoostingClassifier(early_stopping=True, random_state=seed)
        scores = {
            "account GNN": fit_labels(accounts, shown, seeded)[1],
            "the same with no ties": fit_labels(replace(accounts, ties=ties[:0]), shown, seeded)[1],
            "boosted trees with no ties": trees.fit(features[train], labels[train]).predict_proba(features),
        }
        rows += [(name, roc_auc_score(labels[test], found[test, 1])) for name, found in scores.items()]
    table = pl.DataFrame(rows, schema=["method", "auc"], orient="row")
    print(table.group_by("method", maintain_order=True).agg(pl.mean("auc"), sd=pl.std("auc")))


def later_replies(run: Run, validation: bool) -> None:
    data = replies.split(*(replies.VALIDATION if validation else replies.TEST))
    print(f"{len(data.earlier):,} earlier accounts, {len(data.earlier.ties):,} ties")
    plain = replies.baselines(data.earlier)
    table = pl.concat(
        replies.measure(data, plain | {"account GNN": replies.gnn(data.earlier, replace(run, seed=seed))}, seed)
        for seed in _SEEDS
    )
    figures, groups = pl.col("auc", "mrr"), table.group_by("rivals", "pairs", "count", "method", maintain_order=True)
    print(groups.agg(figures.mean(), figures.std().name.suffix("_sd")))


def generated(accounts: int, ties: int, width: int = 384, topics: int = 100) -> Accounts:
    """Accounts that write on a topic each, and mostly address those on the same. Attention follows a power law."""
    draw = np.random.default_rng(0)
    centres, words = draw.standard_normal((topics, width), np.float32), np.empty((accounts, width), np.float16)
    for rows in np.array_split(np.arange(accounts), 20):
        words[rows] = unit(centres[rows % topics] + 2 * draw.standard_normal((len(rows), width), np.float32))
    sources = draw.permutation(accounts)[(accounts * draw.random(ties) ** 1.5).astype(int)]
    targets = (accounts * draw.random(ties) ** 6).astype(int)
    targets = np.where(draw.random(ties) < 0.7, targets // topics * topics + sources % topics, targets) % accounts
    counts = np.stack([np.bincount(sources, minlength=accounts), draw.poisson(1, accounts)], axis=1)
    return Accounts(words, counts.astype(np.float32), np.stack([sources, targets, draw.choice(len(KINDS), ties)], 1))


def scale(run: Run, validation: bool) -> None:
    clocks = np.array([time.perf_counter(), time.process_time()])

    def report(name: str) -> None:
        nonlocal clocks
        before, clocks = clocks, np.array([time.perf_counter(), time.process_time()])
        wall, cpu = clocks - before
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{name} | {wall:.0f} s | {cpu:.0f} CPU-s | peak so far {peak:.2f} GB", flush=True)

    accounts = generated(1_000_000, 5_000_000)
    report(f"generating, with up to {np.bincount(accounts.ties[:, 1]).max():,} ties to one account")
    model, _ = fit_links(accounts, run, epochs=1)
    report("one epoch")
    model.vectors(accounts, run)
    report("every account's vector")


if __name__ == "__main__":
    benchmarks = {"tolokers": tolokers, "replies": later_replies, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--validation", action="store_true")
    options = parser.parse_args()
    with pl.Config(tbl_rows=-1, fmt_str_lengths=60, float_precision=3, tbl_width_chars=160):
        benchmarks[options.benchmark](Run(device=options.device), options.validation)
