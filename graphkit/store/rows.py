"""A stored post, for the work that has to look at each one in Python."""

import sqlite3
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from graphkit.post import Account, Profile

CHUNK = 20_000
LINKS = ("reply_to", "repost_of", "quote_of")
POST_ID = "source || ':' || replace(source_id, '~', '~~') || iif(claim > 1, '~' || claim, '')"
"""The id by which the graph and the user know a row of `posts`."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def microseconds(time: datetime) -> int:
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


class Extra(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What few sources give. One column holds it all, because each costs time even when it is empty."""

    mentions: tuple[Account, ...] | None = None
    hashtags: tuple[str, ...] | None = None
    urls: tuple[str, ...] | None = None
    reposts: int | None = None
    likes: int | None = None
    profile: Profile | None = None


class Row(msgspec.Struct, frozen=True, gc=False):
    """The columns of `posts` that can name a person, and the fingerprint."""

    fingerprint: int
    source_id: str
    native_id: str | None
    platform: str | None
    text: str
    author_id: str | None
    author_name: str | None
    reply_to: str | None
    repost_of: str | None
    quote_of: str | None
    redacted: bool
    extra: Extra

    @property
    def accounts(self) -> tuple[Account, ...]:
        """The author, and those listed as mentioned."""
        return (Account(self.author_name, self.author_id), *(self.extra.mentions or ()))


_EXTRA = msgspec.json.Decoder(Extra)
_COLUMNS = Row.__struct_fields__


def read_extra(column: str | None) -> Extra:
    return _EXTRA.decode(column or "{}")


def each_row(connection: sqlite3.Connection, table: str) -> Iterator[tuple[int, str, Row]]:
    """Each row with its key and source. The table may be changed meanwhile."""
    last = 0
    query = f"SELECT key, source, {', '.join(_COLUMNS)} FROM {table} WHERE key > ? ORDER BY key LIMIT {CHUNK}"
    while chunk := connection.execute(query, [last]).fetchall():
        for last, source, *values, extra in chunk:
            fields: list[Any] = [*values, read_extra(extra)]
            yield last, source, Row(*fields)


def rewrite(connection: sqlite3.Connection, table: str, change: Callable[[str, Row], Row]) -> list[int]:
    """Put `change(source, row)` in each row's place. Returns the keys of those that it changed."""
    update = f"UPDATE {table} SET {', '.join(f'{column} = ?' for column in _COLUMNS)} WHERE key = ?"
    changed = []
    for key, source, row in each_row(connection, table):
        if (new := change(source, row)) != row:
            *values, extra = msgspec.structs.astuple(new)
            connection.execute(
                update, [*values, None if extra == Extra() else msgspec.json.encode(extra).decode(), key]
            )
            changed.append(key)
    return changed
