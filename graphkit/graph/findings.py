"""What the detector found, as properties and edges."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from graphkit.detection.heads import FACETS, NETWORK_OF, network_of
from graphkit.graph.people import People
from graphkit.graph.terms import term_id
from graphkit.networks.counting import count_network
from graphkit.networks.network import Network
from graphkit.text.tokens import terms, tokenize

_DETAILS: dict[str, dict[str, Any]] = {
    "threat": {"reported": pl.Boolean},
    "extremism": dict.fromkeys(FACETS, pl.String),
}
_TAKEN = frozenset("id source_id text created_at is_repost reposts likes model note author evidence targets".split())
_TAKEN |= {f"{task}_{detail}" for task, details in _DETAILS.items() for detail in details}
_ENDINGS = ("_flagged", "_status", "_verdict", "_reviewer", "_reviewed_at", "_label")


def property_name(task: str) -> str:
    """What a task is called in the graph. A user's may be called after any column."""
    name = re.sub(r"\W+", "_", task).strip("_")
    return (
        name
        if name.isidentifier() and name.lower() not in _TAKEN and not name.lower().endswith(_ENDINGS)
        else f"task_{name}_score"
    )


def findings(posts: pl.DataFrame, assessments: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Each task's columns, and the last note, for each post.

    A repost takes the scores of its original, where that is in the project.
    """
    columns, last = [], reviews.unique(["post", "task"], keep="last")

    def add(rows: pl.DataFrame, key: str, **values: pl.Expr | str) -> None:
        found = posts.select(post=key).join(rows, on="post", how="left", maintain_order="left")
        columns.extend(found.select(**values).get_columns())

    scored = {property_name(task): task for task in (*NETWORK_OF, *assessments["task"].unique())}
    for name in sorted({*scored, *last["task"].drop_nulls()}, key=lambda name: (name != "threat", name)):
        rows = assessments.filter(pl.col("task") == scored.get(name, name))
        kinds = _DETAILS.get(name, {}) | {"label": pl.String}
        details = pl.col("detail").str.json_decode(pl.Struct(kinds)).struct
        values = {f"{name}_{detail}": details.field(detail) for detail in kinds}
        if "reported" in kinds:
            values[f"{name}_reported"] = pl.when(pl.col("score").is_not_null()).then(
                details.field("reported").fill_null(False)
            )
        if not rows.select(details.field("label")).to_series().count():
            del values[f"{name}_label"]
        scores = {name: pl.col("score"), f"{name}_flagged": pl.col("flagged") == 1, f"{name}_status": pl.col("status")}
        add(rows, "scored_as", **scores, **values)
        verdict = {f"{name}_verdict": "said", f"{name}_reviewer": "reviewer", f"{name}_reviewed_at": "reviewed_at"}
        add(last.filter(pl.col("task") == name), "key", **verdict)
    add(last.filter(pl.col("task").is_null()), "key", note="said")
    return pl.DataFrame(columns)


def _details(posts: pl.DataFrame, assessments: pl.DataFrame) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    flagged = posts.join(assessments.filter(pl.col("flagged") == 1), left_on="scored_as", right_on="post")
    for row in flagged.sort("key", "task").iter_rows(named=True):
        yield row, json.loads(row["detail"])


def evidence_edges(posts: pl.DataFrame, assessments: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    """From each flagged post to the model's terms, weighted by the heaviest evidence that names the term."""
    rows = [
        (row["id"], term_id(network_of(row["task"]), term), property_name(row["task"]), item["weight"])
        for row, detail in _details(posts, assessments)
        for item in detail["evidence"]
        for term in item["terms"]
    ]
    schema = {"source": pl.String, "target": pl.String, "task": pl.String, "weight": pl.Float64}
    edges = pl.DataFrame(rows, schema=schema, orient="row").filter(pl.col("target").is_in(known.implode()))
    return edges.group_by("source", "target", "task", maintain_order=True).max()


def evidence_words(posts: pl.DataFrame, assessments: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """The `evidence` of each flagged post that has no edge for it: most trained models have no network."""
    unlinked = posts.join(edges, left_on="id", right_on="source", how="anti")
    rows = [
        (row["id"], " ".join(item["words"]))
        for row, detail in _details(unlinked, assessments)
        for item in detail["evidence"]
        if item["words"]
    ]
    words = pl.DataFrame(rows, schema={"id": pl.String, "evidence": pl.String}, orient="row")
    return words.group_by("id").agg(pl.col("evidence").unique(maintain_order=True).str.join(", "))


def target_edges(posts: pl.DataFrame, assessments: pl.DataFrame, people: People) -> pl.DataFrame:
    """From each threat to the accounts that its text aims it at. A repost threatens nobody anew."""
    own = posts.filter(~pl.col("is_repost"))
    rows = [
        (row["key"], target["kind"], target["text"].removeprefix("@"))
        for row, detail in _details(own, assessments.filter(pl.col("task") == "threat"))
        for target in detail["targets"]
    ]
    schema = {"key": pl.Int64, "kind": pl.String, "name": pl.String}
    targets = pl.DataFrame(rows, schema=schema, orient="row")
    authors, mentions = people.authors.select("key", "account"), people.mentions
    you = own.join(targets.filter(pl.col("kind") == "addressee"), on="key", how="semi")
    # Mastodon lists ann@example.social for the @ann of a text.
    objects = targets.filter(pl.col("kind") == "mention").join(mentions, on="key", suffix="_listed")
    written, listed = (pl.col(name).str.to_lowercase() for name in ("name", "name_listed"))
    first_handles = mentions.unique("key", keep="first").select("key", "account")
    candidates = {
        "reply": you.join(authors, left_on="reply_to_key", right_on="key"),
        "address": you.filter(pl.col("text").str.contains(r"^[\s.]*@")).join(first_handles, on="key"),
        "object": objects.filter((written == listed) | listed.str.starts_with(written + "@")),
    }
    found = (
        pl.concat(rows.select("key", "account", basis=pl.lit(basis)) for basis, rows in candidates.items())
        .join(authors, on=["key", "account"], how="anti", maintain_order="left")
        # "You" is one person: the parent's author where known, else the handle that opens the post.
        .filter((pl.col("basis") != "address") | pl.col("key").is_first_distinct())
        .unique(["key", "account"], keep="first", maintain_order=True)
    )
    return found.join(posts, on="key").select(source="id", target="account", basis="basis").sort("source", "target")


def own_network(posts: pl.DataFrame, task: str) -> Network:
    """The network of the project's flagged posts, each wording counted once."""
    texts = posts.filter(f"{task}_flagged")["text"].unique()
    wordings = {tuple(terms(tokenize(text))) for text in texts}
    # The paper's minimum of 3 came from 1,000 threats, and would leave nothing of a few dozen.
    min_count = 1 if len(wordings) < 50 else 2 if len(wordings) < 500 else 3
    return count_network(task, sorted(wordings), min_count=min_count)
