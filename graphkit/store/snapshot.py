"""The whole record as tables."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain

import polars as pl

from graphkit.networks.network import Network
from graphkit.post import Account
from graphkit.store.pseudonyms import Pseudonyms
from graphkit.store.record import Record
from graphkit.store.rows import CHUNK, POST_ID, Row, read_extra
from graphkit.store.vectors import read_result

_POSTS = {"key": pl.Int64, "created_at": pl.Int64} | dict.fromkeys(
    "id source source_id native_id platform text author_id author_name reply_to repost_of quote_of extra model".split(),
    pl.String,
)
_ASSESSMENTS = {"post": pl.Int64, "task": pl.String, "score": pl.Float64, "flagged": pl.Int8}
_ASSESSMENTS |= {"status": pl.String, "detail": pl.String}
_REVIEWS = {"task": pl.String, "said": pl.String, "reviewer": pl.String, "reviewed_at": pl.Int64}
_IMPORTS = {"name": pl.String, "posts": pl.Int64, "model": pl.String, "imported_at": pl.String}
_RESULTS = ("similar_posts", "similar_accounts", "thread_scores")
_COPIED = ", ".join(["source", "claim", "created_at", "model", *Row.__struct_fields__])
_MASKED_ASSESSMENTS = """(SELECT post, task, score, flagged, status, masked_detail(detail, extra) AS detail
                          FROM assessments JOIN posts ON key = post)"""

_PROFILE = dict.fromkeys(("followers", "following", "posts", "listed"), pl.Int64)
_EXTRA = pl.Struct(
    {
        "mentions": pl.List(pl.Struct({"name": pl.String, "source_id": pl.String})),
        "hashtags": pl.List(pl.String),
        "urls": pl.List(pl.String),
        "reposts": pl.Int64,
        "likes": pl.Int64,
        "profile": pl.Struct({**_PROFILE, "verified": pl.Boolean, "created_at": pl.String}),
    }
)

# Reading them is most of a small project's snapshot, and they seldom change. Eight is two models' worth.
_network = lru_cache(8)(Network.from_bytes)


@dataclass(frozen=True)
class Snapshot:
    """The record at one moment. The columns are those of schema.sql, with `id`, and with `extra` spread out."""

    project: str
    posts: pl.DataFrame
    assessments: pl.DataFrame
    reviews: pl.DataFrame
    networks: dict[str, Network]
    thresholds: dict[str, float]
    imports: pl.DataFrame
    """`name`, `posts`, `model` and `imported_at`, oldest first."""
    similar_posts: pl.DataFrame
    similar_accounts: pl.DataFrame
    thread_scores: pl.DataFrame
    """These three are tables of `vectors.RESULTS`."""


def _table(
    connection: sqlite3.Connection, rows: str, schema: Mapping[str, type[pl.DataType]], *changes: pl.Expr
) -> pl.DataFrame:
    """Each chunk is changed as it comes, and columns are joined one by one, so that nothing is held twice."""
    cursor = connection.execute(f"SELECT {', '.join(schema)} FROM {rows}")
    # polars takes columns in a third of the time that it needs for rows.
    chunks = (list(zip(*rows, strict=True)) for rows in iter(lambda: cursor.fetchmany(CHUNK), []))
    table = pl.concat(pl.DataFrame(part, schema, orient="col").with_columns(changes) for part in chain([[]], chunks))
    columns = (table.drop_in_place(name) for name in schema)
    # Few sources fill every column, and one that is made empty takes no memory until it is written to.
    return pl.DataFrame([column.rechunk() if column.count() else column.clear(len(column)) for column in columns])


def _reviews(connection: sqlite3.Connection) -> pl.DataFrame:
    rows = f"(SELECT r.*, {POST_ID} AS id FROM reviews r JOIN posts ON key = post ORDER BY r.rowid)"
    reviews = _table(connection, rows, {"post": pl.Int64, "id": pl.String, **_REVIEWS})
    return reviews.with_columns(pl.col("reviewed_at").cast(pl.Datetime("us", "UTC")))


def review_history(record: Record) -> pl.DataFrame:
    with record.transaction() as connection:
        return _reviews(connection).drop("post")


def _masked_detail(pseudonyms: Pseudonyms, detail: str | None, extra: str | None) -> str | None:
    if detail is None:
        return None
    found, listed = json.loads(detail), (Account(), *(read_extra(extra).mentions or ()))
    found["targets"] = [{"kind": one["kind"], "text": pseudonyms.text(one["text"], listed)} for one in found["targets"]]
    found["evidence"] = [one | {"words": [], "spans": []} for one in found["evidence"]]
    return json.dumps(found)


def snapshot(record: Record, *, pseudonymous: bool = False) -> Snapshot:
    """With `pseudonymous`, the record as it would be had it been made under pseudonyms."""
    pseudonyms = Pseudonyms(record.secret) if pseudonymous and not record.pseudonymous else None
    with record.transaction() as connection:
        if pseudonyms:
            connection.execute(f"CREATE TEMP TABLE masked (key INTEGER PRIMARY KEY, {_COPIED})")
            connection.execute(f"INSERT INTO masked SELECT key, {_COPIED} FROM posts")
            pseudonyms.learn(connection, "masked")
            pseudonyms.apply(connection, "masked")
            connection.create_function("file_pseudonym", 1, lambda name: pseudonyms.of("file", name))
            connection.execute("UPDATE masked SET source = file_pseudonym(source) WHERE platform IS NULL")
            connection.create_function("masked_detail", 2, partial(_masked_detail, pseudonyms))
        stored = f"(SELECT *, {POST_ID} AS id FROM {'masked' if pseudonyms else 'posts'})"
        posts = _table(connection, stored, _POSTS, pl.col("extra").str.json_decode(_EXTRA))
        scored = _MASKED_ASSESSMENTS if pseudonyms else "assessments"
        assessments = _table(connection, scored, _ASSESSMENTS, pl.col("task", "status").cast(pl.Categorical))
        reviews = _reviews(connection).drop("id")
        networks = connection.execute("SELECT name, data FROM networks ORDER BY name").fetchall()
        thresholds = dict(connection.execute("SELECT task, score FROM thresholds ORDER BY task"))
        imports = _table(connection, "imports ORDER BY rowid", _IMPORTS)
        results = {name: read_result(connection, name) for name in _RESULTS}
        connection.execute("DROP TABLE IF EXISTS temp.masked")
    if pseudonyms:
        notes = pl.col("said").map_elements(pseudonyms.text, pl.String)
        reviews = reviews.with_columns(said=pl.when(pl.col("task").is_null()).then(notes).otherwise("said"))
        imports = imports.with_columns(pl.col("name").map_elements(partial(pseudonyms.of, "file"), pl.String))
    return Snapshot(
        record.project,
        posts.unnest("extra"),
        assessments,
        reviews,
        {name: _network(data) for name, data in networks},
        thresholds,
        imports.with_columns(pl.col("imported_at").str.to_datetime("%+", time_unit="us", time_zone="UTC")),
        **results,
    )
