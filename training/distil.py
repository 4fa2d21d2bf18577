"""Make the shipped encoder: `python -m training.distil [FOLDER]`. A stopped run goes on from its last epoch.

The student is narrowed to under half of its work. It then learns its own former verdicts again, and rumours.
The student itself ships beside it, as its referee.
"""

import random
import sys
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import COLUMNS, HARMS
from graphkit.models.contract import Run
from graphkit.models.fine_tuning import Lessons, fine_tune, vary, words_of
from graphkit.models.transformer import Transformer, export
from training.corpora import GRAPHS, WORK
from training.encoder import chatter_of, rarity, taught_targets
from training.examples import broad_sample
from training.pruning import prune
from training.teachers import STUDENT
from training.verdicts import with_logits

# Half of MiniLM's heads and a quarter of its neurons. Before any teaching, this shape agreed better with the
# student than fewer layers did, or more heads with fewer neurons.
HEADS, NEURONS = 6, 384
EPOCHS, RATE = 3, 1.2e-4
DRAWN = 34_000  # Rows with no label of the project's, in each epoch.
_TYPICAL = 1200  # Posts for the pruning: about 20 pieces for each of a layer's neurons.


def draw(rows: pl.DataFrame, epoch: int) -> pl.DataFrame:
    """The labelled rows, and a draw of the others that favours those which the student suspects."""
    labelled = pl.col("read") | pl.col("rumour_read")
    rest, chance = rows.filter(~labelled), np.random.default_rng(epoch)
    odds = rest.select((pl.max_horizontal(f"{task}_logit" for task in HARMS).clip(-5, -1) / 2).exp()).to_numpy()[:, 0]
    return pl.concat([rows.filter(labelled), rest[chance.choice(rest.height, DRAWN, False, odds / odds.sum())]])


def _logits(rows: pl.DataFrame) -> NDArray[np.float32]:
    return rows.select(f"{column}_logit" for column in COLUMNS).to_numpy().astype(np.float32)


def main(out: Path) -> None:
    student, rows = Encoder.load(STUDENT), with_logits(broad_sample("train"), STUDENT)
    chatter = chatter_of(rows)

    @lru_cache(1)
    def lessons(epoch: int) -> Lessons:
        chance, drawn = random.Random(epoch), draw(rows, epoch)
        return Lessons(
            [vary(words_of(text), chatter, chance) for text in drawn["text"]], taught_targets(drawn, _logits)
        )

    torch.manual_seed(0)
    model, tokenizer = Transformer.from_onnx(student.model), Tokenizer.from_str(student.tokenizer)
    tokenizer.no_padding()
    typical = random.Random(0).sample([words for words in lessons(0).words if len(words) < 45], _TYPICAL)
    prune(model, [found.ids for found in tokenizer.encode_batch(typical, True)], heads=HEADS, neurons=NEURONS)
    model.freeze(0)
    checkpoint = WORK / "distilled.pt"
    with progress_bars() as progress:
        fine_tune(
            model,
            tokenizer,
            lessons,
            Run(progress=progress),
            epochs=EPOCHS,
            rate=RATE,
            facet_weights=rarity(rows),
            checkpoint=checkpoint,
        )
    Encoder(export(model), student.tokenizer, student.model).save(out)
    checkpoint.rename(checkpoint.with_suffix(".done"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
