"""How an encoder ranks corpora that it never saw, with no screen before it.

python -m training.encoder first --epochs 2 --without edos gab-hate stormfront --out .cache/unseen
python -m benchmarks.unseen .cache/unseen
"""

import sys
from pathlib import Path

import polars as pl

from benchmarks import detoxify
from benchmarks.quality import PUBLIC
from benchmarks.scoring import compare
from training.corpora import held_out_rows
from training.verdicts import with_logits

if __name__ == "__main__":
    for name, (task, label) in PUBLIC.items():
        rows = with_logits(held_out_rows(name), Path(sys.argv[1])).rename({f"{task}_logit": f"graphkit_{task}"})
        peer = pl.Series(f"detoxify_{task}", detoxify.scores(rows["text"].to_list())[task])
        print(f"{name}, {label}", compare(rows.with_columns(peer), task, label), sep=" | ")
