import pytest

from graphkit.graph.coordination import bursts
from graphkit.graph.drafts import MOST_PARTNERS
from graphkit.graph.views import ViewOptions, view
from tests.graph.corpora import edges_of, graph_of, post

SLOGAN = "Vote for the harbour plan on Tuesday"
LINK = "https://plan.example/a"


@pytest.fixture(scope="module")
def campaign():
    return graph_of(
        [
            post(1, "ann", SLOGAN, 0),
            post(2, "bob", f"@mayor {SLOGAN.upper()} https://t.co/b", 60),
            post(3, "cy", SLOGAN, 121),
            post(4, "ann", f"See {LINK}", 500),
            post(5, "bob", f"Read {LINK}", 510),
            post(6, "bob", f"Again {LINK}", 520),
            post(7, "ann", "And the same again on Wednesday", 900),
            post(8, "bob", "And the same again on Wednesday", 900),
        ]
    )


def ties(graph, **options):
    return edges_of(view(graph, "coordination", ViewOptions(**options), max_nodes=0), "weight")


def test_an_edge_weighs_the_things_shared_within_the_window(campaign):
    assert ties(campaign) == {("ann", "SAME_TEXT", "bob"): 2, ("ann", "SAME_LINK", "bob"): 1}
    assert set(ties(campaign, within=61)) - set(ties(campaign)) == {("bob", "SAME_TEXT", "cy")}
    assert ties(campaign, min_count=2) == {("ann", "SAME_TEXT", "bob"): 2}
    assert view(campaign, "coordination").posts("x:@bob", "x:@ann", "SAME_LINK") == ["x:4", "x:5", "x:6"]


def test_bursts(campaign):
    found, members = bursts(campaign)
    assert found.select("id", "content", "accounts", "posts", "seconds").rows()[:2] == [
        ("x:1:text:0", SLOGAN, 2, 2, 60),
        ("x:4:link:0", LINK, 2, 3, 20),
    ]
    assert members.filter(target="x:4:link:0")["source"].to_list() == ["x:4", "x:5", "x:6"]


def test_what_is_not_coordination():
    graph = graph_of(
        [
            post(1, "ann", f"{SLOGAN} {LINK}", 0),
            post(2, "ann", f"{SLOGAN} {LINK}", 1),
            post(3, "bob", f"{SLOGAN} {LINK}", 2, repost_of="1"),
            post(4, "cy", f"So true RT @ann: {SLOGAN} {LINK}", 3),
            post(5, "dee", f"“@ann: {SLOGAN} {LINK} ”", 4),
            post(6, "eve", f"{SLOGAN} {LINK}"),
            post(7, None, f"{SLOGAN} {LINK}", 5),
            *(post(name, name, "@ann Thank you! https://x.example/ann/status/1", 6, quote_of="1") for name in "fg"),
            *(post(name, name, f"So true https://x.com/id_{1:018}", 7, quote_of="1") for name in "hi"),
        ]
    )
    assert (ties(graph), bursts(graph)[0].height) == ({}, 0)


def test_a_text_posted_by_many_causes_no_all_pairs():
    graph = graph_of([post(number, f"user{number}", SLOGAN, 0) for number in range(200)])
    assert 199 <= len(ties(graph)) <= 200 * MOST_PARTNERS
    assert bursts(graph)[0]["accounts"].to_list() == [200]
