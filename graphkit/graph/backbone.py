"""Pruning a graph to what a person can read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from graphkit.graph.view import EDGE, View

# These were settled by looking at drawings of term and reply networks.
_NODE_TIES = 2
_HUB_TIES = 12
_HUB_REACH = 1 / 3  # A hub is tied to more than this share of the nodes, and to more than _HUB_TIES.
_NODES_A_HUB, _NODES_A_HUB_TIE = 10, 6  # Among a few dozen leading terms, nearly all would be hubs.


@dataclass(frozen=True)
class Pruning:
    """What matters most in a graph."""

    rank: Sequence[pl.Expr]
    """Of nodes, the highest first. A node for which the first is null is kept only as another's partner."""
    strength: pl.Expr = field(default_factory=lambda: pl.col("weight"))
    """Of edges. One whose strength is not above zero is dropped."""
    thin_hubs: bool = False


def pruned(view: View, limit: int, pruning: Pruning | None = None) -> View:
    """At most `limit` nodes, by default the largest, and each one's strongest ties to the others.

    A tie is all the edges between two nodes, and is as strong as the strongest of them. One cut for the
    whole graph would leave only the ties of the hubs. So would each node's own choice where a hub is every
    node's strongest tie, and `thin_hubs` is for that case.
    """
    pruning = pruning or Pruning([pl.col(view.size_by).fill_null(0)])
    ranks = {f"rank{place}": rank for place, rank in enumerate(pruning.rank)}
    ranked = view.nodes.select("id", **ranks).drop_nulls("rank0")
    order = [True] * len(ranks) + [False]
    leading = ranked.sort(*ranks, "id", descending=order, nulls_last=True)["id"].head(limit).to_list()

    source, target = pl.col("source"), pl.col("target")
    edges = view.edges.select(*EDGE, strength=pruning.strength)
    counts = (source != target) & (pl.col("strength") > 0)
    kept = _choose(leading, edges.filter(counts, source.is_in(leading) | target.is_in(leading)), limit)
    inside = source.is_in(kept) & target.is_in(kept)
    usable = edges.filter(counts, inside)
    ties = _ties(usable)
    backbone = _around_hubs(ties, len(kept)) if pruning.thin_hubs else _strongest(ties, _NODE_TIES)
    drawn = usable.join(_both_ways(backbone), on=["source", "target"], how="semi").select(EDGE)
    return replace(
        view,
        nodes=view.nodes.filter(pl.col("id").is_in(kept)),
        edges=view.edges.filter(inside).join(drawn, on=EDGE, how="semi", maintain_order="left"),
        node_posts=view.node_posts.filter(pl.col("id").is_in(kept)),
        edge_posts=view.edge_posts.filter(source.is_in(kept)).join(drawn.lazy(), on=EDGE, how="semi"),
    )


def _ties(edges: pl.DataFrame) -> pl.DataFrame:
    return _both_ways(edges.drop("kind")).group_by("source", "target").max()


def _choose(leading: Sequence[str], edges: pl.DataFrame, limit: int) -> list[str]:
    """The leading nodes, each followed by the other end of its strongest tie, lest it stand alone."""
    partners = dict(_strongest(_both_ways(edges).filter(pl.col("source").is_in(leading)), 1).iter_rows())
    return list(dict.fromkeys(end for node in leading for end in (node, partners.get(node, node))))[:limit]


def _around_hubs(ties: pl.DataFrame, nodes: int) -> pl.DataFrame:
    """Hubs choose their ties. Other nodes choose among themselves, and take a hub only for want of those."""
    reach = ties.group_by("source").agg(pl.len(), pl.col("strength").sum().round(6))
    busiest = reach.sort("len", "strength", "source", descending=True).head(nodes // _NODES_A_HUB)
    hubs = busiest.filter(pl.col("len") > max(_HUB_TIES, nodes * _HUB_REACH))["source"].implode()
    from_hub, to_hub = pl.col("source").is_in(hubs), pl.col("target").is_in(hubs)
    chosen = pl.concat(
        [
            _strongest(ties.filter(from_hub), min(_HUB_TIES, nodes // _NODES_A_HUB_TIE)),
            _strongest(ties.filter(~from_hub, ~to_hub), _NODE_TIES),
        ]
    )
    alone = ties.join(_both_ways(chosen), on="source", how="anti")
    return pl.concat([chosen, _strongest(alone, 1)])


def _both_ways(ties: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([ties, ties.with_columns(source="target", target="source")])


def _strongest(ties: pl.DataFrame, count: int) -> pl.DataFrame:
    ordered = ties.sort(-pl.col("strength"), "target")
    return ordered.group_by("source").head(count).select("source", "target")
