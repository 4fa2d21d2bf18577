"""Tweets as X's web site gets them, which is what Zeeschuimer captures."""

from graphkit.post import Post
from graphkit.readers.platforms.twitter_v1 import read_tweet, with_note
from graphkit.readers.problems import NotAPostError
from graphkit.readers.times import Clock
from graphkit.readers.values import Record, part, word

MARKS = frozenset({"source_platform", "legacy", "__typename"})


def read(record: Record, clock: Clock) -> Post | None:
    """A captured tweet's Post."""
    result = part(record, "data") if "source_platform" in record else record
    if word(result, "__typename") in ("TweetTombstone", "TweetUnavailable"):
        raise NotAPostError("It stands for a tweet that was deleted or withheld.")
    tweet = _as_v1(result)
    return read_tweet(tweet, clock) if "full_text" in tweet else None


def _as_v1(result: Record) -> Record:
    # A tweet whose reach is limited comes inside a TweetWithVisibilityResults.
    result = part(result, "tweet") or result
    legacy = part(result, "legacy")
    if not legacy:
        return {}
    user = part(result, "core", "user_results", "result")
    # In 2025 the handle and the date moved from `legacy` to `core`, and the tick to `verification`.
    author = part(legacy, "user") | part(user, "legacy") | part(user, "core") | part(user, "verification")
    tweet = legacy | {
        "id_str": result.get("rest_id") or legacy.get("id_str"),
        "user": author | {"id_str": user.get("rest_id") or legacy.get("user_id_str")},
        "retweeted_status": _as_v1(part(legacy, "retweeted_status_result", "result")),
        "quoted_status": _as_v1(part(result, "quoted_status_result", "result")),
    }
    note = part(result, "note_tweet", "note_tweet_results", "result")
    return with_note(tweet, note["text"], part(note, "entity_set")) if word(note, "text") else tweet
