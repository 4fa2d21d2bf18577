"""Invented records of each platform, and ways to write and read them."""

import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime

from graphkit.readers.fields import Options
from graphkit.readers.files import read_rows

NOON = datetime(2024, 3, 31, 12, tzinfo=UTC)
NOON_ISO, NOON_V1, NOON_UNIX = "2024-03-31T12:00:00.000Z", "Sun Mar 31 12:00:00 +0000 2024", 1711886400
ID, OTHER, THIRD = "1774406236569600123", "1774406236569600457", "1774406236569600789"


def read(path, **options):
    problems = []
    return [post for post, _ in read_rows(path, Options(**options), problems.append)], problems


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, compression="gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def v1(id_=ID, text="hello", name="ann", **more):
    user = {"id_str": str(len(name)), "screen_name": name, "followers_count": 10, "friends_count": 20}
    return {"id": 1.7e18, "id_str": id_, "text": text, "created_at": NOON_V1, "user": user, **more}


V1_LONG = v1(
    OTHER,
    "tea &amp; ca… https://t.co/a",
    "bertha",
    quoted_status_id_str=THIRD,
    quoted_status=v1(THIRD, "quoted", "cy"),
    extended_tweet={
        "full_text": "tea &amp; cake @cy #Tea",
        "entities": {
            "user_mentions": [{"screen_name": "cy", "id": 2, "id_str": "2"}],
            "hashtags": [{"text": "Tea"}],
            "urls": [
                {"url": "https://t.co/b", "expanded_url": "https://example.org/?a=1&copy=2"},
                {"url": "https://t.co/c", "expanded_url": f"https://twitter.com/cy/status/{THIRD}?s=20"},
            ],
        },
    },
)
V1_RETWEET = v1(text="RT @bertha: tea &amp; ca…", retweeted_status=V1_LONG, quoted_status_id_str=THIRD)

V2_PAGE = {
    "data": [
        {"id": ID, "text": "RT @bo: lo…", "author_id": "1", "referenced_tweets": [{"type": "retweeted", "id": OTHER}]},
        {
            "id": "9",
            "text": "RT @gone: sho…",
            "author_id": "7",
            "referenced_tweets": [{"type": "retweeted", "id": "8"}],
        },
    ],
    "includes": {
        "users": [
            {"id": "1", "username": "ann", "public_metrics": {"followers_count": 10, "tweet_count": 3}},
            {"id": "2", "username": "bo"},
        ],
        "tweets": [
            {
                "id": OTHER,
                "text": "lo…",
                "author_id": "2",
                "created_at": NOON_ISO,
                "note_tweet": {"text": "long @ann #end", "entities": {"hashtags": [{"tag": "end"}]}},
                "entities": {
                    "mentions": [{"username": "Ann"}],
                    "urls": [{"expanded_url": "https://example.org/"}, {"expanded_url": "x", "media_key": "3_1"}],
                },
                "referenced_tweets": [{"type": "replied_to", "id": THIRD}],
            },
            {"id": THIRD, "text": "parent", "author_id": "1"},
            {"id": "5", "text": "pinned", "author_id": "2"},
        ],
    },
    "meta": {"result_count": 2},
}


def _web(id_, text, user, **legacy):
    legacy |= {"id_str": id_, "full_text": text, "created_at": NOON_V1, "entities": {"user_mentions": []}}
    return {"__typename": "Tweet", "rest_id": id_, "core": {"user_results": {"result": user}}, "legacy": legacy}


_NOTE = {"text": "a long story, to its #end", "entity_set": {"hashtags": [{"text": "end"}]}}
_WEB_LONG = _web(OTHER, "@cy a long story, to its…", {"rest_id": "2", "legacy": {"screen_name": "bo"}})
_WEB_LONG["note_tweet"] = {"note_tweet_results": {"result": _NOTE}}
ZEESCHUIMER = {
    "source_platform": "twitter.com",
    "id": 9,
    "data": _web(
        ID,
        "RT @bo: @cy a lo…",
        {"rest_id": "1", "core": {"screen_name": "ann"}, "legacy": {"followers_count": 10}},
        retweeted_status_result={"result": {"__typename": "TweetWithVisibilityResults", "tweet": _WEB_LONG}},
    ),
}


def at(name, key="1", collection="post"):
    return f"at://did:plc:{name}/app.bsky.feed.{collection}/{key}"


def skeet(name, text="hello", **record):
    author = {"did": f"did:plc:{name}", "handle": f"{name}.example"}
    return {
        "uri": at(name),
        "author": author,
        "record": {"text": text, "createdAt": NOON_ISO, **record},
        "likeCount": 4,
    }


