"""Narrow the student to a third of its work: `python -m training.distil`. A stopped run goes on from its last epoch.

It then learns its own former verdicts again, and rumours.
"""

import random
from functools import lru_cache

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import COLUMNS, HARMS
from graphkit.models.contract import Run
from graphkit.models.fine_tuning import PADDING, Lessons, fine_tune, pieces_of, vary, words_of
from graphkit.models.transformer import Transformer, export
from training.corpora import WORK
from training.encoder import chatter_of, rarity, taught_targets
from training.examples import broad_sample
from training.pruning import prune
from training.teachers import NARROW, STUDENT
from training.verdicts import with_logits

# Half of MiniLM's heads and a quarter of its neurons. Before any teaching, this shape agreed better with the
# student than fewer layers did, or more heads with fewer neurons.
HEADS, NEURONS = 6, 384
EPOCHS, RATE = 3, 1.2e-4
DRAWN = 34_000  # Rows with no label of the project's, in each epoch.
_TYPICAL, _LONGEST_TYPICAL = 1200, 55  # Posts for the pruning: about 20 pieces for each of a layer's neurons.


def draw(rows: pl.DataFrame, epoch: int) -> pl.DataFrame:
    """The labelled rows, and a draw of the others that favours those which the student suspects."""
    labelled = pl.col("read") | pl.col("rumour_read")
    rest, chance = rows.filter(~labelled), np.random.default_rng(epoch)
    odds = rest.select((pl.max_horizontal(f"{task}_logit" for task in HARMS).clip(-5, -1) / 2).exp()).to_numpy()[:, 0]
    return pl.concat([rows.filter(labelled), rest[chance.choice(rest.height, DRAWN, False, odds / odds.sum())]])


def _logits(rows: pl.DataFrame) -> NDArray[np.float32]:
    return rows.select(f"{column}_logit" for column in COLUMNS).to_numpy().astype(np.float32)


def main() -> None:
    student, rows = Encoder.load(STUDENT), with_logits(broad_sample("train"), STUDENT)
    chatter, tokenizer = chatter_of(rows), Tokenizer.from_str(student.tokenizer)

    @lru_cache(1)
    def lessons(epoch: int) -> Lessons:
        chance, drawn = random.Random(epoch), draw(rows, epoch)
        words = (vary(words_of(text), chatter, chance) for text in drawn["text"])
        return Lessons(pieces_of(words, tokenizer), taught_targets(drawn, _logits))

    torch.manual_seed(0)
    model, pieces = Transformer.from_onnx(student.model), lessons(0).pieces
    short = pieces[pieces[:, _LONGEST_TYPICAL] == PADDING]
    prune(model, short[torch.randperm(len(short))[:_TYPICAL]], heads=HEADS, neurons=NEURONS)
    model.freeze(0)
    checkpoint = WORK / "distilled.pt"
    with progress_bars() as progress:
        fine_tune(
            model,
            lessons,
            Run(progress=progress),
            epochs=EPOCHS,
            rate=RATE,
            facet_weights=rarity(rows),
            checkpoint=checkpoint,
        )
    NARROW.mkdir(exist_ok=True)
    Encoder(export(model), student.tokenizer).save(NARROW)
    checkpoint.rename(checkpoint.with_suffix(".done"))


if __name__ == "__main__":
    main()
