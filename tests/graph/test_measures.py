import random
from dataclasses import replace

import networkx as nx
import polars as pl
import pytest

from graphkit.graph import centrality
from graphkit.graph.backbone import pruned
from graphkit.graph.measures import damped, measured
from graphkit.graph.view import View
from tests.graph.corpora import nodes_of


def view_of(graph):
    nodes = pl.DataFrame({"id": [str(node) for node in graph]}, {"id": pl.String}).with_columns(label="id", size=1)
    rows = [(str(first), str(last), "TIE", weight) for first, last, weight in graph.edges(data="weight", default=1.0)]
    schema = {"source": pl.String, "target": pl.String, "kind": pl.String, "weight": pl.Float64}
    edges = pl.DataFrame(rows, schema, orient="row")
    return View("A graph.", nodes, edges, "size", directed=graph.is_directed())


def column(view, name):
    return {int(key): value for key, value in view.nodes["id", name].iter_rows()}


@pytest.mark.parametrize("directed", [True, False])
def test_the_measures_agree_with_networkx(directed):
    graph, draw = nx.gnm_random_graph(40, 45, seed=1, directed=directed), random.Random(0)
    nx.set_edge_attributes(graph, {edge: float(draw.randint(1, 9)) for edge in graph.edges}, "weight")
    plain, found = nx.Graph(graph.edges), measured(view_of(graph))
    plain.add_nodes_from(graph)
    assert not nx.is_connected(plain)
    assert column(found, "degree") == dict(plain.degree)
    assert column(found, "pagerank") == pytest.approx(nx.pagerank(graph, tol=1e-10, max_iter=500), rel=1e-4)
    assert column(found, "betweenness") == pytest.approx(nx.betweenness_centrality(plain), rel=1e-5)
    assert column(found, "closeness") == pytest.approx(nx.closeness_centrality(plain), rel=1e-5)
    assert (found.summary.density, found.summary.estimated) == (pytest.approx(nx.density(graph)), False)


def test_eigenvector_is_of_the_largest_component():
    graph = nx.disjoint_union(nx.star_graph(4), nx.complete_graph(4))
    expected = {0: 1} | dict.fromkeys(range(1, 5), 0.5) | dict.fromkeys(range(5, 9), 0)
    assert column(measured(view_of(graph)), "eigenvector") == pytest.approx(expected)


def test_a_very_long_chain_has_no_eigenvector():
    assert measured(view_of(nx.path_graph(600))).nodes["eigenvector"].null_count() == 600


def test_communities_and_the_bridge_between_them():
    graph = nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(4))
    graph.add_edges_from([(0, 6), (0, 7), (10, 10)])
    found = measured(view_of(graph))
    assert column(found, "community") == dict.fromkeys(range(6), 0) | dict.fromkeys(range(6, 10), 1) | {10: None}
    assert found.communities.rows() == [(0, "0, 1, 2", 6), (1, "6, 7, 8", 4)]
    bridges = found.nodes.drop_nulls("bridges_to").select("id", "bridges_to", "bridge_ties")
    assert bridges.rows() == [("0", 1, 2), ("6", 0, 1), ("7", 0, 1)]
    assert found.summary.modularity == pytest.approx(
        nx.community.modularity(nx.Graph(graph.subgraph(range(10))), [range(6), range(6, 10)]), abs=1e-6
    )


def test_a_large_component_is_estimated_and_marked_while_a_small_one_stays_exact(monkeypatch):
    graph = nx.disjoint_union(nx.barabasi_albert_graph(300, 2, seed=0), nx.path_graph(3))
    exact = measured(view_of(graph))
    monkeypatch.setattr(centrality, "WORK", 90_000)
    guess, other = measured(view_of(graph)), measured(view_of(graph), seed=1)
    assert (guess.summary.estimated, guess.nodes["estimated"].all(), exact.nodes["estimated"].any()) == (
        True,
        True,
        False,
    )
    assert column(guess, "closeness") == pytest.approx(column(exact, "closeness"), rel=0.1)
    true, near = column(exact, "betweenness"), column(guess, "betweenness")
    hub = max(true, key=true.get)
    assert (near[hub], near[301]) == (pytest.approx(true[hub], rel=0.2), true[301])
    assert near == column(measured(view_of(graph)), "betweenness") != column(other, "betweenness")


def test_the_order_of_rows_does_not_matter():
    view = view_of(nx.gnm_random_graph(80, 200, seed=2, directed=True))
    mixed = replace(view, nodes=view.nodes.reverse(), edges=view.edges.reverse())
    assert measured(mixed).nodes.equals(measured(view).nodes)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_graphs_without_ties(count):
    found = measured(view_of(nx.empty_graph(count)))
    assert tuple(found.summary) == (count, 0, 0, 0, 0, False)
    assert pruned(found, 5).nodes.height == count


def test_any_view_can_be_pruned_and_keeps_the_measures_of_the_whole():
    shown = pruned(replace(measured(view_of(nx.star_graph(30))), size_by="degree"), 4)
    assert (nodes_of(shown)["0"]["degree"], shown.edges.height, shown.summary.nodes) == (30, 3, 31)


def test_damping_is_relative_to_the_usual_value():
    assert damped([0, 10, 10, 30]) == pytest.approx([0, 0.6931, 0.6931, 1.3863], abs=1e-4)
