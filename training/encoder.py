"""Fine-tune the teacher, or the shipped encoder under it. A stopped run goes on from its last epoch.

python -m training.encoder teacher
python -m training.encoder student
"""

import argparse
import random
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from transformers import AutoTokenizer

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import COLUMNS, FACETS, TASKS
from graphkit.models.contract import Run
from graphkit.models.fine_tuning import FACET_WEIGHT, UNKNOWN, Lessons, as_targets, fine_tune, vary, words_of
from graphkit.models.transformer import Transformer, export
from training.corpora import GRAPHS, WORK
from training.examples import examples
from training.verdicts import with_logits

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
TEACHER = "FacebookAI/roberta-base"
TEACHER_FOLDER = WORK / "teacher"
# What 2 cores train in half an hour: the lowest 9 of its 12 layers, with 4 of them held still, for one epoch.
TEACHER_LAYERS, TEACHER_FROZEN = 9, 4
TEACHER_SHARE = 0.5  # Of a labelled post's target. Contrast sentences keep their own label.

# Where the guide's label overrules one that people gave for the same question, theirs keeps this much weight.
DOUBT = 0.5
DISPUTABLE = ("edos", "gab-hate", "stormfront", "hatexplain")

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
    return rows.filter((pl.col("text").str.len_chars() < 600) | (pl.max_horizontal(TASKS) == 0))


def draw(rows: pl.DataFrame, seed: int, *, unlabelled: bool) -> pl.DataFrame:
    """One epoch's rows: all that were labelled under the guide, and a draw of the rest."""
    kind = pl.max_horizontal(TASKS).fill_null(2)
    public = rows.filter(~pl.col("read"))
    drawn = [
        public.filter(pl.col("set") == name, kind == label).sample(fraction=1, shuffle=True, seed=seed).head(most)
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
        for task in TASKS
    ]
    # Nearly no post reports a threat, so a row with any label is taken not to, unless it uses the word.
    unsaid = ~pl.col("text").str.contains("(?i)threat")
    facets = [(pl.col(facet) == value).alias(value) for facet, values in FACETS.items() for value in values]
    table = rows.select(*tasks, pl.coalesce("reported", pl.when(unsaid).then(0)), *facets)
    return table.cast(pl.Float32).fill_null(UNKNOWN).to_numpy().astype(np.float32)


def taught_targets(rows: pl.DataFrame, teacher: Path) -> NDArray[np.float32]:
    """The labels, drawn towards the teacher's verdicts, which also stand in where a label is unknown."""
    targets, real = targets_of(rows), (rows["set"] != "sentences").to_numpy()
    logits = with_logits(rows.filter(real), teacher).select(f"{column}_logit" for column in COLUMNS).to_numpy()
    known, said = targets[real], as_targets(logits)
    targets[real] = np.where(known == UNKNOWN, said, (1 - TEACHER_SHARE) * known + TEACHER_SHARE * said)
    return targets


def rarity(rows: pl.DataFrame) -> dict[str, list[float]]:
    """A weight for each value of a facet. Without it, recruitment and sadness would never be answered."""
    weights = {}
    for facet, values in FACETS.items():
        counts = np.array([rows.filter(pl.col(facet) == value).height + 1.0 for value in values])
        weights[facet] = (FACET_WEIGHT * (counts.max() / counts) ** 0.35).tolist()
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["teacher", "student", "alone"], help="alone is the student with no teacher")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--without", nargs="*", default=[], help="corpora to leave out altogether")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    is_teacher, taught = options.role == "teacher", options.role == "student"
    out, rows = options.out or (TEACHER_FOLDER if is_teacher else GRAPHS), training_rows(options.without)
    for folder in (WORK, out):
        folder.mkdir(parents=True, exist_ok=True)
    chatter = list(map(words_of, rows.filter(pl.col("set") == "goemotions", ~pl.col("read"))["text"].head(5000)))

    @lru_cache(1)
    def lessons(epoch: int) -> Lessons:
        chance, drawn = random.Random(epoch), draw(rows, epoch, unlabelled=taught)
        words = [words_of(text) if is_teacher else vary(words_of(text), chatter, chance) for text in drawn["text"]]
        return Lessons(words, taught_targets(drawn, TEACHER_FOLDER) if taught else targets_of(drawn))

    torch.manual_seed(0)
    if is_teacher:
        model = Transformer.pretrained(TEACHER, num_hidden_layers=TEACHER_LAYERS)
        model.freeze(TEACHER_FROZEN)
        tokenizer = AutoTokenizer.from_pretrained(TEACHER, add_prefix_space=True).backend_tokenizer
    else:
        model, tokenizer = Transformer.pretrained(STUDENT), AutoTokenizer.from_pretrained(STUDENT).backend_tokenizer
    tokenizer.no_truncation()
    checkpoint = WORK / f"{out.name}.pt"
    with progress_bars() as progress:
        fine_tune(
            model,
            tokenizer,
            lessons,
            Run(progress=progress),
            epochs=options.epochs or (1 if is_teacher else 3),
            rate=5e-5 if is_teacher else 1e-4,
            facet_weights=rarity(rows),
            most_pieces=72 if is_teacher else 128,
            checkpoint=checkpoint,
        )
    Encoder(export(model), tokenizer.to_str()).save(out)
    checkpoint.rename(checkpoint.with_suffix(".done"))


if __name__ == "__main__":
    main()
