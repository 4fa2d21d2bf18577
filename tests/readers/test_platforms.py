import json
from datetime import UTC, datetime

import pytest

from graphkit import Account
from graphkit.errors import InputError
from graphkit.post import Profile
from graphkit.readers.fields import Options, posts_of, text_of
from tests.readers import samples as s
from tests.readers.samples import ID, NOON, OTHER, THIRD, at, lines, read


def one(record):
    (post,) = posts_of(record, 1, Options(), lambda problem: pytest.fail(str(problem)))
    return post


def entities(post):
    return post.mentions, post.hashtags, post.urls


@pytest.fixture(params=[None, 2], ids=["one line", "indented"])
def document(request, write):
    return lambda content: read(write("data", json.dumps(content, indent=request.param)))


def test_a_v1_retweet_is_the_retweeters_with_the_originals_words():
    post = one(s.V1_RETWEET)
    (original,) = post.carried
    assert (post.platform, post.source_id, post.repost_of, post.quote_of) == ("twitter", ID, OTHER, None)
    assert (post.author, post.created_at) == (Account("ann", "3", Profile(followers=10, following=20)), NOON)
    assert post.text == original.text == "tea & cake @cy #Tea"
    assert entities(post) == ((Account("cy", "2"),), ("Tea",), ("https://example.org/?a=1&copy=2",))
    assert (original.author.name, original.quote_of, original.carried[0].text) == ("bertha", THIRD, "quoted")


def test_v1_pages_and_stream_notices(write):
    page = {"statuses": [s.v1(), s.v1(OTHER, in_reply_to_status_id=int(ID))], "search_metadata": {"count": 2}}
    notices = {"delete": {"status": {"id": 1}}}, {"errors": [{"message": "Rate limit"}]}, {"statuses": []}
    posts, problems = read(write("data", lines(page, *notices)))
    assert [(post.source_id, post.reply_to) for post in posts] == [(ID, None), (OTHER, ID)]
    assert [(problem.line, problem.kind) for problem in problems] == [(2, "other"), (3, "other"), (4, "other")]


def test_a_tweet_whose_only_id_is_a_float_has_no_platform_id():
    post = one(s.v1(None))
    assert (post.platform, post.source_id) == (None, "row-1")


def test_a_v2_page(document):
    (post, short), problems = document(s.V2_PAGE)
    (original,) = post.carried
    assert (post.text, post.repost_of, problems) == ("long @ann #end", OTHER, [])
    assert post.author == Account("ann", "1", Profile(followers=10, posts=3))
    assert entities(post) == ((Account("Ann", "1"),), ("end",), ("https://example.org/",))
    assert (original.author.name, original.created_at, original.reply_to) == ("bo", NOON, THIRD)
    assert original.carried[0].text == "parent"
    assert (short.text, short.repost_of, short.author) == ("RT @gone: sho…", "8", Account(None, "7"))
    assert [other.text for other in short.carried] == ["pinned"]


def test_v2_streams_and_pages_without_tweets(write):
    tweet = {"id": ID, "text": "a &lt;3", "edit_history_tweet_ids": [ID]}
    others = {"meta": {"result_count": 0}}, {"errors": [{"title": "Not Found"}]}
    posts, problems = read(write("data", lines({"data": tweet, "matching_rules": []}, {"data": tweet}, tweet, *others)))
    assert [(post.platform, post.text, post.hashtags) for post in posts] == [("twitter", "a <3", None)] * 3
    assert [problem.kind for problem in problems] == ["other"] * 2


def test_zeeschuimer():
    post = one(s.ZEESCHUIMER)
    assert (post.source_id, post.text, post.hashtags) == (ID, "@cy a long story, to its #end", ("end",))
    assert (post.author, post.carried[0].author) == (Account("ann", "1", Profile(followers=10)), Account("bo", "2"))


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_twarc_csv(write, case):
    header = "id,referenced_tweets.retweeted.id,retweeted_username,author_id,author.username,text,entities.hashtags\n"
    (post,), _ = read(write("a.csv", case(header) + f'{ID},{OTHER},bo,1,ann,a\\nb &amp; #c,"[""#c""]"\n'))
    assert (post.platform, post.text, post.hashtags, post.repost_of) == ("twitter", "a\nb & #c", ("c",), OTHER)
    assert (post.author, post.carried[0].author) == (Account("ann", "1"), Account("bo"))


