import math
from dataclasses import replace

import pytest

from graphkit.graph import words
from graphkit.graph.terms import term_tables
from graphkit.graph.views import DEFAULT_MAX_NODES, ViewOptions, view
from graphkit.networks.counting import count_network
from tests.export.graphs import THRNET, counted, hairball
from tests.graph.corpora import NOON, Keywords, edges_of, graph_of, nodes_of, post

POSTS = [
    post(1, "ann", "kill dog tonight", 0),
    post(2, "bob", "Kill dog tonight!", 50),
    post(3, "bob", "kill dog", 20),
    post(4, "cy", "kill cat tonight"),
    post(5, "cy", "RT @ann: kill dog toni…", 99, repost_of="1"),
    post(6, "cy", "feed dog tonight"),
    post(7, "cy", "walk dog tonight"),
]


@pytest.fixture(scope="module")
def graph():
    return graph_of(POSTS, Keywords(networks=[THRNET]))


def pairs(graph, column, **options):
    found = edges_of(view(graph, "threat", ViewOptions(**options), max_nodes=0), column)
    return {f"{first} {last}": value for (first, _, last), value in found.items()}


@pytest.mark.parametrize(("window", "min_count"), [(5, 1), (2, 1), (5, 2)])
def test_counts_are_those_of_the_distinct_flagged_wordings(graph, window, min_count):
    wordings = [["kill", "dog", "tonight"], ["kill", "dog"], ["kill", "cat", "tonight"]]
    expected = count_network("", wordings, window=window, min_count=min_count).edges
    assert pairs(graph, "count", window=window, min_count=min_count) == {
        " ".join(pair): stats.count for pair, stats in expected.items()
    }


def test_scraps_are_no_terms_and_a_class_names_no_community():
    texts = ["kill you http…", "kill you ht", "kill you pic.twitt…", "kill you t.co/abc", "kill you…"]
    texts += ["RT @ann: kill you toni…", f"kill you user_{1:018} [erased]", f"kill @user_{1:018}"]
    found = view(graph_of([post(key, "ann", text) for key, text in enumerate(texts)]), "threat")
    assert dict(found.nodes["label", "posts"].rows()) == {"kill": 8, "PRONOUNS": 7, "MENTIONS": 1}
    assert found.communities["name"].to_list() == ["kill"]


def test_npmi(graph):
    # Of 7 pairs, 2 are kill-dog, 5 start with kill and 2 end in dog.
    assert pairs(graph, "weight", weighting="npmi")["kill dog"] == pytest.approx(
        math.log(7 / 5) / math.log(7 / 2), 1e-3
    )


def test_log_odds_set_a_pair_against_unflagged_posts(graph):
    signed = pairs(graph, "signed_weight", weighting="log-odds")
    assert signed["kill dog"] == pytest.approx(math.log(2.5 / 1.5 / (0.5 / 2.5)), 1e-3)
    assert signed["dog tonight"] == pytest.approx(math.log(1.5 / 2.5 / (2.5 / 0.5)), 1e-3)
    assert ("dog", "CO_OCCURS", "tonight") not in edges_of(view(graph, "threat", ViewOptions(weighting="log-odds")))


def test_the_unflagged_posts_are_a_bounded_sample_and_the_view_says_so(monkeypatch):
    monkeypatch.setattr(words, "_BACKGROUND", 40)
    texts = ["kill dog", *(f"feed {first}{last}cat" for first in "bdfg" for last in "aeiou")]
    shown = view(graph_of([post(number, "ann", text) for number, text in enumerate(texts)]), "threat")
    assert any(f"against {count} unflagged" in shown.description for count in (3, 4))


def test_with_no_unflagged_post_there_are_no_log_odds():
    shown = view(graph_of(POSTS[:1]), "threat", ViewOptions(weighting="log-odds"), max_nodes=0)
    assert shown.edges["log_odds"].null_count() == shown.edges.height == 3
    assert "no unflagged" in shown.description


