"""A share: some posts and their scores as one Parquet table. docs/cluster.md describes the columns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
import orjson
import polars as pl
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from graphkit.detection.results import Assessment, Detection, Detector
from graphkit.post import Account, Post
from graphkit.store.identity import mended
from graphkit.store.rows import microseconds
from graphkit.text.scraps import without_scraps
from graphkit.text.tokens import terms_of

_MOST_CHARACTERS = 20_000_000  # Closes a share of long posts early. Tweets are far from it.
_POSTS: dict[str, Any] = {
    "source": pl.String,
    "source_number": pl.UInt32,
    "platform": pl.String,
    "source_id": pl.String,
    "author": pl.String,
    "created_at": pl.Int64,
    "text": pl.String,
    "is_echo": pl.Boolean,
    "post": pl.String,
}
_SCORE = pl.Struct({"score": pl.Float64, "flagged": pl.Boolean, "status": pl.String})
_POST = msgspec.json.Decoder(Post)
_TASKS = msgspec.json.Decoder(dict[str, Assessment])

_Row = tuple[Any, ...]


def pack(result: Detection) -> str:
    tasks = {task: found.to_dict() for task, found in result.tasks.items()}
    return orjson.dumps(tasks, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def unpack(packed: str, model: str) -> Detection:
    return Detection(_TASKS.decode(packed), model)


def _rows(source: str, number: int, post: Post, whole: str | None) -> Iterator[_Row]:
    author, time = post.author or Account(), microseconds(post.created_at) if post.created_at else None
    is_echo = any(inner.source_id and inner.id_prefix + inner.source_id == post.repost_of for inner in post.carried)
    source_id = post.source_id and post.id_prefix + post.source_id
    yield source, number, post.platform, source_id, author.name, time, post.text, is_echo, whole
    for inner in post.carried:
        yield from _rows(source, number, inner, None)


def _table(rows: Sequence[_Row]) -> pl.DataFrame:
    table = pl.DataFrame(rows, schema=_POSTS, orient="row")
    return table.with_columns(pl.col("created_at").cast(pl.Datetime("us", "UTC")))


def post_tables(sources: Iterable[tuple[str, Iterable[Post]]], size: int) -> Iterator[pl.DataFrame]:
    """The posts in tables of about `size` rows. One that came inside another has a row too, for its scores."""
    rows, characters = list[_Row](), 0
    for number, (source, posts) in enumerate(sources):
        for post in posts:
            try:
                post.text.encode()
                whole = msgspec.json.encode(replace(post, text=""))
            except UnicodeEncodeError:
                post = mended(post)
                whole = msgspec.json.encode(replace(post, text=""))
            rows += _rows(source, number, post, whole.decode())
            characters += len(post.text) + len(whole)
            if len(rows) >= size or characters >= _MOST_CHARACTERS:
                yield _table(rows)
                rows, characters = [], 0
    if rows:
        yield _table(rows)


def posts_in(table: pl.DataFrame) -> Iterator[tuple[int, str, Post]]:
    """The posts as they were read, each after its source's number and name."""
    rows = table.filter(pl.col("post").is_not_null()).select("source_number", "source", "text", "post")
    for number, source, text, whole in rows.iter_rows():
        yield number, source, replace(_POST.decode(whole), text=text)


def scored(posts: pl.DataFrame, detector: Detector) -> pl.DataFrame:
    """A table of `post_tables` with its scores, and with the terms of what is flagged."""
    texts = posts["text"].unique(maintain_order=True).to_list()
    rows, tasks = [], dict[str, pl.Struct]()
    worded = pl.select(without_scraps(pl.lit(pl.Series(texts, dtype=pl.String)))).to_series()
    for text, own, result in zip(texts, worded, detector.detect_many(texts), strict=True):
        tasks = tasks or dict.fromkeys(result.tasks, _SCORE)
        words = terms_of(own) if any(found.flagged for found in result.tasks.values()) else None
        rows.append((text, pack(result), words, xxh3_64_intdigest("\t".join(words).encode()) if words else None))
    schema: dict[str, Any] = {
        "text": pl.String,
        "detection": pl.String,
        "terms": pl.List(pl.String),
        "wording": pl.UInt64,
    }
    found = pl.DataFrame(rows, schema=schema, orient="row")
    found = found.with_columns(scores=pl.col("detection").str.json_decode(pl.Struct(tasks)))
    return posts.join(found, on="text", how="left", maintain_order="left")


def flags(share: pl.LazyFrame) -> dict[str, pl.Expr]:
    """For each of the share's tasks, whether a row is flagged."""
    tasks = share.select("scores").unnest("scores").collect_schema().names()
    # By place, because a user's task may be called anything, and polars reads some names as patterns.
    return {task: pl.col("scores").struct[place].struct.field("flagged") for place, task in enumerate(tasks)}
