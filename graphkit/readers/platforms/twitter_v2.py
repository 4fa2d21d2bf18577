"""Tweets of X's API v2: pages, single and streamed tweets, and twarc's flattened ones."""

from typing import Any

from msgspec.structs import replace

from graphkit.post import Account, Post, Profile
from graphkit.readers.platforms.reposts import carry, repost
from graphkit.readers.platforms.twitter_links import outward
from graphkit.readers.problems import NotAPostError
from graphkit.readers.times import Clock, plain_time
from graphkit.readers.values import (
    Record,
    account,
    accounts,
    count,
    exact_id,
    flag,
    part,
    parts,
    text_in,
    unescape,
    word,
    words,
)

# Holds the included tweets that no tweet of the page points to. It also marks a tweet that came in a page.
_INCLUDED = "__included"
_OWN = ("public_metrics", "edit_history_tweet_ids", "referenced_tweets", "note_tweet", "__twarc", _INCLUDED)
MARKS = frozenset({"data", "entities", *_OWN})
_DEPTH = 2  # A retweet, its original, and the tweet which that quotes.


def read(record: Record, clock: Clock) -> Post | list[Any] | None:
    """A flattened tweet's Post, or a page's tweets, flattened."""
    if "data" in record and "text" not in record:
        data = record["data"]
        tweets = data if isinstance(data, list) else [data]
        is_page = "includes" in record or "matching_rules" in record or "result_count" in part(record, "meta")
        return _Page(part(record, "includes")).flatten(tweets) if is_page and data else None
    if "text" not in record:
        if _INCLUDED in record:
            raise NotAPostError("It is a user, a list or a count, not a tweet.")
        return None
    is_tweet = any(isinstance(record.get(key), dict | list) for key in _OWN)
    return _read_tweet(record, clock) if is_tweet or ("author_id" in record and part(record, "entities")) else None


class _Page:
    """Puts what a page includes into the tweets that point to it, as `twarc2 flatten` does."""

    def __init__(self, includes: Record) -> None:
        users = parts(includes, "users")
        self._users = {exact_id(user.get("id")): user for user in users}
        self._ids = {word(user, "username").lower(): user.get("id") for user in users}
        self._tweets = {exact_id(tweet.get("id")): tweet for tweet in parts(includes, "tweets")}
        self._unused = dict(self._tweets)

    def flatten(self, tweets: list[Any]) -> list[Any]:
        flat = [self._whole(tweet, _DEPTH) if isinstance(tweet, dict) else tweet for tweet in tweets]
        if isinstance(flat[-1], dict):
            flat[-1][_INCLUDED] = [self._whole(tweet, 0) for tweet in list(self._unused.values())]
        return flat

    def _whole(self, tweet: Record, depth: int) -> Record:
        self._unused.pop(exact_id(tweet.get("id")), None)
        whole: Record = tweet | {_INCLUDED: []}
        if author := self._users.get(exact_id(tweet.get("author_id"))):
            whole["author"] = author
        mentions = parts(part(tweet, "entities"), "mentions")
        if mentions and "id" not in mentions[0]:
            known = [{"id": self._ids.get(word(user, "username").lower())} | user for user in mentions]
            whole["entities"] = tweet["entities"] | {"mentions": known}
        if depth and (links := parts(tweet, "referenced_tweets")):
            whole["referenced_tweets"] = [
                self._whole(self._tweets.get(exact_id(link.get("id")), {}), depth - 1) | link for link in links
            ]
        return whole


def _read_tweet(tweet: Record, clock: Clock) -> Post:
    source_id, time, author = exact_id(tweet.get("id")), clock.read(tweet.get("created_at")), _author(tweet)
    links = {word(link, "type"): link for link in parts(tweet, "referenced_tweets")}
    inner = {kind: _read_tweet(link, clock) for kind, link in links.items() if "text" in link}
    included = [_read_tweet(other, clock) for other in parts(tweet, _INCLUDED) if "text" in other]
    if original := inner.get("retweeted"):
        post = repost(original, source_id, author, time)
        return replace(post, carried=carry(original, *included)) if included else post
    ids = {kind: exact_id(link.get("id")) for kind, link in links.items()}
    note, counts = part(tweet, "note_tweet"), part(tweet, "public_metrics")
    entities = part(tweet, "entities")
    mentions, hashtags, urls = parts(entities, "mentions"), parts(entities, "hashtags"), parts(entities, "urls")
    if more := part(note, "entities"):
        mentions, hashtags = mentions + parts(more, "mentions"), hashtags + parts(more, "hashtags")
        urls += parts(more, "urls")
    # The API lists entities only when it is asked to.
    listed = bool(entities or more)
    expanded = [word(url, "expanded_url") or word(url, "url") for url in urls if "media_key" not in url]
    return Post(
        unescape(word(note, "text") or text_in(tweet, "text")),
        source_id=source_id,
        platform="twitter",
        author=author,
        created_at=time,
        reply_to=ids.get("replied_to"),
        repost_of=ids.get("retweeted"),
        quote_of=ids.get("quoted"),
        mentions=accounts([(word(user, "username"), exact_id(user.get("id"))) for user in mentions])
        if listed
        else None,
        hashtags=words(hashtags, "tag") if listed else None,
        urls=outward(expanded, source_id, ids.get("quoted")) if listed else None,
        reposts=count(counts.get("retweet_count")),
        likes=count(counts.get("like_count")),
        carried=carry(*inner.values(), *included),
    )


def _author(tweet: Record) -> Account | None:
    user = part(tweet, "author")
    counts = part(user, "public_metrics")
    profile = Profile(
        followers=count(counts.get("followers_count")),
        following=count(counts.get("following_count")),
        posts=count(counts.get("tweet_count")),
        listed=count(counts.get("listed_count")),
        verified=flag(user.get("verified")),
        created_at=plain_time(user.get("created_at")),
    )
    source_id = exact_id(tweet.get("author_id")) or exact_id(user.get("id"))
    return account(word(user, "username") or word(tweet, "username"), source_id, profile)
