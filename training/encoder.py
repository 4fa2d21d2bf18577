"""Teach the encoder the teachers' verdicts: `python -m training.encoder [FOLDER]`.

A whole MiniLM learns first, and so shows which of its parts the tasks need. The rest are pruned away, and it
learns again. A stopped run goes on from its last epoch.
"""

import sys
from pathlib import Path

import torch
from torch import nn
from transformers import AutoTokenizer

from graphkit.cli.terminal import progress_bars
from graphkit.detection.encoder import Encoder
from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.models.fine_tuning import Lessons, as_targets, fine_tune
from graphkit.models.transformer import Transformer, export
from training.corpora import GRAPHS, WORK
from training.examples import examples
from training.pruning import prune
from training.teachers import judged, rarity

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
WHOLE = WORK / "whole"

# Half of MiniLM's heads and a quarter of its neurons.
HEADS, NEURONS = 6, 384
WHOLE_EPOCHS, EPOCHS, BATCH, RATE, DROPOUT = 1, 4, 512, 3e-4, 0.05
TEMPERATURE = 2.0  # It lets the loss see how near a harmless post comes.
_TYPICAL = 3000  # Passages for the pruning: about 50 pieces for each of a layer's neurons.


def main(out: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(SMALL).backend_tokenizer
    tokenizer.no_truncation()
    pieces, logits = judged(tokenizer)
    lessons, facets = Lessons(pieces, as_targets(logits / TEMPERATURE)), rarity(examples().filter(part="train"))

    def teach(model: Transformer, epochs: int, folder: Path) -> None:
        for module in model.modules():
            if isinstance(module, nn.Dropout):
                module.p = min(module.p, DROPOUT)
        checkpoint = WORK / f"{folder.name}.pt"
        with progress_bars() as progress:
            fine_tune(
                model,
                lambda _: lessons,
                Run(progress=progress),
                epochs=epochs,
                rate=RATE,
                facet_weights=facets,
                batch=BATCH,
                temperature=TEMPERATURE,
                checkpoint=checkpoint,
            )
        encoder = Encoder(export(model), tokenizer.to_str())
        folder.mkdir(parents=True, exist_ok=True)
        encoder.save(folder)
        checkpoint.unlink()

    torch.manual_seed(0)
    if not WHOLE.exists():
        teach(Transformer.pretrained(SMALL), WHOLE_EPOCHS, WHOLE)
    model, device = Transformer.from_onnx(Encoder.load(WHOLE).model), device_of(Run())
    prune(model.to(device), pieces[torch.randperm(len(pieces))[:_TYPICAL]].to(device), heads=HEADS, neurons=NEURONS)
    teach(model, EPOCHS, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
