"""Fine-tune a teacher on the labels, and have it judge the transfer set: `python -m training.teachers SEED`."""

import random
import sys
from functools import lru_cache

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score
from tokenizers import Tokenizer
from torch import Tensor

from graphkit.cli.terminal import progress_bars
from graphkit.detection.heads import COLUMNS, FACETS, HARMS, TASKS
from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.models.fine_tuning import FACET_WEIGHT, UNKNOWN, Lessons, by_length, fine_tune, pieces_of, vary, words_of
from graphkit.models.transformer import Transformer
from training.corpora import WORK
from training.examples import DISPUTABLE, examples
from training.transfer import LARGE, TRANSFER, chatter_of, large_tokenizer

EPOCHS, BATCH, RATE = 3, 96, 2e-5

# Where the guide's label overrules one that people gave for the same question, theirs keeps this much weight.
DOUBT = 0.5

# Rows with no label of the project's, drawn afresh each epoch: at most this many that their corpus calls
# harmless, and that it calls harmful.
DRAWS = {
    "civil-toxic-spans": (700, 0),
    "crisislex-t26": (1500, 0),
    "davidson": (500, 0),
    "edos": (5000, 400),
    "gab-hate": (12_000, 2000),
    "goemotions": (1500, 0),
    "hatexplain": (2000, 1500),
    "jigsaw-wiki": (800, 400),
    "news-headlines": (800, 0),
    "reddit-misogyny": (500, 20),
    "stormfront": (5000, 1000),
    "tweeteval-emoji": (600, 0),
    "tweeteval-emotion": (900, 0),
    "tweeteval-irony": (700, 0),
    "tweeteval-sentiment": (500, 0),
}


def draw(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """One epoch's rows: all that were labelled one by one, and a draw of the rest."""
    labelled = pl.col("read") | pl.col("rumour_read")
    public = rows.filter(~labelled).sample(fraction=1, shuffle=True, seed=seed)
    drawn = [
        public.filter(pl.col("set") == name, pl.max_horizontal(HARMS) == label).head(most)
        for name, limits in DRAWS.items()
        for label, most in enumerate(limits)
    ]
    return pl.concat([rows.filter(labelled), *drawn])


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


def rarity(rows: pl.DataFrame) -> dict[str, list[float]]:
    """A weight for each value of a facet. Without it, recruitment and sadness would never be answered."""
    weights = {}
    for facet, values in FACETS.items():
        counts = np.array([rows.filter(pl.col(facet) == value).height + 1.0 for value in values])
        weights[facet] = (FACET_WEIGHT * (counts.max() / counts) ** 0.35).tolist()
    return weights


def logits_of(model: Transformer, pieces: Tensor) -> NDArray[np.float16]:
    """Shape (passages, COLUMNS)."""
    device = device_of(Run())
    logits = torch.empty((len(pieces), len(COLUMNS)), dtype=torch.half, device=device)
    with torch.no_grad():
        model.to(device, torch.half).eval()
        for rows, batch, real in by_length(pieces.to(device), 1024, 0):
            logits[rows] = model(batch, real)[0]
    return np.asarray(logits.cpu())


def judged(tokenizer: Tokenizer) -> tuple[Tensor, NDArray[np.float32]]:
    """The training passages of the transfer set, and the mean of the teachers' logits for them."""
    rows = pl.read_parquet(TRANSFER)
    logits = np.mean([np.load(path) for path in sorted(WORK.glob("teacher-*.npy"))], 0, np.float32)
    train = rows["part"] == "train"
    return pieces_of(map(str.split, rows.filter(train)["words"]), tokenizer), logits[train.to_numpy()]


def report(logits: NDArray[np.float16]) -> None:
    """Print the average precision on the transfer set's validation rows that were labelled one by one."""
    rows = pl.read_parquet(TRANSFER).with_row_index().join(examples().filter(part="validation"), on=["set", "id"])
    for column, task in enumerate(TASKS):
        known = rows.filter("read" if task in HARMS else "rumour_read", pl.col(task) != 0.5)
        print(f"{task}: AP {average_precision_score(known[task], logits[known['index'], column]):.3f}")


def main(seed: int) -> None:
    # A harmful label says nothing of one passage of a long text.
    whole = (pl.col("text").str.len_chars() < 600) | (pl.max_horizontal(HARMS) == 0)
    rows, tokenizer = examples().filter(pl.col("part") == "train", whole), large_tokenizer()
    chatter = chatter_of(rows)

    @lru_cache(1)
    def lessons(epoch: int) -> Lessons:
        chance, drawn = random.Random(f"{seed} {epoch}"), draw(rows, EPOCHS * seed + epoch)
        words = (vary(words_of(text), chatter, chance) for text in drawn["text"])
        return Lessons(pieces_of(words, tokenizer), targets_of(drawn))

    torch.manual_seed(seed)
    model, weights = Transformer.pretrained(LARGE), WORK / f"teacher-{seed}.pt"
    if weights.exists():
        model.load_state_dict(torch.load(weights, weights_only=True))
    else:
        with progress_bars() as progress:
            run = Run(seed, progress=progress)
            fine_tune(model, lessons, run, epochs=EPOCHS, rate=RATE, facet_weights=rarity(rows), batch=BATCH)
        torch.save(model.state_dict(), weights)
    logits = logits_of(model, pieces_of(map(str.split, pl.read_parquet(TRANSFER)["words"]), tokenizer))
    np.save(weights.with_suffix(".npy"), logits)
    report(logits)


if __name__ == "__main__":
    main(int(sys.argv[1]))