def test_twitwi_csv_keeps_three_peoples_words_apart(write):
    header = "id,timestamp_utc,user_name,user_screen_name,to_tweetid,retweeted_id,retweeted_user,mentioned_names,text\n"
    text = f"RT @bo: look @di « cy: I said: this — https://twitter.com/cy/status/{THIRD} »"
    (post,), _ = read(write("a.csv", header + f"{ID},{s.NOON_UNIX}.0,Ann A,ann,,{OTHER},bo,bo|di,{text}\n"))
    (original,) = post.carried
    assert (post.author.name, post.text, post.mentions, post.created_at) == ("ann", "look @di", (Account("di"),), NOON)
    assert (original.author.name, original.source_id, original.quote_of) == ("bo", OTHER, THIRD)
    assert (original.carried[0].author.name, original.carried[0].text) == ("cy", "I said: this")


def test_a_bluesky_post():
    post = one(s.SKEET)
    assert (post.platform, post.source_id, post.reply_to, post.quote_of) == ("bluesky", at("ann"), at("bo"), at("di"))
    assert (post.author, post.created_at, post.likes) == (Account("ann.example", "did:plc:ann"), NOON, 4)
    urls = ("https://example.org/long", "https://example.org/card")
    assert entities(post) == ((Account("bo.example", "did:plc:bo"),), ("tea",), urls)
    assert (post.carried[0].text, post.carried[0].author) == ("quoted", Account(None, "did:plc:di"))


def test_a_bluesky_repost_gets_an_id_of_its_own(document):
    again = s.FEED_REPOST | {"post": s.skeet("zed")}
    (post, other), _ = document({"feed": [s.FEED_REPOST, again], "cursor": "x"})
    assert (post.author.name, post.repost_of, post.text) == ("ed.example", at("ann"), s.SKEET["record"]["text"])
    assert (post.source_id, post.created_at) == (at("ed", "did:plc:ann.1", "repost"), datetime(2024, 4, 1, tzinfo=UTC))
    assert other.source_id != post.source_id
    assert [inner.text for inner in post.carried[0].carried] == ["quoted", "parent"]


def test_bluesky_threads_searches_and_records(document):
    replies = [{"post": s.skeet("cy"), "replies": [{"post": s.skeet("di")}]}, {"uri": at("ed"), "blocked": True}]
    posts, problems = document(
        {"thread": {"post": s.skeet("bo"), "parent": {"post": s.skeet("ann")}, "replies": replies}}
    )
    assert [post.source_id for post in posts] == [at("ann"), at("bo"), at("cy"), at("di")]
    assert [problem.kind for problem in problems] == ["other"]
    for page in {"posts": [s.skeet("ann")]}, {"records": [{"uri": at("ann"), "value": s.skeet("ann")["record"]}]}:
        assert [(post.source_id, post.author.source_id) for post in document(page)[0]] == [(at("ann"), "did:plc:ann")]


def test_jetstream(write):
    subject = {"subject": {"uri": at("bo")}}
    events = [s.jetstream("post", {"text": "hi", "createdAt": "never"}), s.jetstream("repost", subject)]
    events += [s.jetstream("like", subject), s.jetstream("post", None, "delete")]
    (post, repost), problems = read(write("data", lines(*events)))
    assert (post.source_id, post.text, post.created_at) == (at("ann"), "hi", NOON)
    assert (repost.source_id, repost.text, repost.repost_of) == (at("ann", collection="repost"), "", at("bo"))
    assert [problem.kind for problem in problems] == ["other"] * 2


def test_a_mastodon_status():
    post = one(s.TOOT)
    assert post.text == "Food\n\n@bo 1 < 2\nit's #tea\n\nhttps://example.org/?a&b"
    assert (post.platform, post.source_id, post.reply_to, post.quote_of) == ("mastodon", "11", "10", "9")
    assert entities(post) == ((Account("bo@two.example", "bo@two.example"),), ("tea",), ("https://example.org/?a&b",))
    assert (post.author.name, post.carried[0].text) == ("ann@one.example", "quoted")


def test_a_mastodon_account_is_the_same_from_every_server():
    seen = [("ann", "https://one.example/@ann"), ("ann@one.example", "https://one.example/@ann")]
    at_home, abroad, namesake = (
        one(s.toot("1", "", *who)).author for who in [*seen, ("ann", "https://b.example/@ann")]
    )
    assert at_home == abroad
    assert at_home.source_id != namesake.source_id


def test_mastodon_boosts_and_contexts(document):
    boost = s.toot("12", "", "bo", "https://two.example/@bo", reblog=s.TOOT)
    (first, second), _ = document({"ancestors": [s.TOOT], "descendants": [boost]})
    assert (second.author.name, second.repost_of, second.text, second.carried) == (
        "bo@two.example",
        "11",
        first.text,
        (first,),
    )


def test_a_mastodon_outbox_agrees_with_the_api(document):
    (post, boost), _ = document({"type": "OrderedCollection", "orderedItems": [s.ACTIVITY, s.BOOST]})
    api = one(s.TOOT)
    assert (post.text, post.source_id, post.reply_to, post.mentions) == ("hello", "11", "10", api.mentions)
    assert (post.author.source_id, boost.source_id, boost.repost_of) == (api.author.source_id, "12", s.BOOST["object"])


