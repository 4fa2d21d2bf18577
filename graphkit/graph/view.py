"""View, a graph as two tables, and its hand-over to other libraries."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.errors import needs_extra

EDGE = ("source", "target", "kind")
"""The columns that tell one edge from another."""


class Summary(NamedTuple):
    """The whole network that a view was measured on, before any pruning."""

    nodes: int
    ties: int
    """Pairs of different nodes with an edge between them, in either direction."""
    density: float
    communities: int
    modularity: float
    estimated: bool
    """Whether betweenness and closeness come from a sample of the nodes."""


def _no_rows(*columns: str) -> pl.LazyFrame:
    return pl.LazyFrame(schema=dict.fromkeys(columns, pl.String))


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """A graph, ready to be drawn or handed on.

    `nodes` has a unique `id` and a `label`. `edges` has `source`, `target` and `kind`, unique together, and
    a `weight` above zero. Every other column is an attribute, where null means absent: a string, number,
    boolean or UTC time. `first_at` and `last_at` say when a node or edge was there, and a node is there
    whenever its edges are.
    """

    description: str
    nodes: pl.DataFrame
    edges: pl.DataFrame
    size_by: str
    """The numeric column of `nodes` that a node's size shows."""
    stress_by: str | None = None
    """A numeric column of `edges`. The edges where it is above zero stand out."""
    directed: bool = True
    node_posts: pl.LazyFrame = field(default_factory=lambda: _no_rows("id", "post"))
    edge_posts: pl.LazyFrame = field(default_factory=lambda: _no_rows(*EDGE, "post"))
    """These two give the id of each `post` behind a node or an edge. They are long, so they are made when asked for."""
    summary: Summary | None = None
    """None until the view is measured."""
    communities: pl.DataFrame = field(
        default_factory=lambda: pl.DataFrame(schema={"community": pl.Int64, "name": pl.String, "size": pl.Int64})
    )
    """Those of the whole network, the largest first."""

    def __repr__(self) -> str:
        return f"<View of {self.nodes.height:,} nodes and {self.edges.height:,} edges: {self.description}>"

    def _repr_html_(self) -> str:
        leading = self.nodes.sort(self.size_by, descending=True, nulls_last=True, maintain_order=True)
        return escape(repr(self)[1:-1]) + leading.head(10)._repr_html_()

    def posts(self, source: str, target: str | None = None, kind: str | None = None) -> list[str]:
        """The ids of the posts behind a node, or behind the edges from one node to another."""
        if target is None:
            rows = self.node_posts.filter(id=source)
        else:
            ways = [(source, target)] if self.directed else [(source, target), (target, source)]
            rows = pl.concat(self.edge_posts.filter(source=first, target=last) for first, last in ways)
            rows = rows.filter(kind=kind) if kind else rows
        return rows.select("post").unique().sort("post").collect().to_series().to_list()

    def ends(self) -> NDArray[np.int64]:
        """For each edge, the row numbers of its source and target in `nodes`. The shape is (edges, 2)."""
        rows, ends = self.nodes.select("id").with_row_index("row"), self.edges.select("source", "target")
        columns = [
            ends.join(rows, left_on=end, right_on="id", how="left", maintain_order="left")["row"].to_numpy()
            for end in ends.columns
        ]
        return np.column_stack(columns).astype(np.int64)

    def to_networkx(self) -> Any:
        """A MultiDiGraph, or a MultiGraph if the view has no direction. An edge's key is its kind."""
        import networkx

        graph = (networkx.MultiDiGraph if self.directed else networkx.MultiGraph)(description=self.description)
        graph.add_nodes_from((row.pop("id"), row) for row in _present(self.nodes))
        graph.add_edges_from((row.pop("source"), row.pop("target"), row["kind"], row) for row in _present(self.edges))
        return graph

    def to_igraph(self) -> Any:
        """An igraph Graph, in which a vertex's `name` is its id."""
        import igraph

        return igraph.Graph(
            self.nodes.height,
            self.ends().tolist(),
            directed=self.directed,
            graph_attrs={"description": self.description},
            vertex_attrs=self.nodes.with_columns(name="id").to_dict(as_series=False),
            edge_attrs=self.edges.drop("source", "target").to_dict(as_series=False),
        )

    def to_torch_geometric(self) -> Any:
        """A Data with `x` (nodes, features), `edge_index` (2, edges), `edge_weight` and `edge_type` (edges).

        `features` names the columns of `x`, which are the numeric and boolean ones, with 0 where absent. `ids` names
        its rows, and `kinds` the values of `edge_type`. An edge with no direction is there both ways.
        """
        with needs_extra("A graph for torch-geometric"):
            import torch

            from graphkit.geometric import torch_geometric

        features = self.nodes.select(pl.selectors.numeric() | pl.selectors.boolean()).cast(pl.Float32).fill_null(0)
        kinds = self.edges["kind"].unique().sort().to_list()
        ends, edges = self.ends(), self.edges.select("weight", pl.col("kind").cast(pl.Enum(kinds)).to_physical())
        if not self.directed:
            back = ends[:, 0] != ends[:, 1]
            ends, edges = np.vstack([ends, ends[back, ::-1]]), pl.concat([edges, edges.filter(back)])
        return torch_geometric.data.Data(
            x=torch.tensor(features.to_numpy()),
            edge_index=torch.tensor(ends).T.contiguous(),
            edge_weight=torch.tensor(edges["weight"].to_numpy(), dtype=torch.float32),
            edge_type=torch.tensor(edges["kind"].cast(pl.Int64).to_numpy()),
            ids=self.nodes["id"].to_list(),
            features=features.columns,
            kinds=kinds,
        )


def _present(table: pl.DataFrame) -> list[dict[str, Any]]:
    return [{name: value for name, value in row.items() if value is not None} for row in table.iter_rows(named=True)]
