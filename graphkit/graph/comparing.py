"""Comparing a graph between two periods or groups."""

import re
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from graphkit.graph.drafts import Draft
from graphkit.graph.options import REST, ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.selection import in_group
from graphkit.graph.view import EDGE

Build = Callable[[PropertyGraph, pl.DataFrame, ViewOptions], Draft]

_DARK = re.compile(r" Dark edges [^.]*\.")  # In a comparison they mean something else.


def compared(build: Build, graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions, group: str) -> Draft:
    """The graph of both sides' posts together, with each side's own weights as `_a` and `_b`."""
    first = in_group(graph, posts, group)
    rest = posts.join(first, on="post", how="anti")
    second = rest if options.against == REST else in_group(graph, posts, options.against)
    both = build(graph, pl.concat([first, second.join(first, on="post", how="anti")]), options)
    nodes, edges = both.view.nodes, both.view.edges
    # In the whole graph, only some relations have a signed weight.
    weight = pl.coalesce(name for name in ("signed_weight", "weight") if name in edges)
    for side, rows in (("a", first), ("b", second)):
        # The minimum is met by both together. Applied to a side, it would show 2 against 3 as 0 against 3.
        own = build(graph, rows, replace(options, min_count=1)).view
        weights = own.edges.select(*EDGE, weight.alias(f"weight_{side}"))
        edges = edges.join(weights, on=EDGE, how="left").with_columns(pl.col(f"weight_{side}").fill_null(0))
        counts = own.node_posts.group_by("id").agg(pl.len().cast(pl.Int64).alias(f"posts_{side}")).collect()
        nodes = nodes.join(counts, on="id", how="left").with_columns(pl.col(f"posts_{side}").fill_null(0))

    a, b = pl.col("weight_a"), pl.col("weight_b")
    share_a, share_b = ((side / side.abs().sum()).fill_nan(0) for side in (a, b))
    edges = edges.with_columns(difference=(a - b).round(4), share_difference=(share_a - share_b).round(9))
    description = (
        f"{_DARK.sub('', both.view.description)} Side a is {group} ({first.height:,} posts), and side b is "
        f"{options.against} ({second.height:,} posts). Dark edges have a greater share of the weight on side a."
    )
    view = replace(both.view, description=description, nodes=nodes, edges=edges, stress_by="share_difference")
    return replace(both, view=view)
