"""Tweets of X's API v1.1, in compatibility or extended mode. PHEME and the account archive hold the same."""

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

_NOTICES = frozenset("delete limit scrub_geo status_withheld user_withheld disconnect warning".split())
_INNER = ("extended_tweet", "retweeted_status", "quoted_status")
MARKS = _NOTICES | {"id_str", "in_reply_to_status_id", "entities", *_INNER}
_ENTITIES = ("user_mentions", "hashtags", "urls")
_SHORTEST_ID = 10  # Digits, since 2008. A shorter id with no `id_str` beside it is a row's number.
_OPENING = 20  # Characters by which a long post's text is found in its shortened one.


def read(record: Record, clock: Clock) -> Post | None:
    """A tweet's Post."""
    if not _has_text(record):
        if len(record) <= 2 and (notices := [key for key in record if key in _NOTICES and part(record, key)]):
            raise NotAPostError(f"It is a stream's {notices[0]!r} notice.")
        return None
    is_tweet = (
        "user_mentions" in part(record, "entities")
        or (part(record, "user") and ("id_str" in record or "screen_name" in record["user"]))
        or any(part(record, key) for key in _INNER)
    )
    return read_tweet(record, clock) if is_tweet else None


def read_tweet(tweet: Record, clock: Clock) -> Post:
    """The Post of what is known to be a tweet."""
    source_id, time = _id(tweet, "id"), clock.read(tweet.get("created_at"))
    author, original = _author(part(tweet, "user")), part(tweet, "retweeted_status")
    if _has_text(original):
        return repost(read_tweet(original, clock), source_id, author, time)
    whole = part(tweet, "extended_tweet")
    if "full_text" not in whole:
        whole = tweet
    entities, quoted = part(whole, "entities"), part(tweet, "quoted_status")
    quote_of = _id(tweet, "quoted_status_id") or (_id(quoted, "id") if quoted else None)
    mentions = [(word(user, "screen_name"), _id(user, "id")) for user in parts(entities, "user_mentions")]
    urls = [word(url, "expanded_url") or word(url, "url") for url in parts(entities, "urls")]
    return Post(
        unescape(word(whole, "full_text") or text_in(whole, "text" if "text" in whole else "full_text")),
        source_id=source_id,
        platform="twitter" if "id_str" in tweet or len(source_id or "") >= _SHORTEST_ID else None,
        author=author,
        created_at=time,
        reply_to=_id(tweet, "in_reply_to_status_id"),
        repost_of=_id(original, "id") if original else None,
        quote_of=quote_of,
        mentions=accounts(list(mentions)) if entities else None,
        hashtags=words(parts(entities, "hashtags"), "text") if entities else None,
        urls=outward(urls, source_id, quote_of) if entities else None,
        reposts=count(tweet.get("retweet_count")),
        likes=count(tweet.get("favorite_count")),
        carried=carry(read_tweet(quoted, clock)) if _has_text(quoted) else (),
    )


def with_note(tweet: Record, text: str, entities: Record) -> Record:
    """The tweet with the whole text of its long post, and the entities of both."""
    short, listed = unescape(word(tweet, "full_text")), part(tweet, "entities")
    # A note leaves out the handles that a reply opens with.
    handles = short[: max(short.find(text[:_OPENING]), 0)]
    both = {kind: parts(listed, kind) + parts(entities, kind) for kind in _ENTITIES}
    return tweet | {"extended_tweet": {"full_text": handles + text, "entities": both}}


def continues(tweet: Record, note: str) -> bool:
    """Whether the tweet's text is the beginning of this long post."""
    return note[:_OPENING] in unescape(word(tweet, "full_text"))


def _has_text(tweet: Record) -> bool:
    return "full_text" in tweet or "text" in tweet or "extended_tweet" in tweet


def _id(record: Record, key: str) -> str | None:
    # JavaScript rounds the number, so the string wins.
    found = record.get(key + "_str")
    return (exact_id(found) if found is not None else None) or exact_id(record.get(key))


def _author(user: Record) -> Account | None:
    if not user:
        return None
    profile = Profile(
        followers=count(user.get("followers_count")),
        following=count(user.get("friends_count")),
        posts=count(user.get("statuses_count")),
        listed=count(user.get("listed_count")),
        verified=flag(user.get("verified")),
        created_at=plain_time(user.get("created_at")),
    )
    return account(word(user, "screen_name"), _id(user, "id"), profile)
