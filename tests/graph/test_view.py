import polars as pl
import pytest

from graphkit.graph.view import View

NODES = pl.DataFrame({"id": ["b", "a", "c"], "label": ["<script>", "A", "C"], "posts": [2, None, 5]})
EDGES = pl.DataFrame(
    {"source": ["a", "a", "c"], "target": ["b", "b", "c"], "kind": ["X", "Y", "X"], "weight": [1.0, 2, 3]}
)


def small(directed=True):
    return View("<b>Small</b>", NODES, EDGES, "posts", directed=directed)


def test_networkx_keeps_parallel_edges_and_leaves_nulls_out():
    graph = small().to_networkx()
    assert list(graph.edges(keys=True, data="weight")) == [("a", "b", "X", 1), ("a", "b", "Y", 2), ("c", "c", "X", 3)]
    assert (graph.nodes["a"], graph.is_directed()) == ({"label": "A"}, True)
    assert not small(directed=False).to_networkx().is_directed()


def test_igraph_names_vertices_by_id():
    graph = small().to_igraph()
    assert (graph.get_edgelist(), graph.es["kind"]) == ([(1, 0), (1, 0), (2, 2)], ["X", "Y", "X"])
    assert graph.vs.find("c")["posts"] == 5


def test_torch_geometric_has_an_undirected_edge_both_ways():
    pytest.importorskip("torch", reason="the train extra is not installed")
    data = small(directed=False).to_torch_geometric()
    assert data.validate()
    assert (data.x.tolist(), data.features, data.ids) == ([[2], [0], [5]], ["posts"], ["b", "a", "c"])
    assert data.edge_index.tolist() == [[1, 1, 2, 0, 0], [0, 0, 2, 1, 1]]
    assert (data.edge_weight.tolist(), data.edge_type.tolist()) == ([1, 2, 3, 1, 2], [0, 1, 0, 0, 1])


def test_a_notebook_shows_text_as_text():
    page = small()._repr_html_()
    assert "3 nodes and 3 edges" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page
