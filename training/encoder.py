"""Fine-tune one of the three encoders that the shipped one descends from. A stopped run goes on from its last epoch.

python -m training.encoder first    # MiniLM, on the labels
python -m training.encoder large    # RoBERTa, on the labels
python -m training.encoder student  # The first again, on the labels and the teachers' verdicts

None of them learns rumours, which `training.distil` adds.
"""

import argparse
import random
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from transformers import AutoTokenizer

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import COLUMNS, FACETS, HARMS
from graphkit.models.contract import Run
from graphkit.models.fine_tuning import (
    FACET_WEIGHT,
    MOST_PIECES,
    UNKNOWN,
    Lessons,
    as_targets,
    fine_tune,
    pieces_of,
    vary,
    words_of,
)
from graphkit.models.transformer import Transformer, export
from training.corpora import WORK
from training.examples import DISPUTABLE, examples
from training.teachers import FIRST, LARGE, STUDENT, joint_logits, with_word_logits

SMALL_BASE = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_BASE = "FacebookAI/roberta-base"
# What 2 cores train in half an hour: the lowest 9 of its 12 layers, with 4 of them held still.
LARGE_LAYERS, LARGE_FROZEN, LARGE_PIECES = 9, 4, 72
ROLES = {"first": (FIRST, 3, 1e-4), "large": (LARGE, 1, 5e-5), "student": (STUDENT, 3, 8e-5)}
"""Each one's folder, epochs and rate."""

TEACHERS_SHARE = 0.7  # Of a labelled post's target. Contrast sentences keep their own label.

# Where the guide's label overrules one that people gave for the same question, theirs keeps this much weight.
DOUBT = 0.5

# Rows with no label under the guide, drawn afresh each epoch: at most this many that their corpus calls
# harmless, that it calls harmful, and, for a student, of which it says nothing.
DRAWS = {
    "civil-toxic-spans": (300, 0, 0),
    "crisislex-t26": (600, 0, 0),
    "davidson": (200, 0, 1500),
    "edos": (2000, 400, 0),
    "gab-hate": (5000, 2000, 0),
    "goemotions": (600, 0, 0),
    "hatexplain": (700, 1000, 700),
    "isis-fanboy": (0, 0, 1200),
    "jigsaw-wiki": (400, 400, 0),
    "news-headlines": (400, 0, 0),
    "pheme": (0, 0, 3000),
    "reddit-misogyny": (200, 20, 0),
    "stormfront": (2500, 1000, 0),
    "tweeteval-emoji": (200, 0, 0),
    "tweeteval-emotion": (400, 0, 0),
    "tweeteval-irony": (200, 0, 0),
    "tweeteval-sentiment": (300, 0, 0),
}


def training_rows(without: list[str]) -> pl.DataFrame:
    rows = examples().filter(pl.col("part") == "train", ~pl.col("set").is_in(without))
    # A harmful label says nothing of one passage of a long text.
    rows = rows.with_columns(rumour=None)
    return rows.filter((pl.col("text").str.len_chars() < 600) | (pl.max_horizontal(HARMS) == 0))


def draw(rows: pl.DataFrame, seed: int, *, unlabelled: bool) -> pl.DataFrame:
    """One epoch's rows: all that were labelled under the guide, and a draw of the rest."""
    kind = pl.max_horizontal(HARMS).fill_null(2)
    # Not `sample`, whose whole draw would change with each new label, and cost the teachers' verdicts on it.
    public = rows.filter(~pl.col("read")).sort(pl.col("id").hash(seed), "id")
    drawn = [
        public.filter(pl.col("set") == name, kind == label).head(most)
        for name, limits in DRAWS.items()
        for label, most in enumerate(limits if unlabelled else limits[:2])
    ]
    return pl.concat([rows.filter("read"), *drawn])


