"""`analyze` on many invented posts: `python -m benchmarks.scale FOLDER [POSTS...]`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed import process
from training.corpora import read_set

_REPLIES = 0.6
_POSTS_AN_ACCOUNT = 4


def invented(count: int, seed: int) -> pl.DataFrame:
    """Distinct posts, each the halves of two real tweets, over 30 days. A few accounts write much and draw replies."""
    chance, row = np.random.default_rng(seed), np.arange(count)
    real = pl.concat(read_set(name)["text"] for name in ("pheme", "tweeteval-sentiment"))
    words = real.str.replace_all(r"@\w+ ?", "").str.split(" ").to_frame().filter(pl.col("text").list.len() > 5)
    text = pl.col("text").list
    heads, tails = (
        words.select(half(text.len() // 2).list.join(" "))["text"][chance.integers(words.height, size=2 * count)]
        for half in (text.head, text.tail)
    )
    texts = heads + " " + tails
    authors = (count // _POSTS_AN_ACCOUNT * chance.random(count) ** 3).astype(int)
    # Mostly a recent post, and often one of the few that everybody answers.
    parents, crowd = row - 1 - chance.geometric(0.002, count), chance.random(count) < 0.5
    parents = np.where(crowd, parents // 200 * 200, parents)
    table = pl.DataFrame({"row": row, "author": authors, "parent": parents, "to": authors[parents.clip(0)]})
    replies = pl.Series((chance.random(count) < _REPLIES) & (parents >= 0))
    return table.select(
        id=pl.format(f"s{seed}-{{}}", "row"),
        author=pl.format("user{}", "author"),
        created_at=pl.datetime(2026, 3, 1) + pl.duration(seconds=pl.col("row") * 30 * 86_400 // count),
        reply_to=pl.when(replies).then(pl.format(f"s{seed}-{{}}", "parent")),
        text=pl.when(replies).then(pl.format("@user{} ", "to")).otherwise(pl.lit(""))
        + texts.unique(maintain_order=True).head(count),
    )


def main(folder: Path, sizes: list[int]) -> None:
    folder.mkdir(parents=True)
    invented(1000, seed=1).write_csv(more := folder / "more.csv")
    for count in sizes:
        invented(count, seed=0).write_csv(file := folder / f"{count}.csv")
        process(f"analyze, {count:,} posts", "-m", "graphkit", "analyze", file, "--out", case := file.with_suffix(""))
        adding = "import graphkit, sys; graphkit.Project(sys.argv[1]).add(sys.argv[2])"
        process("adding 1,000 more, with no outputs", "-c", adding, case, more)


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])) or [100_000, 1_000_000])
