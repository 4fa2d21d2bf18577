"""Hashtags that are used together."""

import polars as pl

from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import Draft, either_way, near_pairs, tally
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.selection import originals
from graphkit.graph.view import EDGE, View


def hashtags(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """An edge joins two hashtags of one post."""
    often = pl.col("posts") >= (options.min_count or 1)
    uses = graph.edges["TAGGED"].select(id="target", post="source").join(originals(graph, posts), on="post", how="semi")
    nodes = tally(uses.lazy(), posts, ("id",)).filter(often)
    # In order of use, so that the most used are joined to each other in a post with too many.
    uses = uses.join(nodes, on="id").sort("post", "posts", "id").select("id", "post")
    links = near_pairs(uses, "post").select(**either_way("id"), kind=pl.lit("USED_WITH"), post="post")
    edges = tally(links, posts).filter(often).with_columns(weight=pl.col("posts").cast(pl.Float64))
    view = View(
        "Hashtags used together. Size shows posts, and colour shows community. Dark edges hold a flagged post.",
        nodes.select("id", ("#" + pl.col("id")).alias("label"), pl.exclude("id")),
        edges,
        size_by="posts",
        stress_by="flagged_posts",
        directed=False,
        node_posts=uses.lazy(),
        edge_posts=links.join(edges.lazy(), on=EDGE, how="semi"),
    )
    return Draft(view, Pruning([pl.col("posts")], thin_hubs=True), named_by=pl.col("posts"))