def test_a_reddit_comment_and_a_submission():
    comment, submission = one(s.COMMENT), one(s.SUBMISSION)
    assert (comment.platform, comment.id_prefix, comment.source_id, comment.reply_to) == (
        "reddit",
        "t1_",
        "c2",
        "t1_c1",
    )
    assert (comment.text[:4], comment.author, comment.created_at) == ("> so", Account("ann", "t2_a"), NOON)
    assert entities(comment) == ((Account("bo_b"),), (), ("https://example.org/a_(b)",))
    assert (submission.id_prefix, submission.text, submission.author) == ("t3_", "Q & A\n\nAsk", None)


@pytest.mark.parametrize(("written", "parent"), [(int("c1", 36), "t1_c1"), (None, "t3_s1"), ("s1", "t3_s1")])
def test_reddit_parents_as_the_dumps_write_them(written, parent):
    assert one(s.COMMENT | {"parent_id": written}).reply_to == parent


def test_a_reddit_thread(document):
    def listing(*children):
        return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in children]}}

    top = s.COMMENT | {"id": "c1", "replies": listing(("t1", s.COMMENT), ("more", {"count": 3}))}
    posts, problems = document([listing(("t3", s.SUBMISSION)), listing(("t1", top))])
    assert ([post.source_id for post in posts], [problem.kind for problem in problems]) == (
        ["s1", "c1", "c2"],
        ["other"],
    )


def test_a_telegram_chat(document):
    (post, photo, forward), problems = document(s.CHAT)
    assert (post.platform, post.id_prefix, post.source_id, post.reply_to) == ("telegram", "44/", "2", "44/1")
    assert (post.text, post.author, post.created_at) == ("ask @bo Cy#tea here", Account("Ann A", "user1"), NOON)
    assert entities(post) == ((Account("bo"), Account(" Cy", "user3")), ("tea",), ("https://example.org/",))
    assert (photo.text, photo.reply_to, photo.repost_of) == ("", "55/7", None)
    assert (forward.author.name, forward.repost_of.partition("/")[0]) == ("Ann A", "forwarded")
    assert [problem.kind for problem in problems] == ["other"]


def test_a_whole_telegram_account(document):
    lists = {"chats": {"about": "", "list": [s.CHAT]}, "left_chats": {"list": [s.CHAT | {"id": 45}]}}
    posts, _ = document({"about": "", "contacts": {"list": [{"first_name": "Bo"}]}, **lists})
    assert [post.id_prefix + post.source_id for post in posts] == ["44/2", "44/3", "44/4", "45/2", "45/3", "45/4"]
    assert posts[2].repost_of == posts[5].repost_of


def test_a_broken_telegram_message_does_not_move_others_into_its_chat(write):
    whole = json.dumps({"chats": {"list": [s.CHAT, s.CHAT | {"id": 45}]}}, indent=1).replace('"news"', "news", 1)
    posts, problems = read(write("result.json", whole))
    assert [post.id_prefix + post.source_id for post in posts] == ["44/2", "44/3", "45/2", "45/3", "45/4"]
    assert [problem.kind for problem in problems] == ["other", "skipped", "other"]


@pytest.mark.parametrize(
    "record",
    [
        s.v1(None, created_at="01/02/2024"),
        {"tweet": {"full_text": "hello", "id_str": "x", "entities": {"user_mentions": []}}},
        {"data": {"id": 1.5e18, "text": "hello"}, "includes": {}},
        s.skeet("ann", createdAt="never"),
        s.toot(None, "<p>hello</p>"),
        s.COMMENT | {"body": "hello", "created_utc": []},
        s.message(1, ["hel", {"text": "lo"}]),
        {"Body": "hello", "date": "soon", "id": float("nan")},
    ],
)
def test_the_text_of_any_one_post_whatever_its_time_and_id(record):
    assert text_of(record) == "hello"


@pytest.mark.parametrize(
    ("record", "message"),
    [(s.V2_PAGE, "several posts"), (s.CHAT, "several posts"), ({"delete": {"id": 1}}, "not a post"), ({}, "no column")],
)
def test_what_is_not_one_post_is_refused(record, message):
    with pytest.raises(InputError, match=message):
        text_of(record)


def test_a_dict_is_read_as_a_files_record():
    problems = []
    page = {"posts": [{"text": "a", "date": "soon"}, {"text": "x" * 200_001}, {"text": "b"}]}
    assert [post.source_id for post in posts_of(page, 7, Options(), problems.append)] == ["7", "7.3"]
    assert [(problem.line, problem.kind) for problem in problems] == [(7, "partial"), (7, "skipped")]
    assert "'soon' cannot be read" in problems[0].message
