"""The counts and rankings of the first page, and what the posts lack."""

import polars as pl

from graphkit.graph.schema import PropertyGraph
from graphkit.graph.selection import post_table
from graphkit.report.posts import Json, account, accounts, tasks

_RANKED = 10


def totals(graph: PropertyGraph) -> Json:
    posts, scored = graph.nodes["Post"], tasks(graph)
    unread = [pl.col(f"{task}_status") == "not_assessed" for task in scored]
    counts = posts.select(
        posts=pl.len(),
        reposts=pl.sum("is_repost"),
        first_at=pl.min("created_at"),
        last_at=pl.max("created_at"),
        undated=pl.col("created_at").null_count(),
        unscored=pl.col("model").null_count(),
        not_assessed=pl.any_horizontal(False, *unread).sum(),
        reported=pl.sum("threat_reported"),
    ).row(0, named=True)
    return counts | {
        "authors": graph.edges["POSTED"]["source"].n_unique(),
        "unsigned": posts.height - graph.edges["POSTED"].height,
        "replies": graph.edges["REPLIES_TO"].height,
        "models": posts.group_by("model").len().drop_nulls().sort("model").rows(),
        "highlighted": not graph.spans.is_empty(),
    }


def task_totals(graph: PropertyGraph) -> list[Json]:
    """For each task, its flagged posts, those of them with a verdict, and the score from which it flags."""
    found = []
    for task in tasks(graph):
        flagged = (
            graph.nodes["Post"].select(flag=f"{task}_flagged", score=task, verdict=f"{task}_verdict").filter("flag")
        )
        counts = flagged.select(flagged=pl.len(), reviewed=pl.count("verdict"), lowest=pl.min("score"))
        found.append({"name": task, "threshold": graph.thresholds.get(task), **counts.row(0, named=True)})
    return found


def most_threatened(graph: PropertyGraph) -> list[Json]:
    """The accounts that the most others aim threats at."""
    threats = graph.edges["TARGETS"].join(post_table(graph), left_on="source", right_on="post")
    counts = threats.group_by("target").agg(threats=pl.len(), by=pl.col("author").drop_nulls().n_unique())
    leading = counts.sort("by", "threats", "target", descending=[True, True, False]).head(_RANKED)
    named = leading.join(accounts(graph), left_on="target", right_on="author", maintain_order="left")
    return [row | {"account": account(row["account"])} for row in named.iter_rows(named=True)]


def most_flagged(graph: PropertyGraph) -> list[Json | None]:
    """The accounts that wrote the most posts flagged for a harm. Nothing that others did moves one up."""
    writers = accounts(graph).unnest("account").filter(pl.col("flagged_posts") > 0)
    leading = writers.sort("flagged_posts", "posts", "author", descending=[True, False, False]).head(_RANKED)
    return [account(row) for row in leading.iter_rows(named=True)]
