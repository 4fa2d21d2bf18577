"""Graphs whose nodes are posts, and the threads that they form."""

import polars as pl

from graphkit.graph.accounts import account_names
from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import Draft, among, tally, with_times
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph, looked_up, scored_tasks
from graphkit.graph.selection import post_table, thread_table
from graphkit.graph.view import View

# Enough to know a post again, once past the handles with which a reply opens.
POST_LABEL = (
    pl.col("text").str.replace(r"^(?:[\s.]*@\w+)+\s+([^@\s])", "${1}").str.head(40).str.replace_all(r"\s+", " ")
)

_TURN = 30  # Posts of one thread before the next has its turn, so that a default view shows five or more.


def post_nodes(graph: PropertyGraph, edges: pl.DataFrame) -> pl.DataFrame:
    """The posts that `edges` join, with their authors and scores."""
    scores = [column for task in scored_tasks(graph) for column in (task, f"{task}_flagged")]
    nodes = among(graph.nodes["Post"], edges).select("id", *scores)
    known = post_table(graph).select("author", "flagged", "text", id="post")
    names = account_names(graph).select(author="id", name="label")
    known = known.join(nodes, on="id", how="semi").join(names, on="author", how="left")
    # A trained task may be called `label`, and then gives way.
    return known.select("id", label=POST_LABEL, author="name", flagged="flagged").join(nodes, on="id", suffix="_score")


def themselves(nodes: pl.DataFrame) -> pl.LazyFrame:
    """The `node_posts` of posts."""
    return nodes.lazy().select("id", post="id")


def thread_properties(graph: PropertyGraph) -> pl.DataFrame:
    """For each post in the graph's order, its `thread` and `depth`, and on a root the extent of its thread."""
    posts = post_table(graph)
    places = looked_up(posts, thread_table(graph).select("post", "thread", "depth"), "post")
    extents = (
        places.hstack(posts.select("author", "created_at"))
        .group_by(post="thread")
        .agg(
            thread_posts=pl.len().cast(pl.Int64),
            thread_accounts=pl.col("author").drop_nulls().n_unique().cast(pl.Int64),
            thread_depth=pl.col("depth").max(),
            thread_last_at=pl.col("created_at").max(),
        )
    )
    return places.hstack(looked_up(posts, extents, "post"))


def threads(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """Each reply among `posts`, and the post that it answers."""
    replies = graph.edges["REPLIES_TO"].join(posts, left_on="source", right_on="post", how="semi")
    links = replies.lazy().with_columns(kind=pl.lit("REPLIES_TO"), post="source")
    places = thread_table(graph).rename({"post": "id"})
    edges = tally(links, posts).join(places.select("depth", source="id"), on="source").with_columns(weight=1.0)
    nodes = post_nodes(graph, edges).join(places, on="id")
    view = View(
        "Threads. An edge runs from a reply to the post that it answers. Dark edges run from a flagged reply. "
        "Size shows a post's ties, and colour shows community.",
        with_times(nodes, themselves(nodes), edges, post_table(graph)),
        edges,
        size_by="degree",
        stress_by="flagged_posts",
        node_posts=themselves(nodes),
        edge_posts=links,
    )
    # A post comes after its parent, and its tie to the parent is its strongest, so a pruned thread is in one piece.
    place = pl.struct(~pl.col("leads_to_flag"), "depth", "id").rank("ordinal").over("thread").cast(pl.Int64) - 1
    thread = [pl.col("flagged").sum().over("thread"), pl.len().over("thread"), pl.col("thread")]
    return Draft(view, Pruning([-(place // _TURN), *thread, -place], 1 / (pl.col("depth") + 1)))