def targets_of(rows: pl.DataFrame) -> NDArray[np.float32]:
    """Shape (rows, COLUMNS)."""
    disputed = pl.col("set").is_in(DISPUTABLE)
    tasks = [
        pl.when(disputed, pl.col(task) != pl.col(f"public_{task}"))
        .then((1 - DOUBT) * pl.col(task) + DOUBT * pl.col(f"public_{task}"))
        .otherwise(task)
        .alias(task)
        for task in HARMS
    ]
    # Nearly no post reports a threat, so a row with any label is taken not to, unless it uses the word.
    unsaid = ~pl.col("text").str.contains("(?i)threat")
    facets = [(pl.col(facet) == value).alias(value) for facet, values in FACETS.items() for value in values]
    table = rows.select(*tasks, "rumour", pl.coalesce("reported", pl.when(unsaid).then(0)), *facets)
    return table.cast(pl.Float32).fill_null(UNKNOWN).to_numpy().astype(np.float32)


def taught_targets(rows: pl.DataFrame, teach: Callable[[pl.DataFrame], NDArray[np.float32]]) -> NDArray[np.float32]:
    """The labels, drawn towards the logits of `teach`, which also stand in where a label is unknown."""
    targets, real = targets_of(rows), (rows["set"] != "sentences").to_numpy()
    known, said = targets[real], as_targets(teach(rows.filter(real)))
    said[:, COLUMNS.index("rumour")] = known[:, COLUMNS.index("rumour")]  # No teacher has learned it.
    targets[real] = np.where(known == UNKNOWN, said, known + TEACHERS_SHARE * (said - known))
    return targets


def rarity(rows: pl.DataFrame) -> dict[str, list[float]]:
    """A weight for each value of a facet. Without it, recruitment and sadness would never be answered."""
    weights = {}
    for facet, values in FACETS.items():
        counts = np.array([rows.filter(pl.col(facet) == value).height + 1.0 for value in values])
        weights[facet] = (FACET_WEIGHT * (counts.max() / counts) ** 0.35).tolist()
    return weights


def chatter_of(rows: pl.DataFrame) -> list[list[str]]:
    return list(map(words_of, rows.filter(pl.col("set") == "goemotions", ~pl.col("read"))["text"].head(5000)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=ROLES)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--without", nargs="*", default=[], help="corpora to leave out altogether")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    is_large, taught = options.role == "large", options.role == "student"
    usual, epochs, rate = ROLES[options.role]
    out, rows = options.out or usual, training_rows(options.without)
    rows = with_word_logits(rows) if taught else rows
    for folder in (WORK, out):
        folder.mkdir(parents=True, exist_ok=True)
    chatter = chatter_of(rows)

    @lru_cache(1)
    def lessons(epoch: int) -> Lessons:
        chance, drawn = random.Random(epoch), draw(rows, epoch, unlabelled=taught)
        words = [words_of(text) if is_large else vary(words_of(text), chatter, chance) for text in drawn["text"]]
        pieces = pieces_of(words, tokenizer, LARGE_PIECES if is_large else MOST_PIECES)
        return Lessons(pieces, taught_targets(drawn, joint_logits) if taught else targets_of(drawn))

    torch.manual_seed(0)
    if is_large:
        model = Transformer.pretrained(LARGE_BASE, num_hidden_layers=LARGE_LAYERS)
        model.freeze(LARGE_FROZEN)
        tokenizer = AutoTokenizer.from_pretrained(LARGE_BASE, add_prefix_space=True).backend_tokenizer
    else:
        model = Transformer.pretrained(SMALL_BASE)
        tokenizer = AutoTokenizer.from_pretrained(SMALL_BASE).backend_tokenizer
    if taught:
        model.load_state_dict(torch.load(FIRST.with_suffix(".done"), weights_only=True)[1])
    tokenizer.no_truncation()
    checkpoint = WORK / f"{out.name}.pt"
    with progress_bars() as progress:
        fine_tune(
            model,
            lessons,
            Run(progress=progress),
            epochs=options.epochs or epochs,
            rate=rate,
            facet_weights=rarity(rows),
            checkpoint=checkpoint,
        )
    Encoder(export(model), tokenizer.to_str()).save(out)
    checkpoint.rename(checkpoint.with_suffix(".done"))


if __name__ == "__main__":
    main()
