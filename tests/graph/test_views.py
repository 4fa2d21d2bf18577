import json
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from graphkit import Post
from graphkit.errors import InputError
from graphkit.graph.drafts import MOST_PARTNERS
from graphkit.graph.views import LISTED_POSTS, ViewOptions, view, view_names
from tests.export.graphs import THRNET, shuffled
from tests.graph.corpora import DAY, NOON, Keywords, edges_of, graph_of, nodes_of, post

COUNTED = "threat extremism rumour hashtags accounts who-threatens-whom threads coordination all".split()


def shown(graph, name, max_nodes=0, **options):
    return view(graph, name, ViewOptions.read(options), max_nodes=max_nodes)


@pytest.fixture(scope="module")
def quarrel():
    posts = [
        post("news", "vic", "The bridge is reportedly shut #bridge #town", 0),
        post("threat", "ann", "I will kill you vermin, and @handle knows #town #bridge", 10, reply_to="news"),
        post("calm", "ann", "Sorry #town #peace", DAY, reply_to="news"),
        post("echo", "bob", "RT @ann: I will kill you vermin, and @handle knows #town #bridge", 20, repost_of="threat"),
        post("quote", "bob", "Look", DAY + 5, quote_of="news", reply_to="orphan"),
        post("orphan", None, "I will kill you", None, reply_to="news"),
        post("second", "cy", "I shall kill you", DAY + 9, reply_to="news"),
    ]
    return graph_of(posts, Keywords(networks=[THRNET]))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nonsense", {}, "threat, extremism, rumour, thrnet, hashtags, accounts, who-threatens-whom, .* all"),
        ("threat", {"widow": 3}, "since, .*window"),
        ("accounts", {"window": "3"}, "no option window. It takes: since, .*, by"),
        ("thrnet", {"since": "2015-01-01"}, "It takes: seed"),
        ("threat", {"window": "1"}, "2 to 50"),
        ("threat", {"min-count": "many"}, "whole number"),
        ("threat", {"weighting": "pmi"}, "count, npmi, log-odds"),
        ("accounts", {"by": "like"}, "reply, repost, quote, mention"),
        ("accounts", {"since": "yesterday"}, "2015-01-07"),
        ("accounts", {"since": "2015-01-07", "until": "2015-01-07"}, "must be later"),
        ("accounts", {"against": "hashtag:town"}, "compare"),
        ("accounts", {"compare": "town"}, "account:NAME"),
        ("accounts", {"only": "hashtag:twon"}, "no post of the hashtag 'twon'"),
        ("accounts", {"only": "source:y"}, "Choose from: x"),
        ("accounts", {"only": "flagged:spam"}, "threat, extremism"),
        ("accounts", {"max_nodes": -1}, "0 to keep everything"),
        ("similar-posts", {}, "graphkit embed"),
    ],
)
def test_a_mistake_gets_the_valid_choices(quarrel, name, options, message):
    with pytest.raises(InputError, match=message):
        shown(quarrel, name, **options)


@pytest.mark.parametrize("posts", [[], [Post("Lovely weather")]], ids=["no posts", "no flags, authors or times"])
def test_a_bare_corpus_has_empty_views(posts):
    graph = graph_of(posts)
    assert view_names(graph)[-1] == "all"
    for name in ("threat", *COUNTED[3:-1]):
        for found in (view(graph, name), shown(graph, name, compare="2015-01-01..")):
            assert (found.nodes.height, found.edges.height) == (0, 0)
    assert view(graph, "all").edges.is_empty()


@pytest.mark.parametrize("name", [name for name in COUNTED if name != "coordination"])
def test_every_view_is_well_formed_whatever_the_order_of_rows(quarrel, name):
    found = shown(quarrel, name)
    assert found.nodes["id"].is_unique().all()
    assert found.edges["source", "target", "kind"].is_unique().all()
    assert found.edges["weight"].min() > 0
    for end in ("source", "target"):
        both = found.edges.join(found.nodes, left_on=end, right_on="id").drop_nulls("first_at")
        assert (both["first_at_right"] <= both["first_at"]).all(ignore_nulls=False)
        assert (both["last_at_right"] >= both["last_at"]).all(ignore_nulls=False)
    other = shown(shuffled(quarrel, 1), name)
    assert (other.nodes.rows(), other.edges.rows()) == (found.nodes.rows(), found.edges.rows())


def test_an_account_counts_only_what_it_wrote_with_reposts_apart(quarrel):
    columns = ("posts", "flagged_posts", "threat_flagged_posts", "reposts", "threat_flagged_reposts")
    nodes = nodes_of(view(quarrel, "accounts"))
    assert {name: tuple(row[column] for column in columns) for name, row in nodes.items()} == {
        "ann": (2, 1, 1, 0, 0),
        "bob": (1, 0, 0, 1, 1),
        "cy": (1, 1, 1, 0, 0),
        "vic": (1, 0, 0, 0, 0),  # Its post is a rumour.
        "handle": (0, 0, 0, 0, 0),
    }
    assert not any("rumour" in column for column in nodes["vic"])