SKEET = skeet(
    "ann",
    "é @bo.example #tea exam…",
    facets=[
        {"index": {"byteStart": 3, "byteEnd": 14}, "features": [{"did": "did:plc:bo"}]},
        {"features": [{"tag": "tea"}]},
        {"features": [{"uri": "https://example.org/long"}]},
    ],
    reply={"parent": {"uri": at("bo")}, "root": {"uri": at("cy")}},
    embed={"record": {"record": {"uri": at("di")}}, "media": {"external": {"uri": "https://example.org/card"}}},
) | {"embed": {"record": {"record": {"uri": at("di"), "value": {"text": "quoted", "createdAt": NOON_ISO}}}}}
FEED_REPOST = {
    "post": SKEET,
    "reply": {"parent": skeet("bo", "parent"), "root": {"uri": at("cy"), "notFound": True}},
    "reason": {"by": {"did": "did:plc:ed", "handle": "ed.example"}, "indexedAt": "2024-04-01T00:00:00Z"},
}


def jetstream(collection, record, operation="create"):
    commit = {"operation": operation, "collection": f"app.bsky.feed.{collection}", "rkey": "1", "record": record}
    return {"did": "did:plc:ann", "time_us": NOON_UNIX * 10**6, "kind": "commit", "commit": commit}


def toot(id_, content, acct="ann", url="https://one.example/@ann", **more):
    account = {"id": "1", "acct": acct, "url": url, "followers_count": 10}
    return {"id": id_, "content": content, "created_at": NOON_ISO, "account": account, **more}


TOOT = toot(
    "11",
    '<p class="quote-inline">RE: <a href="https://one.example/@cy/9">that</a></p>'
    '<p><span class="h-card"><a href="https://two.example/@bo" class="u-url mention">@<span>bo</span></a></span> '
    '1 &lt; 2<br />it&#39;s <a href="https://one.example/tags/tea" class="mention hashtag">#<span>tea</span></a></p>'
    '<p><a href="https://example.org/?a&amp;b"><span class="invisible">https://</span>example.org/?a&amp;b</a></p>',
    spoiler_text="Food",
    in_reply_to_id="10",
    mentions=[{"id": "77", "acct": "bo@two.example", "url": "https://two.example/@bo"}],
    tags=[{"name": "tea"}],
    quote={"state": "accepted", "quoted_status": toot("9", "<p>quoted</p>")},
)
_ACTOR = "https://one.example/users/ann"
ACTIVITY = {
    "type": "Create",
    "actor": _ACTOR,
    "published": NOON_ISO,
    "object": {
        "id": f"{_ACTOR}/statuses/11",
        "content": "<p>hello</p>",
        "inReplyTo": f"{_ACTOR}/statuses/10",
        "tag": [{"type": "Mention", "name": "@bo@two.example", "href": "https://two.example/users/bo"}],
    },
}
BOOST = {"type": "Announce", "id": f"{_ACTOR}/statuses/12/activity", "actor": _ACTOR, "object": "https://b.example/n/7"}

COMMENT = {
    "id": "c2",
    "author": "ann",
    "author_fullname": "t2_a",
    "body": "&gt; so\n\nask /u/bo\\_b, see [this](https://example.org/a_(b)).",
    "created_utc": str(NOON_UNIX),
    "link_id": "t3_s1",
    "parent_id": "t1_c1",
    "score": -2,
}
SUBMISSION = {"id": "s1", "author": "[deleted]", "title": "Q &amp; A", "selftext": "Ask", "created_utc": NOON_UNIX}


def message(id_, text, **more):
    date = {"date": "2024-03-31T15:00:00", "date_unixtime": str(NOON_UNIX)}
    return {"id": id_, "type": "message", **date, "from": "Ann A", "from_id": "user1", "text": text, **more}


_PIECES = [
    "ask ",
    {"type": "mention", "text": "@bo"},
    {"type": "mention_name", "text": " Cy", "user_id": 3},
    {"type": "hashtag", "text": "#tea"},
    {"type": "text_link", "text": " here", "href": "https://example.org/"},
]
CHAT = {
    "name": "Tea",
    "type": "public_supergroup",
    "id": 44,
    "messages": [
        {"id": 1, "type": "service", "date": "2024-03-31T14:00:00", "action": "create_group", "text": ""},
        message(2, _PIECES, reply_to_message_id=1),
        message(3, "", photo="photos/a.jpg", reply_to_message_id=7, reply_to_peer_id="channel55"),
        message(4, "news", forwarded_from="Some Channel"),
    ],
}
