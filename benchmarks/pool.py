"""Choose held-out tweets to label as a test: `python -m benchmarks.pool DEPTH` prints their set and id.

Each system brings its top DEPTH for each task, and a random draw brings as many as one system does.
"""

import sys

import polars as pl

from benchmarks.scoring import with_scores
from graphkit import load_detector
from graphkit.detection.heads import HARMS
from training.corpora import posts, read_set, share, wording

# Detoxify reads 20 to 30 posts a second on 2 cores, so both systems rank a seeded sample of the held-out rows.
SAMPLE = {"pheme": 6000, "davidson": 4000, "isis-fanboy": 3000, "tweeteval": 3000}


def candidates() -> pl.DataFrame:
    """Distinct held-out tweets in a seeded random order."""
    sources = read_set("pheme").filter(pl.col("in_reply_to").is_null())["id"]
    family = pl.col("set").str.replace(r"^tweeteval-(emotion|sentiment|irony)$", "tweeteval")
    return (
        posts()
        .filter(pl.col("part") == "held-out", family.is_in(list(SAMPLE)), wording().str.len_chars() >= 8)
        .filter((pl.col("set") != "pheme") | ~pl.col("id").is_in(sources.implode()))
        .sort(share("id", "pool"))
        .filter(wording().is_first_distinct())
        .filter(pl.int_range(pl.len()).over(family) < family.replace_strict(SAMPLE))
    )


def pool(rows: pl.DataFrame, depth: int) -> pl.DataFrame:
    """From rows in a random order that have a `graphkit_<task>` and a `detoxify_<task>` score."""
    tops = [rows.top_k(depth, by=f"{system}_{task}") for system in ("graphkit", "detoxify") for task in HARMS]
    return pl.concat([*tops, rows.head(depth * len(HARMS))]).select("set", "id").unique().sort("set", "id")


if __name__ == "__main__":
    print(pool(with_scores(candidates(), load_detector()), int(sys.argv[1])).write_csv(), end="")
