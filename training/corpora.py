"""The public corpora as one table, and which rows a recipe may learn from."""

import os
import zlib
from functools import cache
from pathlib import Path

import polars as pl

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("GRAPHKIT_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("GRAPHKIT_WORK", ROOT / ".cache" / "training"))
GRAPHS = ROOT / "graphs"
MANIFEST = ROOT / "training" / "held-out.csv.gz"

SETS = (
    "civil-toxic-spans",
    "crisislex-t26",
    "davidson",
    "edos",
    "gab-hate",
    "goemotions",
    "hatexplain",
    "isis-fanboy",
    "jigsaw-wiki",
    "news-headlines",
    "pheme",
    "reddit-misogyny",
    "stormfront",
    "tweeteval-emoji",
    "tweeteval-emotion",
    "tweeteval-irony",
    "tweeteval-sentiment",
)


@cache
def read_set(name: str) -> pl.DataFrame:
    """One corpus, with `set` and with `group`: the thread or author where known, else the row's id."""
    if name == "pheme":
        columns = dict.fromkeys(["id", "text", "thread_id", "in_reply_to", "lang", "label"], pl.String)
        rows = pl.read_ndjson(DATA / "pheme" / "posts.jsonl.gz", schema=columns)
    else:
        rows = pl.read_csv(DATA / f"{name}.csv.gz", infer_schema=False)
    group = pl.coalesce(column for column in ("thread_id", "author", "id") if column in rows.columns)
    return rows.with_columns(set=pl.lit(name), group=group)


def share(column: str, salt: str) -> pl.Expr:
    """A number in [0, 1) for each value, the same on every machine and version of polars."""
    return pl.col(column).map_elements(
        lambda value: zlib.crc32(f"{salt}:{value}".encode()) / 2**32, return_dtype=pl.Float64
    )


def wording(column: str = "text") -> pl.Expr:
    """The letters of a text without links, handles and retweet marks, so that copies compare equal."""
    return pl.col(column).str.to_lowercase().str.replace_all(r"https?://\S+|@\w+|\brt\b|&\w+;|\P{L}", "")


@cache
def posts() -> pl.DataFrame:
    """Every row's `set`, `id`, `text` and `part`: train, validation, held-out, or copy.

    A copy repeats the wording of a row in a stricter part, and no recipe uses it.
    """
    rows = pl.concat(read_set(name).select("set", "id", "text", "group") for name in SETS)
    held = pl.read_csv(MANIFEST, infer_schema=False).with_columns(held=True)
    rank = pl.when("held").then(2).when(share("group", "validation") < 0.12).then(1).otherwise(0)
    rows = rows.join(held, on=["set", "id"], how="left", maintain_order="left").with_columns(rank=rank)
    part = pl.col("rank").replace_strict({0: "train", 1: "validation", 2: "held-out"})
    is_copy = pl.col("rank") < pl.col("rank").max().over(wording())
    return rows.select("set", "id", "text", part=pl.when(is_copy).then(pl.lit("copy")).otherwise(part))


def held_out_rows(name: str) -> pl.DataFrame:
    """A corpus's held-out rows, with all of its columns."""
    held = pl.read_csv(MANIFEST, infer_schema=False)
    return read_set(name).join(held, on=["set", "id"], how="semi", maintain_order="left")