def test_relations_stay_apart_and_a_repost_addresses_nobody(quarrel):
    edges = edges_of(shown(quarrel, "accounts"))
    assert {key: (row["weight"], row["flagged_posts"]) for key, row in edges.items()} == {
        ("ann", "REPLIES_TO", "vic"): (2, 1),
        ("ann", "TARGETS", "vic"): (1, 1),
        ("ann", "MENTIONS", "handle"): (1, 1),
        ("bob", "REPOSTS", "ann"): (1, 1),
        ("bob", "QUOTES", "vic"): (1, 0),
        ("cy", "REPLIES_TO", "vic"): (1, 1),
        ("cy", "TARGETS", "vic"): (1, 1),
    }
    assert set(shown(quarrel, "accounts", by="quote,repost").edges["kind"]) == {"QUOTES", "REPOSTS"}


def test_a_repost_with_no_id_is_tied_by_its_text():
    long = "The ferry is late again. " * 8
    texts = [f"RT @Ann: {long[:130]}…", "RT @ann: Tea", "RT @cy: Tea with @dee", f"RT @ann: {long} I will kill you"]
    graph = graph_of([post("a", "ann", long), post("b", "ann", "Tea"), *map(post, range(4), ["bob"] * 4, texts)])
    assert graph.edges["REPOSTS"].rows() == [("x:0", "x:a"), ("x:1", "x:b")]
    assert edges_of(shown(graph, "accounts"), "weight") == {("bob", "REPOSTS", "ann"): 3, ("bob", "REPOSTS", "cy"): 1}


def test_the_author_of_a_flagged_post_comes_first_with_its_target(quarrel):
    found = view(quarrel, "accounts", max_nodes=2)
    assert set(nodes_of(found)) == {"ann", "vic"}
    assert (nodes_of(found)["vic"]["degree"], found.summary.nodes) == (3, 5)
    assert found.posts("x:@ann", "x:@vic") == ["x:calm", "x:threat"]
    assert found.posts("x:@ann", "x:@vic", "TARGETS") == ["x:threat"]


def test_being_threatened_raises_nothing_but_its_own_column(quarrel):
    found = view(quarrel, "who-threatens-whom")
    assert set(edges_of(found)) == {("ann", "TARGETS", "vic"), ("cy", "TARGETS", "vic")}
    nodes, numbers = nodes_of(found), found.nodes.select(pl.selectors.numeric()).columns
    assert [name for name in numbers if nodes["vic"][name] > nodes["cy"][name]] == ["threatened_by"]
    assert (nodes["vic"][found.size_by], nodes["cy"][found.size_by], nodes["vic"]["threatened_by"]) == (0, 1, 2)


def test_communities_of_accounts_are_named_by_what_sets_their_posts_apart():
    posts = [
        post(name, name, f"@{side}0 @{side}1 news today: {topic} {topic[:2]} http{'s' * (size % 2)}…")
        for side, topic, size in (("a", "flood river rain 🍎 bit.ly/abc", 4), ("b", "ballot vote poll [erased]", 3))
        for name in (f"{side}{number}" for number in range(size))
    ]
    found = view(graph_of(posts), "accounts")
    assert found.communities.rows() == [(0, "flood, rain, river", 4), (1, "ballot, poll, vote", 3)]
    assert nodes_of(found)["b2"]["community_name"] == "ballot, poll, vote"


def test_hashtags(quarrel):
    found = shown(quarrel, "hashtags")
    assert edges_of(found, "weight") == {("#bridge", "USED_WITH", "#town"): 2, ("#peace", "USED_WITH", "#town"): 1}
    assert found.posts("town", "bridge") == ["x:news", "x:threat"]
    assert set(nodes_of(shown(quarrel, "hashtags", min_count=2))) == {"#bridge", "#town"}


