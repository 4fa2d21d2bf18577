from datetime import UTC, datetime

import pytest

from graphkit import Account, Post, Project
from graphkit.post import Profile
from graphkit.text.entities import entities
from tests.graph.corpora import Keywords

THREAT = "I will find you and kill you"
ANN, BOB = Account("Ann", "1"), Account("bob", "2")


def tweet(number, text, author=None, **links):
    return Post(text, source_id=str(number), platform="twitter", author=author, **links)


@pytest.fixture
def graph_of(tmp_path):
    def graph_of(*files, model=False):
        with Project(tmp_path / "case", detector=None if model else Keywords()) as project:
            for posts in files:
                project.add(posts)
            return project.graph()

    return graph_of


def test_a_mentioned_handle_merges_with_its_account_when_that_appears(graph_of):
    before = graph_of([tweet(1, "hello @ANN and @cy", BOB)])
    assert before.edges["MENTIONS"]["target"].to_list() == ["twitter:@ann", "twitter:@cy"]
    after = graph_of([tweet(2, "hello", ANN)])
    assert after.edges["MENTIONS"]["target"].to_list() == ["twitter:1", "twitter:@cy"]
    accounts = after.nodes["Account"].select("id", "name")
    assert accounts.rows() == [("twitter:1", "Ann"), ("twitter:2", "bob"), ("twitter:@cy", "cy")]


def test_tables_agree_on_names_but_not_on_numbers(graph_of):
    graph = graph_of([Post("a", author=ANN)], [Post("b", author=Account("Cy", "1")), Post("c", author=Account("ann"))])
    assert sorted(graph.edges["POSTED"].group_by("source").len()["len"]) == [1, 2]


def test_a_missing_parent_is_not_a_post(graph_of):
    graph = graph_of([tweet(1, "a", reply_to="2"), tweet(2, "b", reply_to="99")])
    assert graph.nodes["Post"]["id"].to_list() == ["twitter:1", "twitter:2"]
    assert graph.edges["REPLIES_TO"].rows() == [("twitter:1", "twitter:2")]


def test_replies_stay_within_their_table(graph_of):
    graph = graph_of([Post("a", source_id="1")], [Post("b", source_id="1"), Post("c", source_id="2", reply_to="1")])
    assert graph.edges["REPLIES_TO"].rows() == [("posts-2:2", "posts-2:1")]


def test_hashtags_and_links(graph_of):
    graph = graph_of([Post("#Rain #rain https://www.News.example/a"), Post("#RAIN")])
    assert graph.edges["TAGGED"].rows() == [("posts:1", "rain"), ("posts:2", "rain")]
    assert graph.nodes["Url"].select("url", "domain").rows() == [("https://www.News.example/a", "news.example")]


def test_reading_entities_word_by_word_finds_what_reading_the_whole_text_does(graph_of):
    text = "a@b.example (@Ann,#x1)\u00a0&#35;Esc &commat;bo&nbsp;www.a.b pic.twitter.com/x http://c.d/…\n#2 @Ann"
    graph, found = graph_of([Post(text)]), list(dict.fromkeys(entities(text)))
    assert len(found) == 6
    assert {name for _, name in found} == {
        *graph.nodes["Account"]["name"],
        *graph.nodes["Hashtag"]["id"],
        *graph.nodes["Url"]["id"],
    }


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        (tweet(2, f"@cy @ann {THREAT}", BOB, reply_to="1"), [("twitter:1", "reply")]),
        (tweet(2, f"@cy @dee {THREAT}", BOB), [("twitter:@cy", "address")]),
        (tweet(2, "@ann I am going to kill @cy", BOB, reply_to="1"), [("twitter:@cy", "object")]),
        (tweet(2, "@ann you are right, they should all be shot", BOB, reply_to="1"), []),
        (tweet(2, "Kill them all and burn their houses down @cy", BOB), []),
        (tweet(2, "I hope they all die screaming @cy", BOB), []),
        (tweet(2, "They should all be shot @cy", BOB), []),
        (tweet(2, THREAT, ANN, reply_to="1"), []),
        (tweet(2, "RT @dee: I am going to kill @cy", BOB), []),
    ],
)
def test_a_target_needs_a_reason_in_the_text(graph_of, post, expected):
    graph = graph_of([tweet(1, "Good morning", ANN), post], model=True)
    assert graph.nodes["Post"]["threat_flagged"].to_list() == [False, True]
    assert graph.edges["TARGETS"].select("target", "basis").rows() == expected


def test_a_repost_carries_its_originals_score(graph_of):
    graph = graph_of([tweet(1, f"Listen well. {THREAT}", ANN), tweet(2, "RT @Ann: Listen well…", BOB, repost_of="1")])
    original, repost = graph.nodes["Post"].to_dicts()
    assert (repost["is_repost"], repost["threat_flagged"], repost["threat"]) == (True, True, original["threat"])
    assert graph.edges["REPOSTS"].rows() == [("twitter:2", "twitter:1")]


def test_evidence_leads_into_the_models_network(graph_of):
    graph = graph_of([Post(THREAT), Post(THREAT + "!"), Post("Lovely weather")], model=True)
    assert ("posts:1", "thrnet:kill", "threat") in graph.edges["EVIDENCE"].drop("weight").rows()
    assert "posts:3" not in graph.edges["EVIDENCE"]["source"]


def test_a_reply_to_an_id_that_two_posts_claim_has_no_parent(graph_of):
    graph = graph_of([Post("a", source_id="1"), Post("b", source_id="1"), Post("c", source_id="2", reply_to="1")])
    assert graph.edges["REPLIES_TO"].is_empty()


def test_what_a_source_lists_takes_the_place_of_the_texts(graph_of):
    listed = {"mentions": (Account("cy", "3"),), "hashtags": ("Rain",), "urls": ("https://news.example/a",)}
    graph = graph_of([tweet(1, "@cy #Rain https://t.co/x", BOB, **listed), tweet(2, "@CY https://t.co/y", urls=())])
    assert graph.edges["MENTIONS"].rows() == [("twitter:1", "twitter:3"), ("twitter:2", "twitter:3")]
    assert graph.edges["TAGGED"].rows() == [("twitter:1", "rain")]
    assert graph.edges["LINKS_TO"].rows() == [("twitter:1", "https://news.example/a")]


def test_an_account_has_the_counts_of_its_latest_post(graph_of):
    joined = datetime(2010, 1, 2, 3, tzinfo=UTC)
    posts = [
        tweet(
            day, "hi", Account("ann", "1", Profile(followers=day, created_at=joined)), created_at=datetime(2024, 1, day)
        )
        for day in (9, 2)
    ]
    assert graph_of(posts).nodes["Account"].select("followers", "created_at", "listed").rows() == [(9, joined, None)]


def test_a_carried_original_is_a_post_of_its_own_author(graph_of):
    graph = graph_of([tweet(2, THREAT, BOB, repost_of="1", carried=(tweet(1, THREAT, ANN),))])
    assert sorted(graph.edges["POSTED"].rows()) == [("twitter:1", "twitter:1"), ("twitter:2", "twitter:2")]
    assert graph.edges["REPOSTS"].rows() == [("twitter:2", "twitter:1")]


def test_a_mastodon_handle_without_its_server_can_be_a_target(graph_of):
    post = Post("I will kill @ann tonight", source_id="1", platform="mastodon", mentions=(Account("ann@a.example"),))
    assert graph_of([post], model=True).edges["TARGETS"].rows() == [("mastodon:1", "mastodon:@ann@a.example", "object")]
