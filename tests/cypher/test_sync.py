import dataclasses
import itertools
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from graphkit.cypher.sync import SyncReport, sync
from graphkit.cypher.tables import Batch
from graphkit.errors import ServerError
from graphkit.graph.analysis import analysed
from graphkit.networks.network import Network, Stats
from tests.cypher.cut_off import cut_off
from tests.cypher.known_graph import known_graph
from tests.cypher.town import POSTS, Exclamations, town
from tests.graph.corpora import graph_of
from tests.neo4j_server import empty, run_cypher

NOTHING = SyncReport(written=0, removed=0)


def size(graph):
    return sum(len(table) for table in (*graph.nodes.values(), *graph.edges.values()))


def contents(server):
    """Every node and edge but the ledger's, in an order that does not depend on how they got there."""
    rows = run_cypher(
        server,
        "MATCH (n:!Graphkit) RETURN labels(n) AS kind, properties(n) AS p UNION ALL "
        "MATCH (a)-[e]->(b) RETURN [a.id, type(e), b.id] AS kind, properties(e) AS p",
    )
    return sorted(repr((row["kind"], sorted(row["p"].items()))) for row in rows)


def fresh_contents(server, graph):
    sync(graph, empty(server))
    return contents(server)


def later_graph():
    """Without x:1, with a score changed, a score gone, a column gone, and another counted network."""
    counted = Network("threat", {"kill": Stats(1, 1.0), "vermin": Stats(1, 1.0)}, {})
    graph = known_graph(without=["x:1"], counted=counted)
    posts = graph.nodes["Post"].drop("extremism").with_columns(pl.col("threat").replace([0.6, 0.2], [0.7, None]))
    targets = graph.edges["TARGETS"].drop("basis")
    return dataclasses.replace(graph, nodes={**graph.nodes, "Post": posts}, edges={**graph.edges, "TARGETS": targets})


def test_a_first_sync_writes_everything_and_a_repeat_nothing(neo4j, monkeypatch):
    monkeypatch.setattr("graphkit.cypher.tables._BATCH_ROWS", 4)
    graph, steps = known_graph(), []
    assert sync(graph, neo4j, progress=lambda *step: steps.append(step)) == SyncReport(size(graph), 0)
    assert steps[-1][1:] == (size(graph), size(graph))
    assert len(contents(neo4j)) == size(graph)
    constrained = run_cypher(neo4j, "SHOW CONSTRAINTS YIELD labelsOrTypes RETURN labelsOrTypes[0] AS label")
    assert {row["label"] for row in constrained} >= graph.nodes.keys()

    ledger = "MATCH (e:Graphkit) RETURN properties(e) AS entry ORDER BY e._graphkit_id"
    before = run_cypher(neo4j, ledger)
    monkeypatch.delattr(Batch, "run")
    assert sync(graph, neo4j) == NOTHING
    assert run_cypher(neo4j, ledger) == before


def test_only_what_changed_is_written(neo4j):
    sync(known_graph(), neo4j)
    # The post x:2 has an author, a parent, a target and one term.
    assert sync(known_graph(without=["x:2"]), neo4j) == SyncReport(written=0, removed=5)
    assert sync(known_graph(), neo4j) == SyncReport(written=5, removed=0)


def test_what_the_project_no_longer_has_is_removed(neo4j):
    sync(known_graph(), neo4j)
    sync(later_graph(), neo4j)
    assert sync(later_graph(), neo4j) == NOTHING
    assert contents(neo4j) == fresh_contents(neo4j, later_graph())


def test_bursts_communities_and_neighbours_go_with_their_posts(neo4j):
    assert sync(town(), neo4j) == SyncReport(size(town()), 0)
    assert sync(town(), neo4j) == NOTHING
    fewer = analysed(dataclasses.replace(graph_of(POSTS[:3], Exclamations()), project=town().project))
    sync(fewer, neo4j)
    assert contents(neo4j) == fresh_contents(neo4j, fewer)


def test_changes_made_to_graphkits_own_data_are_undone(neo4j):
    expected = fresh_contents(neo4j, known_graph())
    for statement in (
        "MATCH (p:Post {id: 'x:1'}) SET p.threat = 'low', p.created_at = 'today' REMOVE p.text",
        "MATCH (p:Post {id: 'x:5'}) DETACH DELETE p",
        "MATCH (a)-[e:TAGGED]->(b) CREATE (a)-[twin:TAGGED]->(b) SET twin = properties(e)",
        "MATCH (:Term {network: 'threat'})-[e:CO_OCCURS]->() SET e.weight = 9",
    ):
        run_cypher(neo4j, statement)
    sync(known_graph(), neo4j)
    assert contents(neo4j) == expected


def test_what_is_not_graphkits_is_left_alone(neo4j):
    run_cypher(
        neo4j,
        "CREATE (:Account {id: 'x:b', mine: 1})-[:POSTED {mine: 2}]->"
        "(:Post {id: 'x:1', extremism: 5, mine: 3}), "
        "(:Post {id: 'x:1', mine: 4}), (:Term {network: 'my own', text: 'kill', mine: 5})",
    )
    sync(known_graph(), neo4j)
    run_cypher(
        neo4j,
        "MATCH (p:Post {source_id: '5'})-[t:TARGETS]->(cat) SET p.mine = 6, p:Seen, t.mine = 7 "
        "CREATE (p)-[:TARGETS {basis: 'hunch', mine: 8}]->(cat), (:Note {mine: 9})-[:ABOUT {mine: 10}]->(p)",
    )
    sync(later_graph(), neo4j)
    rows = run_cypher(
        neo4j,
        "CALL () { MATCH (x) RETURN x UNION ALL MATCH ()-[x]->() RETURN x } "
        "WITH x WHERE x.mine IS NOT NULL RETURN properties(x) AS x ORDER BY x.mine",
    )
    mine = {row["x"].pop("mine"): row["x"] for row in rows}
    assert list(mine) == list(range(1, 11))
    assert mine[3] == {"id": "x:1", "extremism": 5}
    assert mine[5] == {"network": "my own", "text": "kill"}
    assert mine[8] == {"basis": "hunch"}
    assert run_cypher(neo4j, "MATCH (p:Seen) RETURN p.id AS id") == [{"id": "x:5"}]


def test_a_database_with_another_project_is_refused(neo4j):
    before = fresh_contents(neo4j, known_graph())
    with pytest.raises(ServerError, match="holds another project"):
        sync(known_graph(project="case-two", without=["x:1"]), neo4j)
    assert contents(neo4j) == before


def test_a_sync_can_be_cut_off_anywhere(neo4j):
    graph = later_graph()
    expected = fresh_contents(neo4j, graph)
    empty(neo4j)
    # The project changes while the server still holds only a part of it.
    for statements in range(5):
        assert cut_off(known_graph(), neo4j, statements)
    tries = next(tries for tries in itertools.count() if not cut_off(graph, neo4j, 1))
    assert tries > 3
    assert contents(neo4j) == expected


def test_two_syncs_at_once_write_everything_once(neo4j):
    graph = known_graph()
    with ThreadPoolExecutor() as pool:
        reports = set(pool.map(sync, [graph] * 2, [neo4j] * 2))
    assert reports == {SyncReport(size(graph), 0), NOTHING}
    assert len(contents(neo4j)) == size(graph)
