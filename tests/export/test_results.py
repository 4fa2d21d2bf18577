from datetime import date, timedelta

import pytest

from graphkit.cypher.elements import Node, Relationship
from graphkit.errors import InputError
from graphkit.export.results import as_ties, table_of, view_of
from tests.graph.corpora import NOON, edges_of, nodes_of

ANN = Node("Account", {"id": "x:1", "name": "ann", "degree": 70})
BOB = Node("Account", {"id": "x:2", "name": "bob"})
POST = Node("Post", {"id": "x:1", "text": "hello", "created_at": NOON})
WROTE = Relationship("POSTED", "x:1", "x:1", {})


def test_paths_and_lists_become_one_graph_measured_on_its_own():
    aims = Relationship("TARGETS", "x:1", "x:2", {"basis": "reply"})
    shown = view_of([{"path": [ANN, WROTE, POST]}, {"path": [POST, aims, BOB]}, {"path": [{"deep": [ANN]}]}], "")
    assert edges_of(shown, "basis") == {("ann", "POSTED", "hello"): None, ("hello", "TARGETS", "bob"): "reply"}
    ann = nodes_of(shown)["ann"]
    assert (ann["id"], ann["degree"], ann["whole_degree"], ann["first_at"]) == ("Account:x:1", 1, 70, NOON)


def test_a_relationship_brings_its_ends():
    assert view_of([{"r": WROTE}], "").nodes["id"].to_list() == ["Account:x:1", "Post:x:1"]


def test_other_columns_go_to_a_rows_one_node_or_relationship():
    assert nodes_of(view_of([{"a": ANN, "n": 3, "label": "mine"}], ""))["ann"].items() >= {("n", 3), ("label_", "mine")}
    shown = view_of([{"a": ANN, "r": WROTE, "p": POST, "n": 3}], "")
    assert (shown.edges["n"].to_list(), "n" in shown.nodes) == ([3], False)


def test_rows_of_one_source_and_target_add_up():
    later = NOON + timedelta(hours=1)
    columns = ("source", "target", "weight", "first_at", "same", "differs")
    rows = [
        ("a", 7, 2, later, "yes", 1),
        ("a", 7, 0.5, NOON, "yes", 2),
        (7, "a", -3, NOON, "", 3),
        ("c", None, *[None] * 4),
    ]
    shown = view_of([dict(zip(columns, row, strict=True)) for row in rows], "")
    edges = edges_of(shown)
    assert edges["a", "TIE", "7"].items() >= {
        *{"weight": 2.5, "first_at": NOON, "last_at": later, "same": "yes", "differs": None}.items()
    }
    assert (edges["7", "TIE", "a"]["weight"], edges["7", "TIE", "a"]["signed_weight"]) == (3, -3)
    assert {label: node["last_at"] for label, node in nodes_of(shown).items()} == {"a": later, "7": later, "c": None}


def test_nodes_can_be_the_source_and_target():
    shown = view_of([{"source": ANN, "target": BOB, "kind": kind} for kind in ("LIKES", "HELPS", "LIKES")], "")
    assert edges_of(shown, "weight") == {("ann", "LIKES", "bob"): 2, ("ann", "HELPS", "bob"): 1}


def test_the_librarys_pairs_are_ties():
    row = {"account_id": "x:1", "account": "ann", "account_posts": 9, "target_id": "x:2", "target": "bob", "threats": 4}
    shown = view_of(as_ties([row]), "")
    assert (edges_of(shown, "weight"), nodes_of(shown)["ann"]["posts"]) == ({("ann", "TIE", "bob"): 4}, 9)
    steps = as_ties([{"term": "kill", "next_term": "all", "count": 2}])
    assert edges_of(view_of(steps, ""), "weight") == {("kill", "TIE", "all"): 2}


def test_a_plain_table_is_no_graph_and_keeps_its_types():
    rows = [{"n": 1, "mixed": 1, "list": ["é", NOON], "day": date(2015, 1, 7)}, {"n": 0.5, "mixed": "a", "list": None}]
    assert view_of(rows, "") is None
    assert table_of(rows).rows() == [
        (1.0, "1", '["é", "2015-01-07T12:00:00+00:00"]', "2015-01-07"),
        (0.5, "a", None, None),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"n": Node("Term", {"text": "added by hand"})}, "no id"),
        ({"r": Relationship("KNOWS", "x:1", "x:2", {})}, "AS source"),
        ({"source": "a", "target": "b", "weight": "heavy"}, "numbers"),
    ],
)
def test_what_cannot_be_a_graph_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        view_of([row], "")
