"""People's verdicts and notes. They hang on the post, so no import or new model touches them."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from graphkit.store.erasure import Eraser
from graphkit.store.pseudonyms import Pseudonyms
from graphkit.store.record import Record
from graphkit.store.rows import POST_ID, microseconds


class Review(NamedTuple):
    post: str
    """Its id in the graph."""
    task: str | None
    """None for a note."""
    said: str
    reviewer: str


def _key(connection: sqlite3.Connection, post: str) -> int | None:
    source, _, rest = post.partition(":")
    # The id may end in a claim's number, and a ~ of the source id is doubled.
    source_ids = [part.replace("~~", "~") for part in (rest, rest.rpartition("~")[0])]
    query = f"SELECT key FROM posts WHERE source = ? AND source_id IN (?, ?) AND {POST_ID} = ?"
    found = connection.execute(query, [source, *source_ids, post]).fetchone()
    return found[0] if found else None


def add_reviews(record: Record, reviews: Iterable[Review]) -> tuple[int, list[str]]:
    """Keep each review, unless it repeats the last one. Returns how many, and the unknown posts."""
    last = "SELECT said, reviewer FROM reviews WHERE post = ? AND task IS ? ORDER BY rowid DESC"
    now, kept, unknown = microseconds(datetime.now(UTC)), 0, []
    with record.writing() as connection:
        eraser, pseudonyms = Eraser(connection, record.secret, pseudonymous=record.pseudonymous), None
        for post, task, said, reviewer in reviews:
            if task is None:
                if record.pseudonymous and not pseudonyms:
                    (pseudonyms := Pseudonyms(record.secret)).learn(connection, "posts")
                said = eraser.text(pseudonyms.text(said) if pseudonyms else said, linked=True)
            if (key := _key(connection, post)) is None:
                unknown.append(post)
            elif connection.execute(last, [key, task]).fetchone() != (said, reviewer):
                connection.execute("INSERT INTO reviews VALUES (?, ?, ?, ?, ?)", [key, task, said, reviewer, now])
                kept += 1
    return kept, list(dict.fromkeys(unknown))
