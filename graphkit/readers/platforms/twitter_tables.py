"""The tables of twarc-csv and of twitwi (minet, gazouilloire): what they hold beyond the usual columns."""

import json
import re
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from graphkit.post import Account, Post
from graphkit.readers.columns import RowReader, first
from graphkit.readers.platforms.reposts import carry, repost
from graphkit.readers.platforms.twitter_links import outward
from graphkit.readers.times import plain_time
from graphkit.readers.values import Record, account, accounts, exact_id, label, unescape, word

_RETWEET = re.compile(r"RT @(\w+): ")


def from_twarc(post: Post, row: Record, rows: RowReader) -> Post:
    """twarc-csv writes a line break as \\n, its lists as JSON, and the original's text in a retweet's row."""
    # Before version 0.4, the links were one list.
    links = {word(link, "type"): exact_id(link.get("id")) for link in _listed(row, "referenced_tweets", "id")}
    quote_of = post.quote_of or links.get("quoted")
    users = _listed(row, "entities.mentions", "username")
    tags = _listed(row, "entities.hashtags", "tag")
    urls = [word(url, "expanded_url") for url in _listed(row, "entities.urls", "expanded_url")]
    mentions = accounts([(word(user, "username").lstrip("@"), exact_id(user.get("id"))) for user in users])
    post = replace(
        _as_tweet(post, row, rows, row.get("author.created_at")),
        text=unescape(_written(row, rows).replace("\\n", "\n")),
        reply_to=post.reply_to or links.get("replied_to"),
        repost_of=post.repost_of or links.get("retweeted"),
        quote_of=quote_of,
        mentions=mentions if "entities.mentions" in row else None,
        hashtags=tuple({word(tag, "tag").lstrip("#"): 1 for tag in tags}) if "entities.hashtags" in row else None,
        urls=outward(urls, post.source_id, quote_of) if "entities.urls" in row else None,
    )
    if not post.repost_of or _RETWEET.match(post.text):
        return post
    return _retweet(post, _account(row, rows, "retweeted_username", "retweeted_user_id"), None)


def from_twitwi(post: Post, row: Record, rows: RowReader) -> Post:
    """twitwi joins its lists with bars, and writes the whole of a retweeted or quoted tweet into the text."""
    names, ids = _split(row, "mentioned_names"), _split(row, "mentioned_ids")
    # A spreadsheet takes a lone id for a number.
    whole_ids = [rows.whole_id(row, ["mentioned_ids"])] if len(ids) == 1 else [exact_id(one) for one in ids]
    pairs = list(zip(names, whole_ids if len(ids) == len(names) else [None] * len(names), strict=True))
    text, quoted = _without_quoted(_written(row, rows), post, row, rows)
    if prefix := post.repost_of and _RETWEET.match(text):
        text = text[prefix.end() :]
        pairs = [
            pair for pair in pairs if pair[0].lower() != prefix[1].lower() or f"@{pair[0].lower()}" in text.lower()
        ]
    post = replace(
        _as_tweet(post, row, rows, row.get("user_timestamp_utc")),
        text=text,
        mentions=accounts(list(pairs)) if "mentioned_names" in row else None,
        hashtags=tuple(_split(row, "hashtags")) if "hashtags" in row else None,
        urls=outward(_split(row, "links"), post.source_id, post.quote_of) if "links" in row else None,
        carried=carry(quoted),
    )
    if not prefix:
        return post
    if quoted:
        post = replace(post, quote_of=quoted.source_id, urls=post.urls and outward(post.urls, None, quoted.source_id))
    author = _account(row, rows, "retweeted_user", "retweeted_user_id")
    # Its count of likes is the retweet's, not the original's.
    return _retweet(replace(post, likes=None), author, plain_time(row.get("retweeted_timestamp_utc")))


def _without_quoted(text: str, post: Post, row: Record, rows: RowReader) -> tuple[str, Post | None]:
    """The author's own words, and the tweet that twitwi put among them as « name: text — address »."""
    start, end = text.find("« "), text.rfind(" »")
    if name := word(row, "quoted_user"):
        start = text.find(f"« {name}: ")
    inside, _, address = text[start + 2 : end].rpartition(" — ")
    name, colon, words = inside.partition(": ")
    tweet = re.fullmatch(r"https://(?:twitter|x)\.com/(\w+)/status/(\d+)\S*", address)
    if not (0 <= start < end and colon and tweet and tweet[1].lower() == name.lower()):
        return text, None
    quoted = Post(
        words,
        source_id=tweet[2],
        platform="twitter",
        author=_account(row, rows, "quoted_user", "quoted_user_id") or Account(name),
        created_at=plain_time(row.get("quoted_timestamp_utc")),
    )
    return (text[:start].rstrip() + text[end + 2 :]).strip(), quoted


def _written(row: Record, rows: RowReader) -> str:
    return str(first(row, rows.columns["text"]) or "")


def _as_tweet(post: Post, row: Record, rows: RowReader, joined: object) -> Post:
    author, source_id = post.author, rows.whole_id(row, rows.columns["id"])
    if author and author.profile:
        author = replace(author, profile=replace(author.profile, created_at=plain_time(joined)))
    return replace(post, platform="twitter" if source_id and source_id.isdecimal() else None, author=author)


def _retweet(post: Post, author: Account | None, time: datetime | None) -> Post:
    """Part a row that holds the original's text into the retweet and the original."""
    known = post.platform and (post.repost_of or "").isdecimal()
    original = replace(post, source_id=post.repost_of, author=author, created_at=time, repost_of=None, reply_to=None)
    retweet = repost(original, post.source_id, post.author, post.created_at)
    return retweet if known else replace(retweet, carried=())


def _account(row: Record, rows: RowReader, name: str, source_id: str) -> Account | None:
    return account(word(row, name), rows.whole_id(row, [source_id]) if source_id in row else None)


def _split(row: Record, column: str) -> list[str]:
    value = row.get(column)
    items = value if isinstance(value, list) else (label(value) or "").split("|")
    return [found for item in items if (found := label(item))]


def _listed(row: Record, column: str, key: str) -> list[Record]:
    """A cell's JSON list. twarc-csv shortens each object to its `key` unless it is told not to."""
    items: Any = row.get(column)
    if isinstance(items, str) and items:
        try:
            items = json.loads(items)
        except ValueError:
            return []
    return [item if isinstance(item, dict) else {key: item} for item in items] if isinstance(items, list) else []
