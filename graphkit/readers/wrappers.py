"""JSON that wraps its posts, such as {"statuses": [...]} or what pandas writes."""

from typing import Any

from graphkit.readers.columns import find_columns
from graphkit.readers.options import Options
from graphkit.readers.platforms import MARKS
from graphkit.readers.problems import NotAPostError
from graphkit.readers.values import Record

# What APIs call their list of posts.
LISTS = frozenset("data statuses tweets posts feed records results items messages ancestors descendants".split())
_NOTICES = frozenset({"error", "errors", "message", "meta", "status", "__twarc"})
_NEVER_POSTS = ("errors", "includes", "meta")


def _may_be_post(value: object, options: Options) -> bool:
    if not isinstance(value, dict):
        return False
    return not (MARKS.isdisjoint(value) and LISTS.isdisjoint(value)) or bool(
        find_columns(tuple(value), options)["text"]
    )


def _transposed(record: Record, text: Any) -> list[Any] | None:
    """The rows of a table that is written a column at a time."""
    columns = record.values()
    if isinstance(text, dict) and all(isinstance(column, dict) and column.keys() == text.keys() for column in columns):
        is_numbered = all(str(key).isdecimal() for key in text)
        return [{name: column[key] for name, column in record.items()} for key in text] if is_numbered else None
    if len(record) > 1 and all(isinstance(column, list) and len(column) == len(text) for column in columns):
        return [dict(zip(record, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def unwrap(record: Record, options: Options) -> list[Any] | None:
    """The records inside this one, unless it is a post itself or holds none."""
    if record.keys() <= _NOTICES and not record.keys().isdisjoint(("error", "errors", "meta")):
        raise NotAPostError("It is an API's error or empty page.")
    names, rows = record.get("columns"), record.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        return [dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows]
    columns = find_columns(tuple(record), options)
    text = record[columns["text"][0]] if columns["text"] else None
    if isinstance(text, dict | list) and (table := _transposed(record, text)):
        return table
    if columns["text"] and columns["id"] and not isinstance(text, dict):
        return None
    inner = {key: value for key, value in record.items() if key not in _NEVER_POSTS}
    if isinstance(text, str):
        inner = {key: value for key, value in inner.items() if key in LISTS and isinstance(value, list)}
    lists = [value for value in inner.values() if isinstance(value, list)]
    if found := [item for items in lists if any(_may_be_post(one, options) for one in items[:20]) for item in items]:
        return found
    # What stands beside a wrapped post, such as its label, is the post's too.
    beside = {key: value for key, value in record.items() if not isinstance(value, dict | list)}
    if found := [beside | value for value in inner.values() if _may_be_post(value, options)]:
        return found
    if not isinstance(text, str) and any(key in LISTS and isinstance(v, list) and not v for key, v in inner.items()):
        raise NotAPostError("It is an empty page.")
    return None