def test_a_post_of_many_hashtags_causes_no_all_pairs():
    found = shown(graph_of([post(1, "ann", " ".join(f"#tag{number}" for number in range(100)))]), "hashtags")
    assert 100 <= found.edges.height <= 100 * MOST_PARTNERS


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"since": "2015-01-08"}, {"x:calm", "x:quote", "x:second"}),
        ({"until": NOON + timedelta(days=1)}, {"x:threat"}),
        ({"until": "2015-01-08T13:00:01+01:00"}, {"x:threat", "x:calm"}),
        ({"only": "account:@ANN,x:@cy"}, {"x:threat", "x:calm", "x:second"}),
        ({"only": "hashtag:#Peace"}, {"x:calm"}),
        ({"only": "flagged:threat", "since": "2015-01-08"}, {"x:second"}),
        ({"only": "..2015-01-08"}, {"x:threat"}),
        ({"only": "thread:x:quote"}, {"x:threat", "x:calm", "x:quote", "x:orphan", "x:second"}),
        ({"only": "thread:quote", "until": "2015-01-08"}, {"x:threat"}),
        ({"only": "source:x", "until": "2015-01-01"}, set()),
    ],
)
def test_a_cut_keeps_the_edges_of_its_posts(quarrel, options, expected):
    assert set(shown(quarrel, "threads", **options).edges["source"]) == expected


def test_a_period_narrows_an_accounts_counts_but_a_group_does_not(quarrel):
    assert nodes_of(shown(quarrel, "accounts", until="2015-01-08"))["ann"]["posts"] == 1
    assert nodes_of(shown(quarrel, "accounts", only="flagged:threat"))["ann"]["posts"] == 2


def test_a_comparison_gives_each_sides_weight_and_the_difference(quarrel):
    found = shown(quarrel, "hashtags", compare="..2015-01-08", against="2015-01-08..")
    columns = ("weight_a", "weight_b", "difference", "share_difference")
    assert {key[0]: tuple(row[name] for name in columns) for key, row in edges_of(found).items()} == {
        "#bridge": (2, 0, 2, 1),
        "#peace": (0, 1, -1, -1),
    }
    assert (nodes_of(found)["#town"]["posts_a"], nodes_of(found)["#town"]["posts_b"]) == (2, 1)
    assert (found.description.count("Dark edges"), "flagged" in found.description) == (1, False)


def test_a_comparison_of_the_whole_graph_weighs_every_relation(quarrel):
    posted = shown(quarrel, "all", compare="account:ann").edges.filter(kind="POSTED")
    assert (posted["weight_a"].sum(), posted["weight_b"].sum()) == (2, 4)


def test_a_comparisons_minimum_is_met_by_both_sides_together(quarrel):
    edge = edges_of(shown(quarrel, "threat", compare="account:cy", min_count=3))["kill", "CO_OCCURS", "PRONOUNS"]
    assert (edge["weight_a"], edge["weight_b"], edge["difference"]) == (1, 2, -1)


def test_an_edge_lists_some_of_its_posts_and_the_view_has_all():
    found = view(graph_of([post(f'"{number}, ', "ann", "@bob") for number in range(30)]), "accounts")
    assert json.loads(found.edges["post_ids"][0]) == found.posts("x:@ann", "x:@bob")[:LISTED_POSTS]
    assert len(found.posts("x:@ann", "x:@bob")) == found.edges["posts"][0] == 30


def test_a_pruned_thread_keeps_the_way_to_its_flagged_posts():
    chatter = [post(f"c{number}", "bob", reply_to="0") for number in range(9)]
    chain = [post(number, "ann", "kill" if number == 3 else "hello", reply_to=str(number - 1)) for number in range(4)]
    found = view(graph_of([*chatter, *chain]), "threads", max_nodes=4)
    assert found.edges["source", "target"].rows() == [("x:1", "x:0"), ("x:2", "x:1"), ("x:3", "x:2")]


def test_similar_posts_and_accounts(quarrel):
    def alike(source, target):
        return pl.DataFrame({"source": [source], "target": [target], "similarity": [0.8]})

    edges = {"SIMILAR_TO": alike("x:threat", "x:second"), "SIMILAR_ACCOUNT": alike("x:@ann", "x:@cy")}
    graph = replace(quarrel, edges=quarrel.edges | edges)
    assert view(graph, "similar-posts").posts("x:threat", "x:second") == ["x:second", "x:threat"]
    assert edges_of(view(graph, "similar-accounts"), "weight") == {("ann", "SIMILAR_ACCOUNT", "cy"): 0.8}
    assert shown(graph, "similar-posts", since="2015-01-08").edges.is_empty()
    assert view(graph, "accounts").edges.equals(view(quarrel, "accounts").edges)


def test_the_whole_graph_keeps_labels_apart_and_can_be_cut(quarrel):
    found = shown(quarrel, "all")
    assert {"Account", "Post", "Term", "Hashtag", "Community", "Network"} == set(found.nodes["kind"])
    assert found.posts("Account:x:@vic", "Post:x:news") == ["x:news"]
    assert set(edges_of(shown(quarrel, "all", only="hashtag:peace"))) == {
        ("ann", "POSTED", "Sorry #town #peace"),
        ("Sorry #town #peace", "TAGGED", "town"),
        ("Sorry #town #peace", "TAGGED", "peace"),
    }
