"""What the detector found, as properties and edges."""

import re
from typing import Any

import polars as pl

from graphkit.detection.heads import FACETS, NETWORK_OF, network_of
from graphkit.graph.people import People
from graphkit.graph.schema import looked_up
from graphkit.graph.terms import term_ids

_DETAILS: dict[str, dict[str, Any]] = {
    "threat": {"reported": pl.Boolean},
    "extremism": dict.fromkeys(FACETS, pl.String),
}
_TAKEN = frozenset("id source_id text created_at is_repost reposts likes model note author evidence targets".split())
_TAKEN |= set("thread depth thread_posts thread_accounts thread_depth thread_last_at thread_rumour".split())
_TAKEN |= set("post accounts hashtags threads coordination all report".split())
_TAKEN |= {f"{task}_{detail}" for task, details in _DETAILS.items() for detail in details}
_ENDINGS = ("_flagged", "_status", "_verdict", "_reviewer", "_reviewed_at", "_label")

_DECODED_AT_ONCE = 5000
_SPAN, _WORDS = pl.List(pl.Int64), pl.List(pl.String)
_EVIDENCE = pl.Struct(
    {"kind": pl.String, "words": _WORDS, "weight": pl.Float64, "spans": pl.List(_SPAN), "terms": _WORDS}
)
_TARGET = pl.Struct({"kind": pl.String, "text": pl.String, "span": _SPAN})
_DETAIL = pl.Struct({"evidence": pl.List(_EVIDENCE), "targets": pl.List(_TARGET)})
_ENDS = {"start": pl.col("span").list.first(), "end": pl.col("span").list.last()}


def property_name(task: str) -> str:
    """What a task is called in the graph. A user's may be called after any column."""
    name = re.sub(r"\W+", "_", task).strip("_")
    return (
        name
        if name.isidentifier() and name.lower() not in _TAKEN and not name.lower().endswith(_ENDINGS)
        else f"task_{name}_score"
    )


def _decoded(details: pl.Series, fields: pl.Struct) -> pl.Series:
    """A part at a time, because the parser takes several times the room of the JSON that it is given."""
    starts = range(0, len(details) + 1, _DECODED_AT_ONCE)
    return pl.concat(details.slice(start, _DECODED_AT_ONCE).str.json_decode(fields) for start in starts)


def findings(posts: pl.DataFrame, assessments: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Each task's columns, and the last note, for each post.

    A repost takes the scores of its original, where that is in the project.
    """
    columns, last = list[pl.Series](), reviews.unique(["post", "task"], keep="last")

    def add(rows: pl.DataFrame, key: str, **values: pl.Expr | str) -> None:
        columns.extend(looked_up(posts.select(post=key), rows.select("post", **values), "post"))

    scored = {property_name(task): task for task in (*NETWORK_OF, *assessments["task"].unique())}
    for name in sorted({*scored, *last["task"].drop_nulls()}, key=lambda name: (name != "threat", name)):
        rows = assessments.filter(pl.col("task") == scored.get(name, name))
        kinds = _DETAILS.get(name, {}) | {"label": pl.String}
        rows, details = rows.with_columns(_decoded(rows["detail"], pl.Struct(kinds))), pl.col("detail").struct
        values = {f"{name}_{detail}": details.field(detail) for detail in kinds}
        if "reported" in kinds:
            values[f"{name}_reported"] = pl.when(pl.col("score").is_not_null()).then(
                details.field("reported").fill_null(False)
            )
        if not rows.select(details.field("label")).to_series().count():
            del values[f"{name}_label"]
        status = pl.col("status").cast(pl.String)
        scores = {name: pl.col("score"), f"{name}_flagged": pl.col("flagged") == 1, f"{name}_status": status}
        add(rows, "scored_as", **scores, **values)
        verdict = {f"{name}_verdict": "said", f"{name}_reviewer": "reviewer", f"{name}_reviewed_at": "reviewed_at"}
        add(last.filter(pl.col("task") == name), "key", **verdict)
    add(last.filter(pl.col("task").is_null()), "key", note="said")
    return pl.DataFrame(columns)


class Details:
    """The evidence and targets of the flagged posts. A repost has those of its original."""

    def __init__(self, posts: pl.DataFrame, assessments: pl.DataFrame) -> None:
        flagged = assessments.filter(flagged=1).select(pl.col("task").cast(pl.String), "detail", scored_as="post")
        tasks = flagged["task"].unique()
        rows = (
            posts.select("key", "id", "scored_as", "is_repost", "text", "reply_to_key")
            .join(flagged, on="scored_as")
            .sort("key", "task")
        )
        self._rows = rows.with_columns(
            _decoded(rows["detail"], _DETAIL),
            pl.col("task").replace({task: property_name(task) for task in tasks}),
            network=pl.col("task").replace({task: network_of(task) for task in tasks}),
        ).unnest("detail")

    def _each(self, column: str, *kept: str) -> pl.LazyFrame:
        return self._rows.lazy().select("id", *kept, column).explode(column).drop_nulls(column).unnest(column)

    def evidence_edges(self, known: pl.Series) -> pl.DataFrame:
        """From each flagged post to the model's terms, weighted by the heaviest evidence that names the term."""
        named = self._each("evidence", "task", "network").select("id", "task", "network", "terms", "weight")
        edges = named.explode("terms").select(
            source="id", target=term_ids(pl.col("network"), "terms"), task="task", weight="weight"
        )
        edges = edges.filter(pl.col("target").is_in(known.implode()))
        return edges.group_by("source", "target", "task", maintain_order=True).max().collect()

    def evidence_words(self, edges: pl.DataFrame) -> pl.DataFrame:
        """The `evidence` of each flagged post that has no edge for it: most trained models have no network."""
        words = self._each("evidence").filter(~pl.col("id").is_in(edges["source"].unique().implode()))
        words = words.select("id", evidence=pl.col("words").list.join(" ")).filter(pl.col("evidence") != "")
        return words.group_by("id").agg(pl.col("evidence").unique(maintain_order=True).str.join(", ")).collect()

    def spans(self) -> pl.DataFrame:
        """The table `PropertyGraph.spans`."""
        own = self._each("evidence", "task", "key", "scored_as").filter(key=pl.col("scored_as"))
        spans = own.select("id", "task", "kind", "weight", span="spans").explode("span").drop_nulls("span")
        return spans.select(pl.col("id").alias("post"), "task", "kind", "weight", **_ENDS).collect()

    def targets(self) -> pl.DataFrame:
        """The table `PropertyGraph.targets`."""
        own = self._each("targets", "task", "key", "scored_as").filter(key=pl.col("scored_as"))
        return own.select(pl.col("id").alias("post"), "task", "kind", "text", **_ENDS).collect()

    def target_edges(self, people: People) -> pl.DataFrame:
        """From each threat to the accounts that its text aims it at. A repost threatens nobody anew."""
        own = self._rows.filter(task="threat", is_repost=False).select("key", "id", "text", "reply_to_key")
        targets = (
            self._each("targets", "task", "key")
            .filter(task="threat")
            .select("key", "kind", name=pl.col("text").str.strip_prefix("@"))
            .collect()
        )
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
        return found.join(own, on="key").select(source="id", target="account", basis="basis").sort("source", "target")