def test_an_edge_leads_to_its_posts_and_spans_their_times(graph):
    shown = view(graph, "threat", max_nodes=0)
    edge = edges_of(shown)["kill", "CO_OCCURS", "dog"]
    assert (edge["post_ids"], edge["posts"]) == ('["x:1","x:2","x:3"]', 3)
    assert (edge["first_at"], (edge["last_at"] - NOON).seconds) == (NOON, 50)
    assert shown.posts("threat:dog", "threat:tonight") == ["x:1", "x:2"]
    assert (shown.posts("threat:tonight", "threat:dog"), shown.posts("threat:cat")) == ([], ["x:4"])


def test_a_learned_network_is_pruned_to_what_raises_the_score(graph):
    shown = view(graph, "thrnet")
    sizes = {label: row[shown.size_by] for label, row in nodes_of(shown).items()}
    assert sizes == {"kill": 2.0, "PRONOUNS": 1.5, "stab": 1.0}
    assert list(edges_of(shown)) == [("kill", "CO_OCCURS", "PRONOUNS")]
    assert shown.posts("thrnet:kill") == ["x:1", "x:2", "x:3", "x:4", "x:5"]


def test_unpruned_keeps_signs_loops_and_synonyms_under_positive_weights(graph):
    shown = view(graph, "thrnet", max_nodes=0)
    assert {key: (row["weight"], row["signed_weight"]) for key, row in edges_of(shown).items()} == {
        ("kill", "CO_OCCURS", "PRONOUNS"): (1.5, 1.5),
        ("kill", "CO_OCCURS", "time"): (2.5, -2.5),
        ("kill", "CO_OCCURS", "kill"): (0.25, 0.25),
        ("thanks", "CO_OCCURS", "PRONOUNS"): (0.001, 0.0),
        ("slay", "SYNONYM_OF", "kill"): (0.001, None),
    }
    assert (nodes_of(shown)["slay"]["degree"], shown.summary.nodes) == (None, 5)


def shown_of(graph, network, **limit):
    terms, pairs, synonyms = term_tables([replace(network, name="net")])
    edges = graph.edges | {"CO_OCCURS": pairs, "SYNONYM_OF": synonyms}
    return view(
        replace(graph, nodes=graph.nodes | {"Term": terms}, edges=edges, networks={"net": network}), "net", **limit
    )


@pytest.mark.parametrize("limit", [None, 1, 2, 31])
def test_pruning_fills_the_limit_and_leaves_no_loose_edge(graph, limit):
    shown = shown_of(graph, hairball(), max_nodes=limit)
    assert shown.nodes.height == (limit or DEFAULT_MAX_NODES)
    assert {*shown.edges["source"], *shown.edges["target"]} <= set(shown.nodes["id"])


def test_a_hub_does_not_crowd_out_the_ties_between_words(graph):
    shown = shown_of(graph, hairball())
    edges = edges_of(shown)
    assert sum("PRONOUNS" in edge for edge in edges) == 12
    assert len(edges) <= 2 * shown.nodes.height + 12
    assert {end for first, _, second in edges for end in (first, second)} == set(nodes_of(shown))


def test_a_word_tied_only_to_a_hub_keeps_that_tie(graph):
    counts = {f"word{number}": 3 + number for number in range(30)}
    star = counted("net", counts | {"PRONOUNS": 99}, {("PRONOUNS", word): n for word, n in counts.items()})
    assert shown_of(graph, star).edges.height == 30


def test_a_tie_keeps_both_directions_with_their_own_weights(graph):
    shown = shown_of(graph, counted("net", {"a": 9, "b": 8}, {("a", "b"): 7, ("b", "a"): 3}))
    assert edges_of(shown, "weight") == {("a", "CO_OCCURS", "b"): 7, ("b", "CO_OCCURS", "a"): 3}
