"""Accounts that post the same text or link at nearly the same time."""

from datetime import timedelta

import polars as pl

from graphkit.graph.accounts import account_nodes
from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import TALLY, Draft, among, either_way, near_pairs, tally, with_times
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph, once
from graphkit.graph.selection import post_table
from graphkit.graph.view import EDGE, View

_SHORTEST_TEXT = 20  # Characters. Strangers write "Thank you so much!" in the same minute by chance.
_BY_HAND = r"""\b[RM]T @\w|["“]@\w+:"""  # The ways in which people marked a repost that they copied themselves.
# One message sent to many has a different handle each time, and Twitter gives one link a different short form.
_VARYING = r"(?:https?://|@)\S+\s*"
_TO_A_POST = r"/status(?:es)?/\d|/id_\d{18}"  # The second is such a link under pseudonyms.


@once
def _shares(graph: PropertyGraph) -> pl.DataFrame:
    """A row for each text and link that more than one post holds, with a `key` for it, and by time within that."""
    posts = post_table(graph).lazy().drop_nulls(["author", "created_at"])
    posts = posts.filter(~pl.col("is_repost"), ~pl.col("text").str.contains(_BY_HAND))
    wording = pl.col("text").str.replace_all(_VARYING, "").str.to_lowercase().str.strip_chars()
    texts = posts.with_columns(key=wording).filter(pl.col("key").str.len_chars() >= _SHORTEST_TEXT)
    # A quote links to the post that it quotes, which is no more than a repost does.
    quoting = pl.col("post").is_in(graph.edges["QUOTES"]["source"].implode()) & pl.col("key").str.contains(_TO_A_POST)
    links = graph.edges["LINKS_TO"].lazy().select(post="source", key="target").filter(~quoting).join(posts, on="post")
    kept = ("post", "author", "created_at", "flagged")
    shares = pl.concat(
        [
            texts.select(*kept, key=pl.col("key").hash(0), shares=pl.lit("text"), content="text"),
            links.select(*kept, key=pl.col("key").hash(1), shares=pl.lit("link"), content="key"),
        ]
    )
    return shares.collect().filter(pl.col("key").is_duplicated()).sort("key", "created_at", "post")


def bursts(graph: PropertyGraph) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `Burst` and `IN_BURST` tables. A burst is named after its first post, so a later import keeps its id."""
    pause = pl.col("created_at").diff() > timedelta(seconds=ViewOptions.within)
    runs = _shares(graph).with_columns(run=(pl.col("key").ne_missing(pl.col("key").shift()) | pause).cum_sum())
    found = (
        runs.group_by("run")
        .agg(pl.first("post", "shares", "content"), accounts=pl.n_unique("author").cast(pl.Int64), **TALLY)
        .filter(pl.col("accounts") > 1)
        .sort("first_at", "post", "shares", "content")
        .with_columns(
            id=pl.format("{}:{}:{}", "post", "shares", pl.int_range(pl.len()).over("post", "shares")),
            seconds=(pl.col("last_at") - pl.col("first_at")).dt.total_seconds(),
        )
    )
    members = runs.join(found.select("run", "id"), on="run").select(source="post", target="id")
    return found.select("id", pl.exclude("id", "run", "post")), members.sort("target", "source")


def coordination(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions) -> Draft:
    """An edge joins two accounts that shared something within the window, and weighs the things that they did."""
    shares = _shares(graph).join(posts, on="post", how="semi", maintain_order="left")
    pairs = (
        near_pairs(shares.drop("content", "flagged"), "key")
        .filter(
            pl.col("author") != pl.col("author_before"),
            pl.col("created_at") - pl.col("created_at_before") <= timedelta(seconds=options.within),
        )
        .select(
            "key", "post", "post_before", **either_way("author"), kind="SAME_" + pl.col("shares").str.to_uppercase()
        )
    )
    weights = pairs.group_by(EDGE).agg(weight=pl.n_unique("key").cast(pl.Float64))
    weights = weights.filter(pl.col("weight") >= (options.min_count or 1)).collect().lazy()
    pairs = pairs.join(weights, on=EDGE, how="semi")
    links = pl.concat(pairs.select(*EDGE, post=end) for end in ("post", "post_before")).unique()
    edges = tally(links, posts).join(weights.collect(), on=EDGE)
    written = shares.select(id="author", post="post").unique().lazy().join(links, on="post", how="semi").collect()
    counts = written.group_by("id").agg(coordinated_posts=pl.len().cast(pl.Int64))
    nodes = among(account_nodes(graph, options), edges).join(counts, on="id")
    view = View(
        f"Accounts that posted the same text or link within {options.within:,} seconds, reposts aside. Size shows how "
        "many such posts an account wrote, and colour shows community. A share button or a news feed does this too, "
        "so it proves no plan.",
        with_times(nodes, written.lazy(), edges, posts),
        edges,
        size_by="coordinated_posts",
        stress_by="flagged_posts",
        directed=False,
        node_posts=written.lazy(),
        edge_posts=links,
    )
    return Draft(view, Pruning([pl.col("coordinated_posts"), pl.col("degree")]))
