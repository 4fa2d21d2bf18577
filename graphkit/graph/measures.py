"""Measuring a view: its density, centralities and communities."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from graphkit.graph.centrality import Values, eigenvector, path_centralities
from graphkit.graph.communities import leiden
from graphkit.graph.naming import by_labels, by_posts
from graphkit.graph.view import Summary, View

CENTRALITIES = ("degree", "pagerank", "betweenness", "closeness", "eigenvector")
MEASURES = (*CENTRALITIES, "community", "bridges_to", "bridge_ties")
"""The columns that are also properties in Cypher."""

_DIGITS = 6  # igraph's solvers differ from run to run in the last few.


def damped(values: ArrayLike) -> Values:
    """On a log scale. Counts span thousands, and the hubs' would otherwise decide everything."""
    values = np.asarray(values, np.float64)
    levels: Values = np.log1p(values / (np.median(values[values > 0]) if values.any() else 1))
    return levels


def measured(
    view: View,
    *,
    centralities: bool = True,
    texts: pl.DataFrame | None = None,
    named_by: pl.Expr | None = None,
    seed: int = 0,
) -> View:
    """`view` with the measures as columns of its nodes, and with its summary and communities.

    Communities are named from `texts`, a table of each `post` and its `text`, where that is given. Otherwise they
    take the labels of the members that lead by `named_by`, or by size. The order of the rows does not matter.
    """
    stale = (*MEASURES, "estimated", "community_name")
    view = replace(view, nodes=view.nodes.drop(name for name in stale if name != view.size_by and name in view.nodes))
    view = replace(view, nodes=view.nodes.sort("id"))
    count = view.nodes.height
    arcs = pl.DataFrame(view.ends(), ["first", "last"], orient="row").with_columns(view.edges["weight"])
    arcs = _merged(arcs.filter(pl.col("first") != pl.col("last")))
    ties = _merged(arcs.with_columns(first=pl.min_horizontal("first", "last"), last=pl.max_horizontal("first", "last")))
    graph, weights = _graph(count, ties, directed=False), damped(ties["weight"]).tolist()
    graph.es["weight"] = weights
    degrees, groups = np.array(graph.degree(), np.int64), leiden(graph, weights, seed)

    columns, estimated = pl.DataFrame({"community": pl.Series(groups, dtype=pl.Int64)}), False
    columns = columns.select(community=pl.when(pl.Series(degrees > 0)).then("community"))
    if centralities:
        parts = np.array(graph.connected_components().membership, np.int64)
        betweenness, closeness, estimated = path_centralities(graph, parts, seed)
        flows = arcs if view.directed else ties
        pagerank = _graph(count, flows, view.directed).pagerank(weights=flows["weight"].to_list())
        found = zip(CENTRALITIES[1:], (pagerank, betweenness, closeness, eigenvector(graph, parts, seed)), strict=True)
        rounded = [_rounded(pl.Series(name, values, pl.Float64)) for name, values in found]
        marks = pl.repeat(estimated, count, eager=True).alias("estimated")
        columns = pl.DataFrame([pl.Series("degree", degrees), *rounded, marks, *columns, *_bridges(ties, groups)])

    nodes = view.nodes.with_columns(columns)
    members = nodes.select("id", "label", "community", lead=pl.col(view.size_by) if named_by is None else named_by)
    names = by_labels(members) if texts is None else by_posts(members, view.node_posts, texts, seed)
    sizes = members.drop_nulls("community").group_by("community").agg(size=pl.len().cast(pl.Int64))
    links, pairs = (arcs.height, count * (count - 1)) if view.directed else (ties.height, count * (count - 1) / 2)
    modularity = round(graph.modularity(groups, weights), _DIGITS) if ties.height else 0.0
    return replace(
        view,
        nodes=nodes.join(names.rename({"name": "community_name"}), on="community", how="left", maintain_order="left"),
        summary=Summary(count, ties.height, links / max(pairs, 1), sizes.height, modularity, estimated),
        communities=sizes.join(names, on="community", how="left").select("community", "name", "size").sort("community"),
    )


def _merged(arcs: pl.DataFrame) -> pl.DataFrame:
    return arcs.group_by("first", "last").agg(pl.col("weight").sum().round_sig_figs(12)).sort("first", "last")


def _graph(count: int, ties: pl.DataFrame, directed: bool) -> Any:
    import igraph

    return igraph.Graph(count, zip(ties["first"], ties["last"], strict=True), directed=directed)


def _rounded(values: pl.Series) -> pl.Series:
    return values.fill_nan(None).round(15).round_sig_figs(_DIGITS)


def _bridges(ties: pl.DataFrame, groups: list[int]) -> pl.DataFrame:
    """For each node, the other community in which it has most neighbours, and how many."""
    group = pl.Series(groups, dtype=pl.Int64)
    across = ties.filter(group.gather(ties["first"]) != group.gather(ties["last"]))
    sides = [
        across.select(node=here, bridges_to=group.gather(across[there]))
        for here, there in (("first", "last"), ("last", "first"))
    ]
    counts = pl.concat(sides).group_by("node", "bridges_to").agg(bridge_ties=pl.len().cast(pl.Int64))
    best = counts.sort(-pl.col("bridge_ties"), "bridges_to").unique("node", keep="first")
    every = pl.select(node=pl.int_range(len(groups)))
    return every.join(best, on="node", how="left", maintain_order="left").drop("node")
