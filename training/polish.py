"""Make the shipped encoder: `python -m training.polish [FOLDER]`. A stopped run goes on from its last epoch.

The narrow encoder learns the transfer set, and so wins back most of what the student knows better.
The student ships beside it, as its referee.
"""

import sys
from pathlib import Path

import numpy as np
from torch import nn

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.models.contract import Run
from graphkit.models.fine_tuning import EQUAL_FACETS, Lessons, as_targets, fine_tune
from graphkit.models.transformer import Transformer, export
from training.corpora import GRAPHS, WORK
from training.teachers import NARROW, STUDENT
from training.transfer import doubtful, judged

EPOCHS, BATCH, RATE = 6, 64, 1.2e-4
DOUBTFUL, OTHERS = 38_000, 22_000  # In each epoch. The others only keep it from forgetting.
TEMPERATURE = 2.0  # It lets the loss see how near a harmless post comes, and how sure a harmful one is.


def main(out: Path) -> None:
    (pieces, logits), narrow = judged(), Encoder.load(NARROW)
    targets, chance = as_targets(logits / TEMPERATURE), np.random.default_rng(0)
    hard, easy = (chance.permutation(np.flatnonzero(doubtful(logits) == kind)) for kind in (True, False))

    def lessons(epoch: int) -> Lessons:
        turns = ((hard, DOUBTFUL), (easy, OTHERS))
        rows = np.concatenate([some.take(np.arange(size) + epoch * size, mode="wrap") for some, size in turns])
        return Lessons(pieces[rows], targets[rows])

    model, checkpoint = Transformer.from_onnx(narrow.model), WORK / "polished.pt"
    model.freeze(0)
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # It sees each passage too seldom to learn it by heart.
    with progress_bars() as progress:
        fine_tune(
            model,
            lessons,
            Run(progress=progress),
            epochs=EPOCHS,
            rate=RATE,
            # Equal, because the teachers already favour the rare values.
            facet_weights=EQUAL_FACETS,
            batch=BATCH,
            temperature=TEMPERATURE,
            checkpoint=checkpoint,
        )
    Encoder(export(model), narrow.tokenizer, Encoder.load(STUDENT).model).save(out)
    checkpoint.rename(checkpoint.with_suffix(".done"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
