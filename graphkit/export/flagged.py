"""flagged.csv, the queue of posts for a person to review."""

from datetime import datetime

import polars as pl

from graphkit.graph.accounts import account_names
from graphkit.graph.schema import RUMOUR, PropertyGraph, flagged_score, scored_tasks


def verdict_cell(verdict: str, reviewer: str, time: datetime) -> str:
    """A verdict that is on record. Its signature tells it from one that someone has just typed."""
    return f"{verdict} ({reviewer}, {time:%Y-%m-%dT%H:%M:%SZ})"


def queue(graph: PropertyGraph) -> pl.DataFrame:
    """Each post that is flagged for any task or was reviewed, the highest flagged score first.

    Rumours are flagged far more often than harms, so a post that is only a rumour comes after all of those.
    """
    tasks = scored_tasks(graph)
    flags, verdicts = ([f"{task}_{column}" for task in tasks] for column in ("flagged", "verdict"))
    posts = graph.nodes["Post"].filter(pl.any_horizontal(*flags, pl.col("note", *verdicts).is_not_null()))
    for task, column in zip(tasks, verdicts, strict=True):
        said = posts.select(column, f"{task}_reviewer", f"{task}_reviewed_at").iter_rows()
        posts = posts.with_columns(pl.Series(column, [one[0] and verdict_cell(*one) for one in said], pl.String))

    names = account_names(graph)
    words = graph.nodes["Term"].select("id", label="text")
    for column, labels, links in (
        ("author", names, graph.edges["POSTED"].select(post="target", id="source", rank=0)),
        (
            "evidence",
            words,
            graph.edges["EVIDENCE"].select(post="source", id="target", rank=-pl.col("weight")),
        ),
        ("targets", names, graph.edges["TARGETS"].select(post="source", id="target", rank=0)),
    ):
        listed = (
            links.join(posts, left_on="post", right_on="id", how="semi")
            .join(labels, on="id")
            .sort("rank", "label")
            .group_by(id="post")
            .agg(pl.col("label").unique(maintain_order=True).str.join(", ").alias(column))
        )
        posts = posts.update(listed, on="id") if column in posts.columns else posts.join(listed, on="id", how="left")

    harm, any_task = flagged_score(task for task in tasks if task != RUMOUR), flagged_score(tasks)
    scores = [
        column for task in tasks for column in (task, f"{task}_flagged", f"{task}_label") if column in posts.columns
    ]
    return posts.sort(-harm, -any_task, "id").select(
        "id", "author", "created_at", "is_repost", *scores, "evidence", "targets", "text", *verdicts, "note"
    )
