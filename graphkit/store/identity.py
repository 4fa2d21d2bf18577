"""Deciding which posts are new, and what their ids are.

A platform's ids mean the same in every file. Any other file's ids mean something only within it, so its
posts are filed under the file's name, or under `name-2` where other posts hold those ids already.
"""

import hashlib
import html
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import count, islice
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh3_64_digest

from graphkit.post import Account, Post
from graphkit.store.rows import Extra, microseconds
from graphkit.text.tokens import URL

_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_WORDING = re.compile(rf"{URL}|\W+")
_HANDLES = re.compile(r"^(?:@\w+\s+)+")
_OPENING = 24  # Letters. The shortest cut that an export makes leaves more.
_BATCH = 200  # Small enough to stay in the processor's cache.
_IDENTITY = itemgetter(1, 2)
_NOBODY, _NO_EXTRA = Account(), msgspec.structs.astuple(Extra())

_GAPS = ("created_at", "author_id", "author_name", "reply_to", "repost_of", "quote_of")
_FIELDS = f"source_id, fingerprint, text, native_id, platform, {', '.join(_GAPS)}, extra"
# A text that was cut short says so near its end, and may still be the longer for its "RT @name:".
_FULLNESS = "(length({0}) - 1000 * (instr(substr({0}, -30), '…') > 0))"
_FULLER = f"(platform IS NOT NULL AND {_FULLNESS.format('excluded.text')} > {_FULLNESS.format('text')})"
_EXTRA = f"""CASE
    WHEN extra IS excluded.extra OR extra IS NULL THEN excluded.extra
    WHEN {_FULLER}
        THEN json_patch(json_remove(extra, '$.mentions', '$.hashtags', '$.urls'), coalesce(excluded.extra, '{{}}'))
    ELSE json_patch(extra, json_patch(coalesce(excluded.extra, '{{}}'), extra)) END"""
# Another copy of a known post fills its gaps, and its fuller text is taken.
_COMPLETE = f"""
    ON CONFLICT DO UPDATE
    SET text = iif({_FULLER}, excluded.text, text), model = iif({_FULLER}, NULL, model), extra = {_EXTRA},
        redacted = excluded.redacted, {", ".join(f"{gap} = coalesce({gap}, excluded.{gap})" for gap in _GAPS)}
    WHERE NOT redacted AND ({_FULLER} OR extra IS NOT {_EXTRA}
        OR {" OR ".join(f"({gap} IS NULL AND excluded.{gap} IS NOT NULL)" for gap in _GAPS)})"""
# sqlite3 takes several times as long to bind None as an empty string.
_STAGE = f"""INSERT INTO staged (source, {_FIELDS}) VALUES (?, ?, ?, ?{", nullif(?, '')" * 9}) {_COMPLETE}"""


class Staged(NamedTuple):
    """A file whose posts wait in the temporary table `staged`."""

    name: str
    read: int
    digest: str
    keys: tuple[int, int]
    """Its rows come after the first of these, up to the second."""


def mended(post: Post) -> Post:
    """Half of a surrogate pair has no UTF-8 form. Its replacement is one character too, so spans hold."""
    text = json.dumps(msgspec.to_builtins(post), ensure_ascii=False)
    return msgspec.json.decode(_SURROGATE.sub("\ufffd", text), type=Post)


def _opening(post: Post) -> str:
    """Exports of one tweet differ in escapes, links and where they cut it, but open alike."""
    if post.repost_of or post.text.startswith("RT @"):
        return ""
    # Some leave out the handles that open a reply.
    text = _HANDLES.sub("", post.text) if post.text.startswith("@") else post.text
    for length in (56, 400):
        # A few letters to spare, in case the cut falls inside an escape or the start of a link.
        if len(letters := _NOT_WORDING.sub("", html.unescape(text[:length]))) >= _OPENING + 12:
            break
    return letters[:_OPENING]


