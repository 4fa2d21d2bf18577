"""Fit settings.json on validation rows: `python -m training.calibrate [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special
from sklearn.metrics import average_precision_score

from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import BINARY, FACETS, NETWORK_OF, TASKS
from graphkit.detection.settings import Calibration, Settings
from graphkit.detection.skimmer import SKIMMER, Skimmer
from graphkit.models.calibration import best_threshold, platt
from graphkit.models.weighing import SCREEN_RECALL, screen_of
from graphkit.networks.lookup import Lookup
from graphkit.networks.network import Network
from graphkit.text.tokens import passages, terms, tokenize
from training.corpora import GRAPHS
from training.examples import broad_sample
from training.verdicts import with_logits

UNSURE = 0.2  # The share of facets left open. The aim is at most a third.
# Of each head's flags, for the skimmer alone. News is common and a missed rumour hurts least, so it gives way first.
# The last hundredth of the threat flags would send a further 5% of all tweets to the encoder.
RECALLS = {"threat": 0.98, "extremism": SCREEN_RECALL, "rumour": 0.97, "reported": 0.9}


def calibration(rows: pl.DataFrame, value: str, label: str) -> Calibration:
    """Fitted on real posts: the contrast sentences are nearly half harmful, as no real feed is."""
    known = rows.filter(pl.col(label).is_not_null(), pl.col("set") != "sentences")
    return platt(known[value], known[label])


def threshold(rows: pl.DataFrame, head: str) -> float:
    known = rows.filter(pl.col(head) != 0.5)
    print(f"{head}: AP {average_precision_score(known[head], known[f'{head}_score']):.3f}")
    return round(best_threshold(known[f"{head}_score"], known[head]), 2)


def with_screens(rows: pl.DataFrame, folder: Path) -> pl.DataFrame:
    """Add each network's `<task>_sum` and the skimmer's `<head>_skim`, the largest over a text's passages."""
    cut = [list(passages(tokenize(text))) for text in rows["text"]]
    parts, starts = [part for post in cut for part in post], np.cumsum([0, *map(len, cut[:-1])])
    lookup = Lookup(*(Network.from_bytes((folder / f"{name}.json.gz").read_bytes()) for name in NETWORK_OF.values()))
    skims = Skimmer((folder / SKIMMER).read_bytes()).logits(list(map(Encoder.load(folder).pieces, parts)))
    found = np.maximum.reduceat(np.hstack([lookup.find(list(map(terms, parts))).sums, skims]), starts)
    names = [*(f"{task}_sum" for task in TASKS), *(f"{head}_skim" for head in BINARY)]
    return rows.hstack(pl.DataFrame(found, names, orient="row"))


def main(folder: Path) -> None:
    rows = with_screens(with_logits(broad_sample("validation"), folder), folder)
    encoder = {head: calibration(rows, f"{head}_logit", head) for head in BINARY}
    rows = rows.with_columns(
        pl.Series(f"{head}_score", list(map(encoder[head].probability, rows[f"{head}_logit"]))) for head in BINARY
    )
    thresholds = {head: threshold(rows, head) for head in BINARY}
    flags = {head: rows.filter(pl.col(f"{head}_score") >= thresholds[head]) for head in BINARY}
    screens = {task: screen_of(flags[task][f"{task}_sum"]) for task in TASKS}
    skims = {head: screen_of(flags[head][f"{head}_skim"], RECALLS[head]) for head in BINARY}
    for facet, values in FACETS.items():
        logits = flags["extremism"].select(f"{value}_logit" for value in values).to_numpy()
        thresholds[facet] = round(float(np.quantile(special.softmax(logits, 1).max(1), UNSURE)), 2)
    networks = {task: calibration(rows, f"{task}_sum", task) for task in TASKS}
    settings = Settings(screens, networks, encoder, thresholds, skims)
    (folder / "settings.json").write_bytes(settings.to_bytes())
    passed = pl.any_horizontal(pl.col(f"{task}_sum") >= screen for task, screen in screens.items())
    passed &= pl.any_horizontal(pl.col(f"{head}_skim") >= skim for head, skim in skims.items())
    print(settings, "\nshare passed on:", dict(rows.group_by("set").agg(passed.mean().round(2)).sort("set").rows()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
