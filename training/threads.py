"""Rebuild the thread scorer in graphs/: the wording regression from outside PHEME, then the rest from PHEME."""

import numpy as np
import polars as pl
import safetensors.numpy

from graphkit.graph.schema import PropertyGraph
from graphkit.models.contract import Run
from graphkit.models.post_vectors import post_vectors
from graphkit.readers.values import unescape
from graphkit.threads.lessons import Labelled, labelled
from graphkit.threads.linear import WORDING, Linear, Wording
from graphkit.threads.model import RumourModel
from graphkit.threads.scoring import SHIPPED
from graphkit.threads.trees import Threads, threads_of
from training.corpora import DATA, GRAPHS, ROOT, posts
from training.pheme_vectors import pheme_vectors

MODEL = "whole-thread"  # The GNN adds nothing to it on left-out events.


def _time(column: str) -> pl.Expr:
    return pl.col(column).str.to_datetime("%a %b %d %H:%M:%S %z %Y", time_unit="us", time_zone="UTC")


def pheme() -> Labelled:
    """As a project would hold it, so a reply whose parent is missing belongs to no labelled thread."""
    rows = pl.read_ndjson(DATA / "pheme" / "posts.jsonl.gz")
    tweets = rows.select(
        "id",
        pl.col("text").map_elements(unescape, pl.String),
        _time("created_at"),
        is_repost=False,
        reposts="retweet_count",
        likes="favorite_count",
    )
    counts = {"followers": "followers", "following": "friends", "total_posts": "statuses", "listed": "listed"}
    accounts = rows["user"].struct.unnest().unique("id", keep="last", maintain_order=True)
    accounts = accounts.select("id", "verified", _time("created_at"), **{k: f"{v}_count" for k, v in counts.items()})
    edges = {
        "POSTED": rows.select(source=pl.col("user").struct["id"], target="id"),
        "REPLIES_TO": rows.select(source="id", target="in_reply_to").filter(
            pl.col("target").is_in(rows["id"].implode())
        ),
    }
    graph, roots = PropertyGraph("pheme", {"Post": tweets, "Account": accounts}, edges, {}), rows.filter("is_source")
    labels = dict(roots.select("id", pl.col("label") == "rumour").iter_rows())
    return labelled(graph, pheme_vectors(), labels, dict(roots.select("id", "event").iter_rows()))


def outside_rows() -> pl.DataFrame:
    """The `text` and `rumour` (0, 0.5 or 1) of the model-labelled training posts and contrast sentences."""
    labels = pl.read_csv(ROOT / "training" / "rumours" / "labels.csv", schema_overrides={"id": pl.String})
    rows = labels.filter(pl.col("set") != "pheme").join(
        posts().filter(part="train"), on=["set", "id"], maintain_order="left"
    )
    cells = [
        cell.split(" ", 1)
        for path in sorted((ROOT / "training" / "sentences").glob("rumours-*.tsv"))
        for line in path.read_text("utf-8").splitlines()
        for cell in line.split("\t")
    ]
    written = pl.DataFrame([{"text": text, "rumour": float("U" in marks)} for marks, text in cells])
    return pl.concat([rows.select("text", "rumour"), written])


def lone_posts(texts: list[str]) -> Threads:
    """A thread for each text, in their order, with nothing else known."""
    time = pl.Datetime("us", "UTC")
    rows = pl.DataFrame({"id": [f"{number:09}" for number in range(len(texts))], "text": texts}).with_columns(
        created_at=pl.lit(None, time), is_repost=False, reposts=None, likes=None
    )
    counts = dict.fromkeys(["followers", "following", "total_posts", "listed", "verified"], pl.Int64)
    accounts = pl.DataFrame(schema={"id": pl.String, "created_at": time, **counts})
    edges = dict.fromkeys(["POSTED", "REPLIES_TO"], pl.DataFrame(schema={"source": pl.String, "target": pl.String}))
    return threads_of(PropertyGraph("", {"Post": rows, "Account": accounts}, edges, {}), post_vectors(texts, Run()))


def wording() -> None:
    rows = outside_rows()
    # A post that the labeller could not place stands once on each side.
    rows = pl.concat([rows.with_columns(pl.col("rumour").ceil()), rows.filter(rumour=0.5).with_columns(rumour=0.0)])
    data = Labelled(
        lone_posts(rows["text"].to_list()), rows["rumour"].cast(pl.Int64).to_numpy(), np.full(len(rows), "outside")
    )
    (GRAPHS / WORDING).write_bytes(safetensors.numpy.save(Linear.fit(Wording(), data, Run())))


if __name__ == "__main__":
    wording()
    RumourModel.fit(MODEL, pheme(), Run()).save(GRAPHS / SHIPPED)
