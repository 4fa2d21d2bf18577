"""The networks and their communities, as the page draws and lists them."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from graphkit.export.drawing import draw
from graphkit.graph.catalogue import default_network
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.selection import post_table
from graphkit.graph.views import View, view
from graphkit.report.excerpts import short
from graphkit.report.posts import Json, account, tasks
from graphkit.report.samples import Samples

MOST_NODES = 80  # In trial drawings, about the most whose labels fit beside the panel of posts on a laptop's screen.
NODE_POSTS, TIE_POSTS = 8, 3

_LARGEST, _MOST_FLAGGED = 25, 15  # Communities of one network: the largest, and those of the rest with the most flags.
_MEMBERS = 8
_PAIR = ["source", "target"]


class Kind(NamedTuple):
    """What the page needs to know of a named graph."""

    name: str
    title: str
    noun: str
    """What a node is."""
    lacking: str
    """Why it may be empty."""


_THREATS = Kind(
    "who-threatens-whom",
    "Who threatens whom",
    "account",
    "No flagged threat has both an author and an account as its target.",
)
_OTHERS = (
    Kind("accounts", "Accounts", "account", "The posts have no authors."),
    _THREATS,
    Kind("coordination", "Coordination", "account", "No two accounts are known to have posted the same thing at once."),
    Kind("hashtags", "Hashtags", "hashtag", "The posts have no hashtags."),
)


def kinds(graph: PropertyGraph) -> list[Kind]:
    terms = [
        Kind(task, f"{task.capitalize()} terms", "term", f"Too few posts are flagged for {task}.")
        for task in tasks(graph)
    ]
    return [*terms, *_OTHERS]


def network(graph: PropertyGraph, kind: Kind, samples: Samples) -> Json:
    """The drawing of a network's backbone, and the communities of the whole of it."""
    shown = view(graph, kind.name, max_nodes=MOST_NODES)
    found = kind._asdict() | {"description": shown.description, "summary": shown.summary and shown.summary._asdict()}
    if shown.nodes.is_empty():
        return found | {"nodes": [], "ties": [], "communities": []}
    # A community of this one would lump those who are threatened with those who threaten them.
    groups = [] if kind == _THREATS else _communities(graph, kind, samples)
    return found | {"directed": shown.directed, **_drawing(shown, kind, samples), "communities": groups}


def _member(row: Json, kind: Kind) -> Json:
    return (account(row) if kind.noun == "account" else None) or {"name": short(row["label"])}


def _drawing(shown: View, kind: Kind, samples: Samples) -> Json:
    # Every node gets the same square. Gephi's flat boxes would leave tied nodes too close to show an arrow.
    drawing = draw(replace(shown, nodes=shown.nodes.with_columns(label=pl.lit(""), even=1), size_by="even"))
    rows = drawing.nodes.select("id").join(shown.nodes, on="id", maintain_order="left")
    places = {key: place for place, key in enumerate(rows["id"])}
    posts = {row.pop("id"): row for row in samples.of(shown.node_posts, ["id"], NODE_POSTS).iter_rows(named=True)}
    looks = zip(rows.iter_rows(named=True), drawing.positions, drawing.node_colours, strict=True)
    nodes = [
        _member(row, kind)
        | {
            "x": round(x, 1),
            "y": round(y, 1),
            "value": row[shown.size_by],
            "colour": "#{:02x}{:02x}{:02x}".format(*colour),
            "community": row["community"],
            "communityName": short(row["community_name"] or ""),
            "degree": row.get("degree"),
            "behind": posts.get(row["id"]),
        }
        for row, (x, y), colour in looks
    ]
    # All relations from one node to another would be drawn on top of each other, so they are one tie.
    ties = (
        shown.edges.filter(pl.col("source") != pl.col("target"))
        .group_by(_PAIR)
        .agg(pl.col("kind").sort())
        .join(samples.of(shown.edge_posts, _PAIR, TIE_POSTS, copies=kind.noun == "account"), on=_PAIR)
        .sort(_PAIR)
        .select(
            pl.col(_PAIR).replace_strict(places, return_dtype=pl.Int64),
            kinds="kind",
            stressed=(pl.col("flagged") > 0) & (kind.noun != "term"),
            behind=pl.struct("total", "flagged", "sample"),
        )
    )
    return {"nodes": nodes, "ties": ties.to_dicts()}


def _communities(graph: PropertyGraph, kind: Kind, samples: Samples) -> list[Json]:
    whole = default_network(graph, kind.name).view
    members = whole.nodes.drop_nulls("community")
    posts = post_table(graph).lazy()
    links = whole.node_posts.join(members.lazy().select("id", "community"), on="id")
    # A repost counts for no account. A term or a hashtag has it only where the project lacks its original.
    if kind.noun == "account":
        links = links.join(posts.filter("is_repost"), on="post", how="anti")
    flagged = links.filter(pl.col("community") >= _LARGEST).join(posts.filter("flagged"), on="post", how="semi")
    flags = flagged.group_by("community").agg(pl.n_unique("post"))
    # All the posts behind a term are flagged.
    flags = flags.sort(-pl.col("post").cast(pl.Int64), "community").head(0 if kind.noun == "term" else _MOST_FLAGGED)
    is_chosen = pl.col("community").is_in([*range(_LARGEST), *flags.collect()["community"]])

    leading = members.filter(is_chosen).sort(whole.size_by, "id", descending=[True, False]).group_by("community")
    rows = (
        whole.communities.filter(is_chosen)
        .join(leading.agg(members=pl.struct(pl.all()).head(_MEMBERS)), on="community")
        .join(samples.of(links.filter(is_chosen), ["community"], NODE_POSTS), on="community", how="left")
        .sort("community")
    )
    return [
        {
            "community": row["community"],
            "name": short(row["name"] or ""),
            "size": row["size"],
            "members": [_member(member, kind) for member in row["members"]],
            "behind": {"total": row["total"] or 0, "flagged": row["flagged"] or 0, "sample": row["sample"] or []},
        }
        for row in rows.iter_rows(named=True)
    ]
