"""Choosing the posts that a graph is made from."""

from datetime import datetime

import polars as pl

from graphkit.errors import InputError
from graphkit.graph.options import GROUPS, REST, read_period
from graphkit.graph.replies import reply_trees
from graphkit.graph.schema import PropertyGraph, looked_up, once, scored_harms, scored_tasks


@once
def post_table(graph: PropertyGraph) -> pl.DataFrame:
    """Each `post` with its `author`, text and time, its flag for each task, and whether it is `flagged` for a harm.

    The rows are in the order of the graph's posts.
    """
    flags = pl.col("is_repost", *(f"{task}_flagged" for task in scored_tasks(graph))).fill_null(False)
    posts = graph.nodes["Post"].select("text", "created_at", flags, post="id")
    return posts.with_columns(
        *looked_up(posts, graph.edges["POSTED"].select(author="source", post="target"), "post"),
        flagged=pl.any_horizontal(False, *(f"{task}_flagged" for task in scored_harms(graph))),
    )


@once
def thread_table(graph: PropertyGraph) -> pl.DataFrame:
    """`reply_trees` for the whole project."""
    return reply_trees(post_table(graph), graph.edges["REPLIES_TO"])


def originals(graph: PropertyGraph, posts: pl.DataFrame) -> pl.DataFrame:
    """`posts` without the reposts of others among them, which add no words of their own."""
    echoes = graph.edges["REPOSTS"].join(posts, left_on="target", right_on="post", how="semi")
    return posts.join(echoes, left_on="post", right_on="source", how="anti") if echoes.height else posts


def during(posts: pl.DataFrame, since: datetime | str | None, until: datetime | str | None) -> pl.DataFrame:
    """The posts of a period. One with no time is in no period that has an end."""
    start, end = read_period(since, until)
    posts = posts.filter(pl.col("created_at") >= start) if start else posts
    return posts.filter(pl.col("created_at") < end) if end else posts


def in_group(graph: PropertyGraph, posts: pl.DataFrame, group: str) -> pl.DataFrame:
    """Those of `posts` that are in a group such as `account:ann,bob`."""
    kind, _, listed = str(group).partition(":")
    if kind not in ("account", "source", "hashtag", "thread", "flagged"):
        since, dots, until = str(group).partition("..")
        if not dots:
            hint = " Only against can be rest." if group == REST else ""
            raise InputError(f"Cannot read the group {group!r}. Write {GROUPS}.{hint}")
        return during(posts, since, until)
    members = [_members(graph, kind, name.strip()) for name in listed.split(",")]
    return posts.filter(pl.col("post").is_in(pl.concat(members).implode()))


def _members(graph: PropertyGraph, kind: str, name: str) -> pl.Series:
    """A name that the project lacks is refused, or a slip would read as a finding."""
    posts = post_table(graph)
    if kind == "flagged":
        if name not in scored_tasks(graph):
            raise InputError(f"The project has no task {name!r}. Choose from: {', '.join(scored_tasks(graph))}.")
        return posts.filter(f"{name}_flagged")["post"]
    if kind == "source":
        found = posts["post"].filter(posts["post"].str.starts_with(f"{name}:"))
        remedy = f"Choose from: {', '.join(posts['post'].str.extract('^([^:]*)').unique().sort().head(20))}."
    elif kind == "account":
        named = pl.col("name").str.to_lowercase() == name.removeprefix("@").lower()
        accounts = graph.nodes["Account"].filter(named | (pl.col("id") == name))
        found = posts.join(accounts, left_on="author", right_on="id", how="semi")["post"]
        remedy = "Give the name or id of an account that posted."
    elif kind == "hashtag":
        found = graph.edges["TAGGED"].filter(target=name.removeprefix("#").lower())["source"]
        remedy = "The hashtags graph shows those that there are."
    else:
        threads = thread_table(graph)
        asked = graph.nodes["Post"].filter((pl.col("id") == name) | (pl.col("source_id") == name)).select(post="id")
        found = threads.join(threads.join(asked, on="post"), on="thread", how="semi")["post"]
        remedy = "Give the id of any post in it, as flagged.csv shows it."
    if found.is_empty():
        raise InputError(f"The project has no post of the {kind} {name!r}. {remedy}")
    return found
