import re

import polars as pl
import pytest

from graphkit.graph import catalogue
from graphkit.graph.analysis import analysed
from graphkit.graph.schema import RELATIONS
from graphkit.graph.views import view
from tests.graph.corpora import NOON, graph_of, post
from training.corpora import ROOT

POSTS = [
    post(1, "ann", "The bridge is reportedly shut #town", 0),
    post(2, "bob", "I will kill you and your dog #town #dog", 10, reply_to="1"),
    post(3, "cy", "I will kill you and your dog #town #dog", 20, reply_to="2"),
    post(4, "bob", "RT @cy: I will kill you #cut", 30, repost_of="3"),
    post(5, "ann", "Go away https://a.example", 40, reply_to="1"),
]


@pytest.fixture(scope="module")
def graph():
    return analysed(graph_of(POSTS))


def row(graph, label, key):
    return graph.nodes[label].row(by_predicate=pl.col("id") == key, named=True)


def test_the_tables_keep_the_schemas_promises(graph):
    assert set(graph.edges) == set(RELATIONS)
    assert all(table["id"].is_unique().all() for table in graph.nodes.values())
    for relation, (start, end) in RELATIONS.items():
        edges = graph.edges[relation]
        assert set(edges["source"]) <= set(graph.nodes[start]["id"])
        assert set(edges["target"]) <= set(graph.nodes[end]["id"])
        assert edges["source", "target"].is_unique().all()
    types = {dtype for table in (*graph.nodes.values(), *graph.edges.values()) for dtype in table.dtypes}
    assert types == {pl.String(), pl.Int64(), pl.Float64(), pl.Boolean(), pl.Datetime("us", "UTC")}


def test_the_manual_names_every_label_relation_and_property(graph):
    named = set(re.findall(r"\w+", (ROOT / "docs" / "schema.md").read_text("utf-8")))
    tables = {**graph.nodes, **graph.edges}
    names = {*tables, *(column for table in tables.values() for column in table.columns)}
    assert {name for name in names - named if not name.startswith(("extremism", "rumour"))} <= {"source", "target"}


def test_flagged_posts_use_the_projects_own_terms(graph):
    assert graph.edges["USES"].filter(target="threat:dog")["source"].to_list() == ["x:2", "x:3"]
    assert graph.edges["USES"].filter(target="rumour:bridge")["source"].to_list() == ["x:1"]
    assert row(graph, "Term", "threat:kill")["count"] == 1
    assert graph.edges["CO_OCCURS"].filter(source="threat:kill", target="threat:PRONOUNS")["count"].item() == 2


def test_accounts_have_their_counts_and_the_measures_of_their_view(graph):
    bob = row(graph, "Account", "x:@bob")
    assert (bob["posts"], bob["flagged_posts"], bob["reposts"], bob["degree"], bob["betweenness"]) == (1, 1, 1, 2, 1)
    assert bob["coordination_group"] == row(graph, "Account", "x:@cy")["coordination_group"] == 0
    assert row(graph, "Account", "x:@ann")["coordination_group"] is None
    assert row(graph, "Community", f"accounts:{bob['community']}")["size"] == 3
    network = row(graph, "Network", "accounts")
    assert (network["density"], network["estimated"], network["first_at"]) == (0.5, False, NOON)
    assert [row(graph, "Hashtag", tag)["posts"] for tag in ("town", "cut")] == [3, 0]


def test_a_root_says_how_far_its_thread_went(graph):
    root, reply = row(graph, "Post", "x:1"), row(graph, "Post", "x:3")
    assert [root[f"thread_{name}"] for name in ("posts", "accounts", "depth")] == [4, 3, 2]
    assert (reply["thread"], reply["depth"], reply["thread_posts"]) == ("x:1", 2, None)


def test_rings_missing_parents_and_long_chains():
    ring = [
        post("a", "ann", at=5, reply_to="c"),
        post("b", "ann", at=1, reply_to="a"),
        post("c", "ann", at=9, reply_to="b"),
    ]
    chain = [post(number, "bob", reply_to=str(number - 1)) for number in range(70)]
    posts = analysed(
        graph_of([*ring, post("d", "ann", at=0, reply_to="a"), post("e", "cy", reply_to="e"), *chain])
    ).nodes["Post"]
    assert posts.select("thread", "depth").rows() == [
        *[("x:b", depth) for depth in (2, 0, 1, 3)],
        ("x:e", 0),
        *[("x:0", depth) for depth in range(70)],
    ]


def test_a_network_is_measured_once_and_only_when_it_is_asked_for(monkeypatch):
    calls, measured = [], catalogue.measured
    monkeypatch.setattr(catalogue, "measured", lambda view, **rest: calls.append(view) or measured(view, **rest))
    plain = graph_of(POSTS)
    assert calls == []
    view(plain, "accounts")
    whole = analysed(plain)
    view(whole, "threat", max_nodes=3)
    assert len(calls) == whole.nodes["Network"].height == 6
    assert analysed(whole) is whole


def test_evidence_and_targets_point_into_the_text(graph):
    assert graph.spans.filter(task="threat").rows() == [
        (key, "threat", "attention", 1, 7, 11) for key in ("x:2", "x:3")
    ]
    assert graph.targets.row(0) == ("x:2", "threat", "addressee", "you", 12, 15)
    assert graph.imports.select("posts", "model").rows() == [(5, "keywords")]
