"""The property graph, or any part of it, as one view."""

from collections.abc import Mapping

import polars as pl

from graphkit.graph.analysis import analysed
from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import PERIOD, Draft
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import RELATIONS, PropertyGraph, scored_harms
from graphkit.graph.threads import POST_LABEL
from graphkit.graph.view import EDGE, View
from graphkit.graph.words import DRAWN_WEIGHT

_NODE = dict.fromkeys(("id", "label", "kind"), pl.String()) | dict.fromkeys(PERIOD, pl.Datetime("us", "UTC"))
_EDGE = dict.fromkeys(EDGE, pl.String) | {"signed_weight": pl.Float64}


def as_view(description: str, nodes: Mapping[str, pl.DataFrame], edges: Mapping[str, pl.DataFrame]) -> View:
    """Tables by label and by relation as a view, which is sized by degree and so is still to be measured.

    An id is unique only within its label, so each becomes `Label:id`, and the label becomes the node's `kind`.
    An edge whose ends are not both among the nodes is left out.
    """
    joined = pl.concat([pl.DataFrame(schema=_NODE), *map(_nodes, nodes, nodes.values())], how="diagonal_relaxed")
    links = pl.concat([pl.DataFrame(schema=_EDGE), *map(_edges, edges, edges.values())], how="diagonal_relaxed")
    for end in ("source", "target"):
        links = links.join(joined, left_on=end, right_on="id", how="semi")
    links = links.with_columns(weight=pl.when(pl.col("signed_weight").is_null()).then(1.0).otherwise(DRAWN_WEIGHT))

    posts = joined.filter(kind="Post").select("id", *PERIOD, post=pl.col("id").str.strip_prefix("Post:"))
    # An edge belongs to the post that it starts from. POSTED alone ends at its post.
    made_by = pl.when(pl.col("kind") == "POSTED").then("target").otherwise("source")
    links = links.join(posts, left_on=made_by, right_on="id", how="left", coalesce=False).drop("id")
    seen = [joined.select("id", *PERIOD), *(links.select(pl.col(end).alias("id"), *PERIOD) for end in EDGE[:2])]
    times = pl.concat(seen).group_by("id").agg(pl.col("first_at").min(), pl.col("last_at").max())
    return View(
        description,
        joined.drop(*PERIOD).join(times, on="id"),
        links.drop("post"),
        size_by="degree",
        node_posts=posts.lazy().select("id", "post"),
        edge_posts=links.lazy().select(*EDGE, "post").drop_nulls(),
    )


def _nodes(label: str, table: pl.DataFrame) -> pl.DataFrame:
    names = [name for name in ("name", "text", "url", "content") if name in table]
    shown = POST_LABEL if label == "Post" and "text" in table else pl.coalesce(*names, "id").cast(pl.String)
    if label == "Post" and "created_at" in table:
        table = table.with_columns(first_at="created_at", last_at="created_at")
    # A trained task may be called `label` or `kind`.
    table = table.rename({name: f"{name}_score" for name in ("label", "kind")}, strict=False)
    return table.with_columns(id=f"{label}:" + pl.col("id"), label=shown, kind=pl.lit(label))


def _edges(relation: str, table: pl.DataFrame) -> pl.DataFrame:
    start, end = RELATIONS[relation]
    return table.rename({"weight": "signed_weight"}, strict=False).with_columns(
        source=f"{start}:" + pl.col("source"), target=f"{end}:" + pl.col("target"), kind=pl.lit(relation)
    )


def everything(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """The graph that Cypher sees. Cut to some posts, it keeps what those lead to."""
    whole = analysed(graph)
    nodes = dict(whole.nodes)
    if posts.height < nodes["Post"].height:
        nodes = _around(whole, posts["post"])
    description = "The whole property graph. Size shows a node's ties, and colour shows community: neither judges it."
    flagged = pl.any_horizontal(False, *(f"{task}_flagged" for task in scored_harms(graph))).fill_null(False)
    return Draft(as_view(description, nodes, whole.edges), Pruning([flagged, pl.col("degree")]))


def _around(graph: PropertyGraph, posts: pl.Series) -> dict[str, pl.DataFrame]:
    reached = {"Post": [posts]}
    for relation, labels in RELATIONS.items():
        if labels.count("Post") == 1:
            near, far = ("source", "target") if labels[0] == "Post" else ("target", "source")
            others = graph.edges[relation].filter(pl.col(near).is_in(posts.implode()))[far]
            reached.setdefault(labels[labels[0] == "Post"], []).append(others)
    return {
        label: graph.nodes[label].filter(pl.col("id").is_in(pl.concat(ids).implode())) for label, ids in reached.items()
    }
