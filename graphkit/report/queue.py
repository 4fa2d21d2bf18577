"""The review queue: a row for each flagged wording, and as many rows as fit."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from graphkit.graph.schema import RUMOUR, PropertyGraph
from graphkit.report.excerpts import short
from graphkit.report.posts import LONGEST_ID, Json, account, accounts, aimed_at, cards, fitting, ordered, tasks

MOST_COPIES = 30  # Listed in one row. The rest are counted.

_SHARE = 0.6  # Of the room that is left, a task may fill this much. Threats come first, and lose none to the others.
_MOST_ROWS = 5_000  # For one task: a row every six seconds of a shift.
_MOST_RUMOURS = 1_500  # A breaking story makes thousands, and they are the least urgent.
_WAITS, _RUMOUR_WAITS = 2, 1  # How urgently a flag wants its verdict. queue.js knows these too.
_VARYING = r"^rt\s+@\S+|(?:https?://|@)\S+"


class Extent(NamedTuple):
    """How much of one task's flagged posts the queue holds."""

    posts: int
    rows: int
    kept_posts: int
    kept_rows: int


class Queue(NamedTuple):
    rows: list[bytes]
    """As JSON, in the order in which they should be read."""
    numbers: pl.Series
    """The post that each row shows."""
    extents: dict[str, Extent]


def review_queue(graph: PropertyGraph, room: int) -> Queue:
    """The rows that fit into `room` bytes. Task by task, those with no verdict come first, by score."""
    scored = tasks(graph)
    if not scored:
        return Queue([], pl.Series(dtype=pl.UInt32), {})
    members = _members(graph, scored)
    folded = members.group_by("copy").agg(
        pl.first("number", "scores"),
        pl.max("urgency"),
        count=pl.len(),
        authors=pl.col("author").drop_nulls().n_unique(),
    )
    rows, numbers = list[bytes](), list[int]()
    for task in scored:
        score = pl.col("scores").struct.field(task)
        waiting = folded.filter(score.is_not_null(), ~pl.col("number").is_in(numbers))
        waiting = waiting.sort(-pl.col("urgency"), -score, "number")
        waiting = waiting.head(_MOST_RUMOURS if task == RUMOUR else _MOST_ROWS)
        kept = fitting(_rows(graph, waiting, members), int(room * _SHARE))
        rows += kept
        numbers += waiting["number"].head(len(kept)).to_list()
        room -= len(b",".join(kept))
    extents = {}
    for task in scored:
        every = folded.filter(pl.col("scores").struct.field(task).is_not_null())
        shown = every.filter(pl.col("number").is_in(numbers))
        extents[task] = Extent(int(every["count"].sum()), every.height, int(shown["count"].sum()), shown.height)
    return Queue(rows, pl.Series(numbers, dtype=pl.UInt32), extents)


def _members(graph: PropertyGraph, scored: list[str]) -> pl.DataFrame:
    """The flagged posts. Those of one `copy` have the same flags, and differ only in case, spacing, handles and links.

    The first of them is the one to show: it wants a verdict most, and is no repost unless all are.
    """
    flags = [pl.col(f"{task}_flagged").fill_null(False) for task in scored]
    posts = graph.nodes["Post"].filter(pl.any_horizontal(flags))
    posts = posts.select(
        post="id",
        scores=pl.struct(pl.when(flag).then(task) for task, flag in zip(scored, flags, strict=True)),
        urgency=pl.max_horizontal(
            (flag & pl.col(f"{task}_verdict").is_null()).cast(pl.Int8) * (_RUMOUR_WAITS if task == RUMOUR else _WAITS)
            for task, flag in zip(scored, flags, strict=True)
        ),
        flags=pl.struct(flags).hash(),
    )
    members = (
        ordered(graph).select("number", "post", "author", "created_at", "is_repost", "text").join(posts, on="post")
    )
    # A platform cuts a repost's text short, so its original's stands in for it.
    sources = (
        graph.edges["REPOSTS"].join(members, left_on="target", right_on="post").select(post="source", source="text")
    )
    text = pl.coalesce("source", "text")
    wording = text.str.to_lowercase().str.replace_all(_VARYING, "").str.replace_all(r"\s+", "")
    copy = pl.struct("flags", wording=pl.when(wording != "").then(wording).otherwise(text).hash()).hash()
    members = members.join(sources, on="post", how="left").with_columns(copy=copy)
    return members.drop("text", "source", "flags").sort(-pl.col("urgency"), "number")


def _rows(graph: PropertyGraph, folded: pl.DataFrame, members: pl.DataFrame) -> Iterator[Json]:
    others = members.join(folded.filter(pl.col("count") > 1), on="copy", how="semi", maintain_order="left")
    times = others.group_by("copy").agg(first_at=pl.min("created_at"), last_at=pl.max("created_at"))
    listed = (
        others.group_by("copy")
        .head(MOST_COPIES)
        .join(accounts(graph), on="author", how="left")
        .join(aimed_at(graph), on="post", how="left")
        .sort("created_at", "post")
        .group_by("copy")
        .agg(listed=pl.struct("post", "account", "created_at", "is_repost", "urgency", "targets"))
    )
    folded = folded.join(listed.join(times, on="copy"), on="copy", how="left", maintain_order="left")
    for card, row in zip(cards(graph, folded), folded.iter_rows(named=True), strict=True):
        card["open"] = row["urgency"]
        if row["count"] > 1:
            card["copies"] = {name: row[name] for name in ("count", "authors", "first_at", "last_at")}
            card["copies"]["listed"] = [_copy(one) for one in row["listed"]]
        yield card


def _copy(row: Json) -> Json:
    copy = {
        "id": short(row["post"], LONGEST_ID),
        "author": account(row["account"]),
        "at": row["created_at"],
        "repost": row["is_repost"],
        "open": row["urgency"],
        "targets": [short(name) for name in row["targets"] or ()],
    }
    return {name: value for name, value in copy.items() if value}
