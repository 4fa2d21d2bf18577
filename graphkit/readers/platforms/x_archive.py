"""The archive that X gives an account's owner. Its tweets lack their author and the end of long texts."""

import re
from collections.abc import Iterable

from graphkit.readers.platforms.twitter_v1 import continues, with_note
from graphkit.readers.problems import Records
from graphkit.readers.times import plain_time
from graphkit.readers.values import Record, part, parts, word

ASSIGNMENT = re.compile(r"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.(tweets)_\w+)\s*=")
"""What each of the archive's files opens with, before its JSON. The second form was used until 2018."""
TWEETS = frozenset({"tweet", "tweets", "community_tweet", "deleted_tweet", "deleted_tweets"})
COMPANIONS = ("account.js", "note-tweet.js")
_SECONDS_APART = (0, -1, 1, -2, 2)  # A note has no tweet's id, only nearly the same time.


def subject_of(opening: str) -> str | None:
    """What a file of the archive lists, such as `tweets` or `like`."""
    found = ASSIGNMENT.match(opening)
    return found and (found[1] or found[2])


def not_tweets(subject: str) -> str:
    """What to say of one of the archive's other files."""
    return f"It is an X archive's {subject!r} list. The account's own posts are in tweets.js."


class Owner:
    """The account and its long posts, from the records of the files in COMPANIONS."""

    def __init__(self, records: Iterable[object]) -> None:
        self.user: Record = {}
        self._notes: dict[int, list[Record]] = {}
        for record in records:
            if not isinstance(record, dict):
                continue
            if own := part(record, "account"):
                self.user = {"screen_name": own.get("username"), "id_str": own.get("accountId")}
                self.user["created_at"] = own.get("createdAt")
            elif word(note := part(record, "noteTweet", "core"), "text"):
                self._notes.setdefault(_second(record["noteTweet"].get("createdAt")), []).append(note)

    @property
    def notes_left(self) -> int:
        """How many long posts no tweet has claimed."""
        return sum(map(len, self._notes.values()))

    def complete(self, records: Records) -> Records:
        """The records of a file of tweets, as the API would have given them."""
        for line, record in records:
            if isinstance(record, dict):
                record = {"user": self.user} | (part(record, "tweet") or record)
                if self._notes:
                    record = self._whole(record)
            yield line, record

    def _whole(self, tweet: Record) -> Record:
        second = _second(tweet.get("created_at"))
        for gap in _SECONDS_APART:
            for note in (notes := self._notes.get(second + gap, [])):
                if continues(tweet, note["text"]):
                    notes.remove(note)
                    return with_note(tweet, note["text"], _entities(note, tweet))
        return tweet


def _second(time: object) -> int:
    return int(found.timestamp()) if (found := plain_time(time)) else 0


def _entities(note: Record, tweet: Record) -> Record:
    known = {word(user, "screen_name") for user in parts(part(tweet, "entities"), "user_mentions")}
    names = [word(user, "screenName") for user in parts(note, "mentions")]
    return {
        "user_mentions": [{"screen_name": name} for name in names if name not in known],
        "hashtags": parts(note, "hashtags"),
        "urls": [{"expanded_url": url.get("expandedUrl")} for url in parts(note, "urls")],
    }
