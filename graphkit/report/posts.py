"""Posts as the page shows them, and how many of them fit."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson
import polars as pl

from graphkit.detection.heads import FACETS, HARMS
from graphkit.graph.accounts import account_names, account_nodes
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import RUMOUR, PropertyGraph, flagged_score, once, scored_tasks
from graphkit.graph.selection import post_table
from graphkit.report.excerpts import Mark, pieces, short

Json = dict[str, Any]

LONGEST = 1_200  # Characters of one post: about ten lines of the queue.
LONGEST_ID = 200
_LONGEST_CONTEXT = 280  # Of a parent or a note: one tweet.
_MOST_TARGETS = 10
_EDGE_WORDS = 4  # Those of the two heaviest edges. With all five, nearly every word of a tweet is highlighted.


def encoded(value: object) -> bytes:
    """JSON that cannot end the script element that it stands in."""
    return orjson.dumps(value).replace(b"<", b"\\u003c")


def fitting(values: Iterable[Json], room: int) -> list[bytes]:
    """The first values, encoded, that fit into `room` bytes."""
    kept = []
    for data in map(encoded, values):
        if (room := room - len(data) - 1) < 0:
            break
        kept.append(data)
    return kept


@once
def tasks(graph: PropertyGraph) -> list[str]:
    """The tasks that some post has a score for: the harms first, and rumours last."""
    scored = [task for task in scored_tasks(graph) if graph.nodes["Post"][task].count()]
    return sorted(scored, key=lambda task: (HARMS.index(task) if task in HARMS else len(HARMS), task == RUMOUR))


def harms(graph: PropertyGraph) -> list[str]:
    return [task for task in tasks(graph) if task in HARMS]


@once
def ordered(graph: PropertyGraph) -> pl.DataFrame:
    """`post_table`, with the posts that most need a look first. The page knows a post by its `number` here."""
    scores = graph.nodes["Post"].select("id", harm=flagged_score(harms(graph)), other=flagged_score(tasks(graph)))
    order = pl.arg_sort_by("is_repost", -pl.col("harm"), -pl.col("other"), "created_at", "post", nulls_last=True)
    rows = post_table(graph)
    return rows[rows.hstack(scores).select(order).to_series()].with_row_index("number")


@once
def accounts(graph: PropertyGraph) -> pl.DataFrame:
    """Each `author` with its `account`: all that the page says of one, wherever it names it."""
    shown = pl.struct("label", "posts", "flagged_posts")
    return account_nodes(graph, ViewOptions()).select(author="id", account=shown)


def account(row: Json | None) -> Json | None:
    """From a row that has an account's `label`, `posts` and `flagged_posts`."""
    return row and {"name": short(row["label"]), "flagged": row["flagged_posts"], "posts": row["posts"]}


@once
def aimed_at(graph: PropertyGraph) -> pl.DataFrame:
    """Each `post` with the names of the accounts that are its `targets`."""
    named = graph.edges["TARGETS"].join(account_names(graph), left_on="target", right_on="id")
    return named.group_by(post="source").agg(targets=pl.col("label").sort().head(_MOST_TARGETS))


def cards(graph: PropertyGraph, wanted: pl.DataFrame) -> Iterator[Json]:
    """The posts whose `number` is in `wanted`, in that order. Each is made only when it is asked for."""
    rows = ordered(graph).select("number", "post", "author")[wanted["number"]]
    parents = (
        graph.edges["REPLIES_TO"]
        .join(rows, left_on="source", right_on="post", how="semi")
        .join(post_table(graph), left_on="target", right_on="post")
        .join(account_names(graph), left_on="author", right_on="id", how="left")
        .select(post="source", parent=pl.struct("text", "label"))
    )
    # A user's task may be called after any column that is joined here.
    found = graph.nodes["Post"].join(rows, left_on="id", right_on="post", how="semi")
    found = found.select(post="id", found=pl.struct(pl.all()))
    rows = rows.join(accounts(graph), on="author", how="left", maintain_order="left")
    for table in (found, parents, aimed_at(graph), _marks(graph, rows)):
        rows = rows.join(table, on="post", how="left", maintain_order="left")
    return (_card(row, tasks(graph)) for row in rows.iter_rows(named=True))


def _marks(graph: PropertyGraph, rows: pl.DataFrame) -> pl.DataFrame:
    """Each `post` with its `marks`: the evidence of each task and kind in turn, the heaviest first, then targets."""
    spans, targets = (table.join(rows, on="post", how="semi") for table in (graph.spans, graph.targets))
    # The stretch that scored highest is often the whole post, and tells nothing where single words are known.
    stretch = pl.col("kind") == "span"
    spans = spans.filter(~stretch | stretch.all().over("post", "task"))
    turn = pl.col("weight").rank("ordinal", descending=True).over("post", "task", "kind")
    spans = spans.filter((pl.col("kind") != "edge") | (turn <= _EDGE_WORDS))
    parts = [
        spans.sort(turn, "start").select("post", "start", "end", kind=pl.lit("evidence")),
        targets.drop_nulls("start").select("post", "start", "end", kind=pl.lit("target")),
    ]
    marks = pl.concat(parts).unique(maintain_order=True)
    return marks.group_by("post").agg(marks=pl.struct("start", "end", "kind"))


def _card(row: Json, scored: list[str]) -> Json:
    post, parent = row["found"], row["parent"]
    card = {
        "number": row["number"],
        "id": short(row["post"], LONGEST_ID),
        "author": account(row["account"]),
        "at": post["created_at"],
        "repost": post["is_repost"],
        "text": pieces(post["text"], [Mark(**mark) for mark in row["marks"] or ()], LONGEST),
        "length": len(post["text"]) > LONGEST and len(post["text"]),
        "flags": {task: round(post[task], 3) for task in scored if post[f"{task}_flagged"]},
        "verdicts": {task: post[f"{task}_verdict"] for task in scored if post[f"{task}_verdict"]},
        "details": [short(detail) for detail in _details(post, scored)],
        "targets": [short(name) for name in row["targets"] or ()],
        "parent": parent and {"name": short(parent["label"] or ""), "text": short(parent["text"], _LONGEST_CONTEXT)},
        "note": short(post["note"] or "", _LONGEST_CONTEXT),
    }
    return {name: value for name, value in card.items() if value or name in ("number", "text")}


def _details(post: Json, scored: list[str]) -> Iterator[str]:
    if post.get("threat_reported"):
        yield "reports a threat"
    described = [*(f"extremism_{facet}" for facet in FACETS), *(f"{task}_label" for task in scored)]
    yield from (post[column] for column in described if post.get(column) not in (None, "unsure"))
