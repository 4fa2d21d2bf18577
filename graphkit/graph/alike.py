"""The posts and accounts that `embed` found alike."""

import polars as pl

from graphkit.errors import InputError
from graphkit.graph.accounts import account_nodes, account_rank, authored
from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import Draft, among, tally, with_times
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.threads import post_nodes, themselves
from graphkit.graph.view import EDGE, View


def _between(graph: PropertyGraph, relation: str, members: pl.Series, what: str) -> pl.DataFrame:
    if graph.edges[relation].is_empty():
        raise InputError(f"No similar {what} are known for the project's present posts. Run: graphkit embed DIR")
    edges = graph.edges[relation].filter(
        pl.col("source").is_in(members.implode()), pl.col("target").is_in(members.implode()), pl.col("similarity") > 0
    )
    return edges.with_columns(kind=pl.lit(relation), weight="similarity")


def alike_posts(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """An edge runs from a post to each of those nearest to it."""
    edges = _between(graph, "SIMILAR_TO", posts["post"], "posts")
    links = pl.concat(edges.lazy().select(*EDGE, post=end) for end in ("source", "target"))
    edges = edges.join(tally(links, posts), on=EDGE)
    nodes = post_nodes(graph, edges)
    view = View(
        "Similar posts. An edge runs from a post to one of those nearest to it. Size shows a post's ties, and colour "
        "shows community.",
        with_times(nodes, themselves(nodes), edges, posts),
        edges,
        size_by="degree",
        node_posts=themselves(nodes),
        edge_posts=links,
    )
    return Draft(view, Pruning([pl.col("flagged"), pl.col("degree")]))


def alike_accounts(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """An edge runs from an account to each of those nearest to it. Its posts are those of the first."""
    edges = _between(graph, "SIMILAR_ACCOUNT", posts["author"].drop_nulls().unique(), "accounts")
    written = tally(authored(posts), posts, ("id",)).drop("flagged_posts")
    edges = edges.join(written, left_on="source", right_on="id")
    view = View(
        "Similar accounts. An edge runs from an account to one of those nearest to it. Size shows posts written, and "
        "colour shows community. Being alike counts for nothing against an account.",
        with_times(among(account_nodes(graph, options), edges), authored(posts), edges, posts),
        edges,
        size_by="posts",
        node_posts=authored(posts),
        edge_posts=edges.lazy().select(EDGE).join(authored(posts), left_on="source", right_on="id"),
    )
    return Draft(view, Pruning(account_rank(graph)))