def _rows(posts: Iterable[Post], file: str, first: int) -> Iterator[tuple[Any, ...]]:
    for position, post in enumerate(posts, first):
        author, time = post.author or _NOBODY, microseconds(post.created_at) if post.created_at else None
        if post.platform:
            mark = _opening(post)
        else:
            # To the minute, because a spreadsheet drops the seconds when it saves.
            mark = f"{author.name or author.source_id} {time and time // 60_000_000} {' '.join(post.text.split())}"
        extra = (post.mentions, post.hashtags, post.urls, post.reposts, post.likes, author.profile)
        source_id = post.source_id or str(position)
        yield (
            post.platform or file,
            post.id_prefix + source_id,
            int.from_bytes(xxh3_64_digest(mark.encode()), signed=True),
            post.text,
            post.id_prefix and source_id,
            post.platform or "",
            "" if time is None else time,
            author.source_id or "",
            author.name or "",
            post.reply_to or "",
            post.repost_of or "",
            post.quote_of or "",
            "" if extra == _NO_EXTRA else msgspec.json.encode(Extra(*extra)).decode(),
        )
        if post.carried:
            yield from _rows((inner for inner in post.carried if inner.source_id), file, 0)


def last_key(connection: sqlite3.Connection, table: str) -> int:
    return int(connection.execute(f"SELECT coalesce(max(key), 0) FROM {table}").fetchone()[0])


def stage(connection: sqlite3.Connection, files: Iterable[tuple[str, Iterable[Post]]]) -> list[Staged]:
    """Copy each file's posts to `staged`, with the copies of a post as one row."""
    connection.execute("DROP TABLE IF EXISTS temp.staged")
    connection.execute(
        f"""CREATE TEMP TABLE staged (key INTEGER PRIMARY KEY, source, {_FIELDS}, redacted DEFAULT 0, model,
                                      UNIQUE (source, source_id, fingerprint))"""
    )
    staged = []
    for number, (name, posts) in enumerate(files):
        digest, read, before, waiting = hashlib.sha256(), 0, last_key(connection, "staged"), iter(posts)
        while batch := list(islice(waiting, _BATCH)):
            try:
                connection.executemany(_STAGE, rows := list(_rows(batch, f"#{number}", read + 1)))
            except UnicodeEncodeError:
                connection.executemany(_STAGE, rows := list(_rows(map(mended, batch), f"#{number}", read + 1)))
            digest.update(msgspec.json.encode(list(map(_IDENTITY, rows))))
            read += len(batch)
        staged.append(Staged(name, read, digest.hexdigest(), (before, last_key(connection, "staged"))))
    return staged


def free_source(connection: sqlite3.Connection, file: Staged, name: str) -> str:
    """The first of `name`, `name-2`, ... under which none of the file's ids belongs to a different post."""
    own = "(SELECT source FROM staged WHERE key > ?2 AND key <= ?3 AND platform IS NULL LIMIT 1)"
    staged = f"SELECT 1 FROM staged s WHERE s.source = {own} AND s.source_id = p.source_id"
    clash = f"""
        SELECT 1 FROM posts p WHERE p.source = ?1 AND {own} IS NOT NULL AND (p.platform IS NOT NULL
            OR EXISTS ({staged}) AND NOT EXISTS ({staged} AND s.fingerprint = p.fingerprint))"""
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(source for source in names if not connection.execute(clash, [source, *file.keys]).fetchone())


def merge(connection: sqlite3.Connection, file: Staged, source: str) -> int:
    """Add the file's posts that are new, and complete those that are known. Returns how many of both."""
    return connection.execute(
        f"""INSERT INTO posts (source, {_FIELDS}, redacted)
            SELECT coalesce(platform, ?), {_FIELDS}, redacted FROM staged WHERE key > ? AND key <= ? {_COMPLETE}""",
        [source, *file.keys],
    ).rowcount


def number_claims(connection: sqlite3.Connection, last: int) -> None:
    """A post after the key `last` that claims a taken id is kept, as `id~2`."""
    # One pass over the index in its order is far quicker than a look-up for each new post.
    shared = "SELECT source, source_id FROM posts GROUP BY 1, 2 HAVING count(*) > 1 AND max(key) > ?"
    for wanted in connection.execute(shared, [last]).fetchall():
        rows = connection.execute("SELECT key, claim FROM posts WHERE source = ? AND source_id = ?", wanted).fetchall()
        taken = max((claim for key, claim in rows if key <= last), default=0)
        new = sorted(key for key, _ in rows if key > last)
        connection.executemany("UPDATE posts SET claim = ? WHERE key = ?", enumerate(new, taken + 1))
