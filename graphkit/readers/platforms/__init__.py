"""The platforms' own formats, a module a format.

Each module has `MARKS`, keys of which its records have at least one, and `read`, which gives a record's Post, or
the records inside a page, or None if the record is not the platform's after all.
"""

from collections.abc import Callable
from typing import Any

from graphkit.post import Post
from graphkit.readers.columns import RowReader
from graphkit.readers.platforms import (
    bluesky,
    mastodon,
    reddit,
    telegram,
    twitter_tables,
    twitter_v1,
    twitter_v2,
    twitter_web,
)
from graphkit.readers.times import Clock
from graphkit.readers.values import Record

Finish = Callable[[Post, Record, RowReader], Post]

_READERS = [
    (module.MARKS, module.read) for module in (twitter_web, twitter_v1, twitter_v2, reddit, bluesky, mastodon, telegram)
]
_TABLES: list[tuple[set[str], Finish]] = [
    ({"author.username", "conversation_id"}, twitter_tables.from_twarc),
    ({"referenced_tweets.retweeted.id"}, twitter_tables.from_twarc),
    ({"user_screen_name", "to_tweetid"}, twitter_tables.from_twitwi),
    ({"content", "spoiler_text"}, mastodon.from_table),
]
MARKS = frozenset[str]().union(*(marks for marks, _ in _READERS))


def read_platform(record: Record, clock: Clock) -> Post | list[Any] | None:
    """What the record's platform makes of it, if it has one."""
    keys = record.keys()
    for marks, read in _READERS:
        if not keys.isdisjoint(marks) and (found := read(record, clock)) is not None:
            return found  # type: ignore[no-any-return]  # A module has no type of its own.
    return None


def finisher(row: Record) -> Finish | None:
    """For a row of a collector's table, what completes the Post that its usual columns give."""
    usual = {str(name).lower(): name for name in row}
    finish = next((finish for names, finish in _TABLES if names <= usual.keys()), None)
    if finish is None or usual.keys() == row.keys():
        return finish
    return lambda post, row, rows: finish(post, row | {lower: row[name] for lower, name in usual.items()}, rows)
