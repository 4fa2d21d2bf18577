"""What both engines promise."""

import signal
import threading
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

from graphkit.cypher.elements import Node, elements
from graphkit.errors import QueryError
from tests.cypher.known_graph import AWKWARD, NOON, known_graph

ENDLESS = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b WITH a * b AS c WHERE c < 0 RETURN c"


@pytest.fixture(scope="module")
def graph():
    return known_graph()


def present(row):
    return {name: value for name, value in row.items() if value is not None}


def test_every_node_and_edge_comes_back_as_its_properties(engine, graph):
    for label, table in graph.nodes.items():
        rows = engine.query(f"MATCH (n:{label}) RETURN n ORDER BY n.id")
        assert [row["n"] for row in rows] == [present(row) for row in table.sort("id").to_dicts()]
    for relation, table in graph.edges.items():
        rows = engine.query(f"MATCH (a)-[e:{relation}]->(b) RETURN a.id, b.id, e ORDER BY a.id, b.id")
        found = [{"source": row["a.id"], "target": row["b.id"], **row["e"]} for row in rows]
        assert found == table.sort("source", "target").to_dicts()


def test_columns_keep_their_order_nulls_and_types(engine):
    (row,) = engine.query(
        "MATCH (p:Post {id: 'x:3'}) "
        "RETURN p.text AS z, p.missing AS a, p.extremism AS m, 2 AS b, p.is_repost AS y, p.created_at AS c"
    )
    assert list(row) == ["z", "a", "m", "b", "y", "c"]
    assert [type(value) for value in row.values()] == [str, type(None), float, int, bool, datetime]
    assert row["c"].tzinfo is UTC


def test_a_null_is_an_absent_property(engine):
    rows = engine.query("MATCH (p:Post {id: 'x:7'}) RETURN properties(p) AS p, labels(p) AS labels")
    post = {"id": "x:7", "source_id": "7", "text": "#1:0", "is_repost": False}
    assert rows == [{"p": post, "labels": ["Post"]}]


def test_a_path_is_a_list_in_the_order_walked(engine):
    (row,) = engine.query("MATCH p = (:Account {name: '007'})<-[:TARGETS]-(:Post) RETURN p")
    account, edge, post = row["p"]
    assert (account, edge, post["id"]) == ({"id": "x:d", "name": "007"}, {"basis": "object"}, "x:8")


EDGE = ("x:8", "TARGETS", "x:d")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("edges[0]", [EDGE]),
        ("edges, a", [EDGE, ("Account", "x:d")]),
        ("{walks: collect(p)}", [("Account", "x:d"), EDGE, ("Post", "x:8")]),
        ("properties(a), a {.id}", []),
    ],
)
def test_an_element_knows_its_label_or_its_type_and_ends(engine, columns, expected):
    rows = engine.query(f"MATCH p = (a:Account {{name: '007'}})<-[edges:TARGETS*1..1]-() RETURN {columns}")
    found = [
        (one.label, one["id"]) if isinstance(one, Node) else (one.source, one.type, one.target)
        for one in elements(rows)
    ]
    assert found == expected


@pytest.mark.parametrize(
    "value", [AWKWARD, 2**62, 0.1, True, None, NOON, date(2020, 2, 29), [1, "a", None], {"k": [{"j": 1.5}]}]
)
def test_a_parameter_comes_back_unchanged(engine, value):
    (row,) = engine.query("RETURN $value AS value", {"value": value})
    assert row["value"] == value
    assert type(row["value"]) is type(value)


def test_numpy_numbers_and_tuples_are_parameters(engine):
    assert engine.query("RETURN $v AS v", {"v": (np.int64(3), np.float32(0.5))}) == [{"v": [3, 0.5]}]


@pytest.mark.parametrize("moment", [NOON, NOON.replace(tzinfo=None), NOON.astimezone(timezone(timedelta(hours=9)))])
def test_a_time_parameter_equals_the_stored_time(engine, moment):
    rows = engine.query("MATCH (p:Post) WHERE p.created_at = $t RETURN p.id AS id", {"t": moment})
    assert rows == [{"id": "x:1"}]


def test_times_typed_into_a_query(engine):
    rows = engine.query(
        "MATCH (p:Post) WHERE p.created_at = datetime('2015-01-07T12:00:00.123456Z') "
        "RETURN p.created_at.hour AS hour, datetime('2015-01-07T14:00+02:00') AS t, duration('P1DT2H') AS d"
    )
    assert rows == [{"hour": 12, "t": NOON.replace(microsecond=0), "d": "P1DT2H"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MATCH (p RETURN p", "RETURN"),
        ("RETURN nobody", "nobody"),
        ("RETURN no_such_function(1)", "no_such_function"),
        ("MATCH (u:Url) WHERE u.url = $wanted RETURN u", r"Expected parameter\(s\): wanted"),
        ("RETURN 1 / 0", "by zero"),
        ("RETURN date('+20000-01-01')", "toString"),
        ("  ", "empty"),
        ("CREATE (:Post)", "read-only"),
        ("MATCH (p:Post) SET p.threat = 0", "read-only"),
        ("MATCH (p:Post) DETACH DELETE p", "read-only"),
        ("CREATE INDEX FOR (p:Post) ON (p.text)", "read-only"),
    ],
)
def test_a_wrong_query_is_explained_and_harms_nothing(engine, text, message):
    with pytest.raises(QueryError, match=message) as caught:
        engine.query(text)
    assert "Exception" not in str(caught.value)
    assert engine.query("MATCH (p:Post) RETURN count(*) AS n, max(p.threat) AS top") == [{"n": 9, "top": 0.95}]


@pytest.mark.parametrize("value", [2**63, "\ud800", object()])
def test_an_unusable_parameter_is_named(engine, value):
    with pytest.raises(QueryError, match=r"\$odd"):
        engine.query("RETURN $odd", {"odd": [value]})


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_the_time_out_must_be_positive(engine, timeout):
    with pytest.raises(QueryError, match="above 0"):
        engine.query("RETURN 1", timeout=timeout)


def test_the_engine_outlives_a_time_out(engine):
    with pytest.raises(QueryError, match=r"timed out after 0\.5 s"):
        engine.query(ENDLESS, timeout=0.5)
    assert engine.query("RETURN 1 AS n") == [{"n": 1}]


def test_the_engine_outlives_ctrl_c(engine):
    # A shell starts background jobs with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            engine.query(ENDLESS)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert engine.query("RETURN 1 AS n") == [{"n": 1}]


def test_a_shortest_path_keeps_to_its_relations(engine):
    rows = engine.query(
        "MATCH (a:Account {name: 'ann'}), (b:Account {name: 'cat'}) "
        "MATCH p = shortestPath((a)-[:POSTED|REPLIES_TO*..4]-(b)) "
        "RETURN length(p) AS steps"
    )
    assert rows == [{"steps": 3}]
