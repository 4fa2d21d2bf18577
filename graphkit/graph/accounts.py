"""What each account posted, whom its posts address, and whom they threaten."""

import re
from collections.abc import Iterable

import polars as pl

from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import Draft, among, tally, with_times
from graphkit.graph.options import TIES, ViewOptions
from graphkit.graph.people import REPOSTED
from graphkit.graph.schema import RELATIONS, PropertyGraph, scored_harms, scored_tasks
from graphkit.graph.selection import during, post_table
from graphkit.graph.view import View

_KINDS = (*TIES.values(), "TARGETS")


def account_names(graph: PropertyGraph) -> pl.DataFrame:
    """Each account's `id` and `label`: its name, or its id where it has none."""
    return graph.nodes["Account"].select("id", label=pl.coalesce("name", "id"))


def account_nodes(graph: PropertyGraph, options: ViewOptions) -> pl.DataFrame:
    """Each account with the posts that it wrote and reposted in the period, in all and flagged.

    A group does not narrow these counts: among its flagged posts alone, every account would have 3 out of 3.
    """
    written = ~pl.col("is_repost")
    counts = {"posts": written.sum(), "flagged_posts": (written & pl.col("flagged")).sum(), "reposts": (~written).sum()}
    for kind, counted in (("posts", written), ("reposts", ~written)):
        counts |= {
            f"{task}_flagged_{kind}": (counted & pl.col(f"{task}_flagged")).sum()
            for task in scored_tasks(graph)
            if not re.search("(?i)rumou?r", task)
        }
    totals = during(post_table(graph), options.since, options.until).group_by(id="author").agg(**counts)
    return (
        account_names(graph).join(totals, on="id", how="left").with_columns(pl.col(*counts).fill_null(0).cast(pl.Int64))
    )


def account_rank(graph: PropertyGraph) -> list[pl.Expr]:
    """Only what an account did itself moves it up."""
    reposted = pl.sum_horizontal(0, *(f"{task}_flagged_reposts" for task in scored_harms(graph)))
    return [pl.col("flagged_posts"), reposted, pl.col("posts")]


def authored(posts: pl.DataFrame) -> pl.LazyFrame:
    """The `node_posts` of accounts."""
    return posts.lazy().select(id="author", post="post").drop_nulls()


def account_ties(graph: PropertyGraph) -> pl.DataFrame:
    """An edge for each relation from one account to another, whose `weight` counts the posts behind it."""
    return _ties(graph, post_table(graph), _KINDS)[0]


def _credited(graph: PropertyGraph) -> pl.LazyFrame:
    """Each `post` that opens with "RT @name:" and lacks its original, with that account as its `target`."""
    reposts = post_table(graph).lazy().filter("is_repost").select(source="post", name=REPOSTED)
    reposts = reposts.join(graph.edges["REPOSTS"].lazy(), on="source", how="anti")
    names = graph.nodes["Account"].lazy().select(target="id", name=pl.col("name").str.to_lowercase())
    named = reposts.join(graph.edges["MENTIONS"].lazy(), on="source").join(names, on=["target", "name"], how="semi")
    return named.select(post="source", target="target")


def _ties(graph: PropertyGraph, posts: pl.DataFrame, kinds: Iterable[str]) -> tuple[pl.DataFrame, pl.LazyFrame]:
    parts = []
    for kind in kinds:
        links = graph.edges[kind].lazy().select(post="source", target="target")
        if RELATIONS[kind][1] == "Post":
            links = links.join(authored(post_table(graph)), left_on="target", right_on="post")
            links = links.select("post", target="id")
        if kind == "REPOSTS":
            links = pl.concat([links, _credited(graph)])
        # Whom a repost's text mentions or targets was the choice of the original's author.
        own = posts.lazy() if kind == "REPOSTS" else posts.lazy().filter(~pl.col("is_repost"))
        links = links.join(own.select("post", source="author").drop_nulls(), on="post")
        parts.append(links.select("source", "target", kind=pl.lit(kind), post="post"))
    edges = pl.concat(tally(links, posts) for links in parts)
    return edges.with_columns(weight=pl.col("posts").cast(pl.Float64)), pl.concat(parts)


def accounts(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """Who replies to, reposts, quotes, mentions and targets whom."""
    edges, links = _ties(graph, posts, sorted({TIES[by] for by in options.by.split(",")}) if options.by else _KINDS)
    nodes = among(account_nodes(graph, options), edges, posts["author"])
    view = View(
        "Who addresses whom. Size shows posts written, and colour shows community: neither judges an account. Dark "
        "edges hold a flagged post, and run from its author. Being answered, mentioned or targeted counts for "
        "nothing against an account.",
        with_times(nodes, authored(posts), edges, posts),
        edges,
        size_by="posts",
        stress_by="flagged_posts",
        node_posts=authored(posts),
        edge_posts=links,
    )
    # Flagged posts decide, the more so where they target someone. The fraction only settles draws.
    flagged = pl.col("flagged_posts") * pl.when(pl.col("kind") == "TARGETS").then(2).otherwise(1)
    # Hubs are not thinned: that many accounts address one is what an analyst has to see.
    return Draft(view, Pruning(account_rank(graph), flagged + pl.col("weight") / (pl.col("weight").sum() + 1)))


def threats(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """Who threatens whom. It has no centralities, as every one of them would put the victims first."""
    edges, links = _ties(graph, posts, ["TARGETS"])
    written = links.select(id="source", post="post").unique()
    counts = {
        "threats_written": written.group_by("id").len().collect(),
        "accounts_threatened": edges.group_by(id="source").len(),
        "threatened_by": edges.group_by(id="target").len(),
    }
    nodes = among(account_nodes(graph, options), edges)
    for name, counted in counts.items():
        nodes = nodes.join(counted.rename({"len": name}), on="id", how="left")
    view = View(
        "Who threatens whom. An edge runs from the author of flagged threats to the account that they aim at. Size "
        "shows how many an account wrote. Being threatened counts for nothing against an account.",
        with_times(nodes.with_columns(pl.col(*counts).fill_null(0).cast(pl.Int64)), written, edges, posts),
        edges,
        size_by="threats_written",
        node_posts=written,
        edge_posts=links,
    )
    # What is drawn is chosen by both sides, or an account that many threaten once each would be left out.
    involved = pl.col("threats_written") + pl.col("threatened_by")
    return Draft(view, Pruning([involved, pl.col("threats_written")]), centralities=False)
