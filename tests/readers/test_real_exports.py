"""The collectors' own test files, where they are at hand."""

from datetime import UTC, datetime

import pytest

from graphkit.readers.fields import Options
from graphkit.readers.files import read_sources
from tests.readers.samples import read
from training.corpora import DATA

FORMATS = DATA.parent / "formats"
pytestmark = pytest.mark.skipif(not FORMATS.is_dir(), reason=f"the sample exports are not in {FORMATS}")
COUNTS = {
    "twitter": {
        "twitter-v2-pages/brexit.jsonl": 100,
        "twitter-v2-pages/edited.jsonl": 1,
        "twitter-v2-pages/geo_tweets.jsonl": 2,
        "twitter-v2-pages/streaming_output_with_error.jsonl": 7,
        "twitter-v2-flat/flat.jsonl": 100,
        "twarc-csv/brexit.csv": 100,
        "twitter-v1/twitwi-sources.jsonl": 9,
        "twitter-v1/pheme-ebola.jsonl": 14,
        "twitwi-csv/tweet-export.csv": 4,
        "x-archive/tweet.js": 2,
        "x-archive/tweet-with-media.js": 2,
        "x-archive/grailbird-2015_08.js": 3,
        "x-archive": 7,
        "zeeschuimer/twitter.ndjson": 77,
        "pheme-germanwings.tar.xz": 4489,
    },
    "bluesky": {
        "bluesky/jetstream.jsonl": 9,
        "bluesky/jetstream.json": 9,
        "bluesky/postviews.json": 123,
        "bluesky/thread.json": 1,
    },
    "mastodon": {"mastodon/timeline-public.json": 20, "mastodon/timeline-hashtag.json": 5, "mastodon/context.json": 59},
    "reddit": {"reddit-pushshift/comments.ndjson": 27},
    "telegram": {
        "telegram/public_channel.result.json": 5,
        "telegram/public_supergroup.result.json": 1,
        "telegram/saved.result.json": 20,
        "telegram/export-2020-01.result.json": 42,
        "telegram/export-2023-01.result.json": 1,
    },
}
# A line that is cut short, and a post dated in the year 0.
FAULTS = {"twitter-v2-pages/streaming_output_with_error.jsonl": ["skipped"], "bluesky/postviews.json": ["partial"]}


def by_id(name):
    return {post.source_id: post for post in read(FORMATS / name)[0]}


@pytest.mark.parametrize(("platform", "name"), [(platform, name) for platform in COUNTS for name in COUNTS[platform]])
def test_counts(platform, name):
    problems = []
    (source,) = read_sources(FORMATS / name, Options(), problems.append)
    posts = list(source.posts)
    assert (len(posts), {post.platform for post in posts}) == (COUNTS[platform][name], {platform})
    assert [problem.kind for problem in problems if problem.kind != "other"] == FAULTS.get(name, [])
    assert sum(post.created_at is None for post in posts) == FAULTS.get(name, []).count("partial")
    assert platform == "reddit" or all(post.author for post in posts)
    assert not any(post.text.startswith("RT @") for post in posts if post.repost_of)


def test_a_page_and_its_table_agree():
    page, table = by_id("twitter-v2-pages/brexit.jsonl"), by_id("twarc-csv/brexit.csv")
    for field in "text", "author", "created_at", "reply_to", "repost_of", "quote_of", "likes":
        assert [getattr(post, field) for post in page.values()] == [getattr(table[key], field) for key in page]
    retweet = page["1440716856763977732"]
    assert (retweet.repost_of, retweet.author.source_id, retweet.urls) == ("1440713161355583489", "4100727022", ())
    assert (retweet.carried[0].author.source_id, retweet.author.profile.followers) == ("711945679", 2485)


def test_twitter_fields():
    v1 = by_id("twitter-v1/twitwi-sources.jsonl")
    assert v1["1355191242137743365"].text == v1["1355046668995977219"].text
    assert len(v1["1355191242137743365"].text) > 140
    assert by_id("twitter-v2-flat/flat.jsonl")["1380242611781386245"].carried[0].author.profile.followers == 28341
    row = by_id("twitwi-csv/tweet-export.csv")["1347085867584794624"]
    assert (row.reply_to, row.created_at) == ("1347084392481615872", datetime(2021, 1, 7, 7, 41, 13, tzinfo=UTC))
    assert (row.mentions[0].source_id, row.author.profile.following) == ("40438998", 253)
    archived = by_id("x-archive/tweet.js")["1003256881891168256"]
    assert (archived.author.source_id, archived.reply_to, archived.likes) == ("12552", "1003248782706991104", 2)
    captured = by_id("zeeschuimer/twitter.ndjson")["2014460177022648327"]
    assert (captured.quote_of, captured.author.profile.followers, captured.urls) == ("2014358223986573420", 5647, ())


def test_other_platforms_fields():
    assert by_id("bluesky/jetstream.json") == by_id("bluesky/jetstream.jsonl")
    (skeet,) = by_id("bluesky/thread.json").values()
    assert (skeet.text, [(inner.source_id, inner.text) for inner in skeet.carried]) == ("", [(skeet.quote_of, "test")])
    assert sum(post.repost_of is not None for post in by_id("bluesky/postviews.json").values()) == 2
    toot = by_id("mastodon/context.json")["109294769450603673"]
    assert (toot.reply_to, " & " in toot.text, "<" in toot.text) == ("109294719267373593", True, False)
    assert [who.name.partition("@")[2] for who in (toot.author, *toot.mentions)] == ["mastodon.social"] * 4
    comments = by_id("reddit-pushshift/comments.ndjson")
    assert (comments["kod0bkd"].reply_to, comments["kod0bkd"].created_at) == (
        "t3_1afjd7n",
        datetime(2024, 2, 1, tzinfo=UTC),
    )
    assert sum(comment.author is None for comment in comments.values()) == 5
    assert by_id("telegram/public_channel.result.json")["3"].reply_to == "44444444444/2"
    assert by_id("telegram/export-2023-01.result.json")["111111"].created_at.timestamp() == 1479387460
