"""Fit settings.json on validation rows: `python -m training.calibrate [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special
from sklearn.metrics import average_precision_score

from graphkit.detection.heads import BINARY, FACETS, NETWORK_OF
from graphkit.detection.settings import Calibration, Settings
from graphkit.models.calibration import best_threshold, platt
from graphkit.models.weighing import screen_of
from graphkit.networks.lookup import Lookup
from graphkit.networks.network import Network
from graphkit.text.tokens import passages, terms, tokenize
from training.corpora import GRAPHS
from training.examples import broad_sample
from training.verdicts import with_logits

UNSURE = 0.2  # The share of facets left open. The aim is at most a third.


def calibration(rows: pl.DataFrame, value: str, label: str) -> Calibration:
    """Fitted on real posts: the contrast sentences are nearly half harmful, as no real feed is."""
    known = rows.filter(pl.col(label).is_not_null(), pl.col("set") != "sentences")
    return platt(known[value], known[label])


def threshold(rows: pl.DataFrame, head: str) -> float:
    known = rows.filter(pl.col(head).is_not_null())
    print(f"{head}: AP {average_precision_score(known[head], known[f'{head}_score']):.3f}")
    return round(best_threshold(known[f"{head}_score"], known[head]), 2)


def with_sums(rows: pl.DataFrame, folder: Path) -> pl.DataFrame:
    """Add each task's network sum, the largest over a text's passages."""
    posts = [[terms(passage) for passage in passages(tokenize(text))] for text in rows["text"]]
    for task, name in NETWORK_OF.items():
        lookup = Lookup(Network.from_bytes((folder / f"{name}.json.gz").read_bytes()))
        rows = rows.with_columns(pl.Series(f"{task}_sum", [max(map(lookup.weight, post)) for post in posts]))
    return rows


def main(folder: Path) -> None:
    rows = with_sums(with_logits(broad_sample("validation"), folder), folder)
    encoder = {head: calibration(rows, f"{head}_logit", head) for head in BINARY}
    rows = rows.with_columns(
        pl.Series(f"{head}_score", list(map(encoder[head].probability, rows[f"{head}_logit"]))) for head in BINARY
    )
    thresholds = {head: threshold(rows, head) for head in BINARY}
    flags = {task: rows.filter(pl.col(f"{task}_score") >= thresholds[task]) for task in NETWORK_OF}
    screens = {task: screen_of(flags[task][f"{task}_sum"]) for task in flags}
    for facet, values in FACETS.items():
        logits = flags["extremism"].select(f"{value}_logit" for value in values).to_numpy()
        thresholds[facet] = round(float(np.quantile(special.softmax(logits, 1).max(1), UNSURE)), 2)
    networks = {task: calibration(rows, f"{task}_sum", task) for task in NETWORK_OF}
    settings = Settings(screens, networks, encoder, thresholds)
    (folder / "settings.json").write_bytes(settings.to_bytes())
    passed = pl.any_horizontal(pl.col(f"{task}_sum") >= screen for task, screen in screens.items())
    print(settings, "\nshare passed on:", dict(rows.group_by("set").agg(passed.mean().round(2)).sort("set").rows()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
