"""The table of docs/tweet-gnn.md: `python -m benchmarks.tweet_gnn [FOLDER]`, with the default detector in FOLDER.

The four models and their scores are kept, so a second run only scores the default. To train again, delete `KEPT`.
It wins a task if its interval is above the default on some test, and below it on none.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.quality import FROZEN, PUBLIC
from graphkit.detection.heads import HARMS
from graphkit.detection.loading import load_cascade
from graphkit.evaluation import metrics
from graphkit.models.contract import Examples, Run
from graphkit.models.trained import Trained
from training.corpora import GRAPHS, WORK, held_out_rows, posts
from training.examples import DISPUTABLE, examples, read_labels

KEPT = WORK / "tweet-gnn"
VARIANTS = {"joined": True, "alone": False}
"""Whether each uses the networks."""

# What one core trains in two minutes.
EPOCHS, PUBLIC_SHARE = 4, 0.4


def labelled(task: str, part: str) -> Examples:
    """The rows labelled under the guide, and a share of the others of the corpora that ask much the same question."""
    rows = examples().filter(pl.col("part") == part, pl.col(task).is_not_null(), pl.col("text").str.len_chars() < 600)
    public = rows.filter(~pl.col("read"), pl.col("set").is_in(DISPUTABLE)).sample(fraction=PUBLIC_SHARE, seed=0)
    rows = pl.concat([rows.filter("read"), public])
    return Examples(task, ("no", "yes"), rows["text"].to_list(), rows[task].cast(pl.Int64).to_numpy())


def tests(task: str) -> dict[str, pl.DataFrame]:
    """Each test's `text` and `truth`."""
    tweets = read_labels(FROZEN / "tweets.csv").filter(unclear=0).join(posts(), on=["set", "id"], maintain_order="left")
    found = {f"{name}, {label}": (held_out_rows(name), label) for name, (of, label) in PUBLIC.items() if of == task}
    return {
        title: rows.select("text", truth=pl.col(label).cast(pl.Int8)).drop_nulls()
        for title, (rows, label) in (found | {f"frozen tweets, {task}": (tweets, task)}).items()
    }


def scores(task: str, variant: str, texts: pl.Series) -> pl.DataFrame:
    """The `text`, and its score in a column called after the variant."""
    path = KEPT / f"{task}-{variant}.parquet"
    if not path.exists():
        train, validation, start = labelled(task, "train"), labelled(task, "validation"), time.process_time()
        run = Run(settings={"epochs": EPOCHS, "networks": VARIANTS[variant]})
        trained = Trained.fit("tweet-gnn", train, validation, run)
        seconds = time.process_time() - start
        print(f"{path.stem}: {len(train):,} rows ({len(validation):,} to stop), {seconds:.0f} CPU s", file=sys.stderr)
        trained.save(KEPT / path.stem)
        # Before calibration, whose rounding makes ties.
        pl.DataFrame({"text": texts, variant: trained.model.predict(texts.to_list())[:, 1]}).write_parquet(path)
    return pl.read_parquet(path)


def cells(rows: pl.DataFrame) -> tuple[list[str], str]:
    """Each system's average precision, then `joined` less each other's; and where it stands against the default."""
    labels = rows["truth"].cast(pl.Int64).to_numpy()
    truth = metrics.Truth(labels, 2, [slice(None)], np.arange(len(labels)))
    found = [
        metrics.Predictions(np.stack([1 - score, score], 1), (score >= 0.5).astype(np.int64))
        for score in rows.select("default", "joined", "alone").to_numpy().T
    ]
    values = metrics.merit(np.array([metrics.scores(truth, one) for one in found]), "average_precision")
    resampled = metrics.merit(metrics.bootstrap(truth, found, seed=0), "average_precision")
    gaps, (low, high) = values[1] - values[[0, 2]], metrics.intervals(resampled[1] - resampled[[0, 2]])
    return [
        f"{labels.sum()} of {len(labels):,}",
        *(f"{value:.3f}" for value in values),
        *(f"{gap:+.3f} ({a:+.3f} to {b:+.3f})" for gap, a, b in zip(gaps, low, high, strict=True)),
    ], "ahead" if low[0] > 0 else "behind" if high[0] < 0 else "level"


def main(folder: Path) -> None:
    detector, verdicts = load_cascade(folder), []
    print("Default", detector.version)
    print("| Test | Positives | Default | `tweet-gnn` | No networks | `tweet-gnn` − default | What the networks add |")
    print("|---" * 7 + "|")
    for task in HARMS:
        tables, standings = tests(task), []
        texts = pl.concat(tables.values())["text"].unique(maintain_order=True)
        known = pl.DataFrame({"text": texts, "default": [one.tasks[task].score for one in detector.detect_many(texts)]})
        for variant in VARIANTS:
            known = known.join(scores(task, variant, texts), on="text")
        if len(known) < len(texts):
            sys.exit(f"The test rows have changed since they were scored. Delete {KEPT}.")
        for title, rows in tables.items():
            row, standing = cells(rows.join(known, on="text", maintain_order="left"))
            print("|", " | ".join([title, *row]), "|")
            standings.append(standing)
        wins = "ahead" in standings and "behind" not in standings
        verdicts.append(f"{task}: it {'wins' if wins else 'does not win'} ({', '.join(standings)})")
    print("", *verdicts, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
