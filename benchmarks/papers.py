"""The figures of docs/papers.md, and the training times of docs/performance.md.

python -m benchmarks.papers [PART...]    # By default all. `speed` needs a quiet machine.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import polars as pl

import graphkit
from benchmarks.speed import process
from training.corpora import posts, read_set, share
from training.examples import examples

LEVELS = ["raw", "clean", "no-padding"]
TIMED_POSTS = 20_000


def public(name: str) -> pl.DataFrame:
    """A corpus with people's labels, and the project's own split of it."""
    marks = {"train": "train", "validation": "validation", "held-out": "test"}
    parts = posts().filter(pl.col("set") == name, pl.col("part") != "copy")
    return read_set(name).drop("split").join(parts.select("id", split=pl.col("part").replace(marks)), on="id")


def modelled(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of the project's own labels. Its validation rows are the test, so these are no final figures."""
    return rows.with_columns(split=pl.col("part").replace({"validation": "test"}))


def show(rows: pl.DataFrame, label: str, **options: Any) -> None:
    split: dict[str, Any] = {} if "folds" in options else {"split_column": "split"}
    found = graphkit.evaluate(rows.select("text", label, "split"), label=label, note=print, **split, **options)
    print(f"\n{label}, {options}\n{found.summary}\nModel | Accuracy | F1 | Average precision | Seconds to train")
    for result in found.results:
        cells = ("{:.3f} ({:.2f}-{:.2f})".format(*result.scores[name]) for name in ("f1", "average_precision"))
        print(result.model, f"{result.scores['accuracy'].value:.3f}", *cells, f"{result.train_seconds:.0f}", sep=" | ")
    if found.friedman:
        print(found.friedman.summary, found.friedman.mean_ranks)
    sys.stdout.flush()


def facets() -> pl.DataFrame:
    return modelled(examples().filter(pl.col("purpose").is_not_null()))


def neural() -> None:
    rows = public("stormfront")
    show(rows, "hate", models="lstm-cnn,cnn,lstm,gru,fasttext,han,vader,default")
    show(rows, "hate", models="multinomial-nb,svm", sweep={"features": ["n-grams", "bag-of-words", "tfidf"]})


def filters() -> None:
    show(public("stormfront"), "hate", models="lstm-cnn", sweep={"filters": [2, 8, 16]})


def thesis() -> None:
    show(public("stormfront"), "hate", models="thesis,textblob", sweep={"cleaning": LEVELS})
    show(facets(), "type", models="thesis")


def miws() -> None:
    show(facets(), "purpose", models="miws", settings={"grid": True, "ngrams": 3})
    show(facets(), "purpose", models="miws", settings={"grid": True, "features": "vectors"})
    show(facets(), "purpose", models="miws", settings={"ngrams": 3}, folds=3)


def thrnet() -> None:
    """As in the paper, threats and others in equal numbers. They are drawn from the same corpora."""
    rows = examples().filter(pl.col("set") != "sentences", pl.col("text").str.len_chars() < 600).drop_nulls("threat")
    rank = pl.int_range(pl.len()).over("part", "set", "threat")
    rows = rows.sort(share("id", "detthr")).filter(rank < pl.col("threat").sum().over("part", "set"))
    show(modelled(rows), "threat", models="thrnet", settings={"features": "thrnet"}, sweep={"synonyms": [True, False]})


def speed() -> None:
    """Whole commands. The neural models learn from all 20,000 posts, and are then validated on 500 more."""
    rows = read_set("gab-hate").select("text", harmful="human_degradation").head(TIMED_POSTS + 500)
    marks = pl.when(pl.int_range(pl.len()) < TIMED_POSTS).then(pl.lit("train")).otherwise(pl.lit("validation"))
    with tempfile.TemporaryDirectory() as folder:
        table, marked = Path(folder, "table.csv"), Path(folder, "marked.csv")
        rows.head(TIMED_POSTS).write_csv(table)
        rows.with_columns(split=marks).write_csv(marked)
        sweep = ("--models", "thesis", "--sweep", f"cleaning={','.join(LEVELS)}")
        process("16 classifiers at three levels", "-m", "graphkit", "evaluate", table, "--label", "harmful", *sweep)
        for name in ("lstm-cnn", "han"):
            options = ("--model", name, "--set", "epochs=1", "--split-column", "split", "--out", Path(folder, name))
            process(f"{name}, one epoch", "-m", "graphkit", "train", marked, "--label", "harmful", *options)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (neural, filters, thesis, miws, thrnet, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
