"""What `embed` keeps in the record, and when it stops being true.

No account is named here: the key of a post that it wrote stands for it, so pseudonyms need no work.
"""

import io
import sqlite3
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.store.rows import CHUNK, POST_ID

_PAIRS = pl.Schema({"post": pl.Int64, "other": pl.Int64, "similarity": pl.Float32})
RESULTS = {
    "similar_posts": _PAIRS,
    "similar_accounts": _PAIRS,
    "thread_scores": pl.Schema({"post": pl.Int64, "thread_rumour": pl.Float64}),
    "account_vectors": pl.Schema({"post": pl.Int64(), "vector": pl.Array(pl.Float32, 1)}),
}
"""The tables that depend on all of the posts together, each with the columns that it has when empty."""

_PART = 200_000  # Rows. Keeps a part far below SQLite's limit of 1 GB a value.
_HALF = np.dtype("<f2")


def outdate(connection: sqlite3.Connection) -> None:
    """Drop what a change to the posts has made untrue. A post whose text changed is unscored, and known by that."""
    connection.execute("DELETE FROM results")
    connection.execute(
        "DELETE FROM post_vectors WHERE NOT EXISTS (SELECT 1 FROM posts WHERE key = post AND model IS NOT NULL)"
    )


def is_outdated(connection: sqlite3.Connection) -> bool:
    """Whether `embed` was run, but not to its end on the present posts."""
    query = "SELECT EXISTS (SELECT 1 FROM post_vectors) AND NOT EXISTS (SELECT 1 FROM results)"
    return bool(connection.execute(query).fetchone()[0])


def post_ids(connection: sqlite3.Connection) -> pl.DataFrame:
    """Each `post` key with its `id` in the graph, in the order of the keys and of the graph's posts."""
    rows = connection.execute(f"SELECT key, {POST_ID} FROM posts ORDER BY key").fetchall()
    return pl.DataFrame(rows, schema={"post": pl.Int64, "id": pl.String}, orient="row")


def posts_without_vectors(connection: sqlite3.Connection) -> list[tuple[int, str]]:
    """The key and text of each."""
    return connection.execute("SELECT key, text FROM posts WHERE key NOT IN (SELECT post FROM post_vectors)").fetchall()


def save_post_vectors(connection: sqlite3.Connection, posts: Iterable[tuple[int, bool, NDArray[np.float16]]]) -> None:
    """Each with its key, whether it has words, and its vector."""
    rows = ((key, has_words, vector.astype(_HALF).tobytes()) for key, has_words, vector in posts)
    connection.executemany("INSERT INTO post_vectors VALUES (?, ?, ?)", rows)


def read_post_vectors(connection: sqlite3.Connection) -> tuple[pl.DataFrame, NDArray[np.float16]]:
    """A table of `post` and `has_words` in the order of the keys, and a vector for each of its rows."""
    count, size = connection.execute("SELECT count(*), coalesce(max(length(vector)), 0) FROM post_vectors").fetchone()
    keys, has_words = np.empty(count, np.int64), np.empty(count, bool)
    vectors = np.empty((count, size // _HALF.itemsize), np.float16)
    cursor = connection.execute("SELECT post, has_words, vector FROM post_vectors ORDER BY post")
    for start in range(0, count, CHUNK):
        rows = slice(start, start + CHUNK)
        keys[rows], has_words[rows], data = zip(*cursor.fetchmany(CHUNK), strict=True)
        vectors[rows] = np.frombuffer(b"".join(data), _HALF).reshape(len(data), -1)
    return pl.DataFrame({"post": keys, "has_words": has_words}), vectors


def save_results(connection: sqlite3.Connection, tables: Mapping[str, pl.DataFrame]) -> None:
    """Store tables of `RESULTS`, in place of all earlier ones."""
    connection.execute("DELETE FROM results")
    for name, table in tables.items():
        for start in range(0, len(table) or 1, _PART):
            table.slice(start, _PART).write_parquet(data := io.BytesIO())
            connection.execute("INSERT INTO results VALUES (?, ?)", [name, data.getvalue()])


def read_result(connection: sqlite3.Connection, name: str) -> pl.DataFrame:
    parts = connection.execute("SELECT part FROM results WHERE name = ? ORDER BY rowid", [name])
    return pl.concat([pl.read_parquet(part) for (part,) in parts] or [pl.DataFrame(schema=RESULTS[name])])


def save_account_model(connection: sqlite3.Connection, data: bytes) -> None:
    drop_account_model(connection)
    connection.execute("INSERT INTO account_model VALUES (?)", [data])


def read_account_model(connection: sqlite3.Connection) -> bytes | None:
    row = connection.execute("SELECT data FROM account_model").fetchone()
    return row[0] if row else None


def drop_account_model(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM account_model")
