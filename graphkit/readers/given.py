"""Posts that are handed over in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from graphkit.errors import InputError
from graphkit.post import Post
from graphkit.readers.fields import Options, posts_of
from graphkit.readers.problems import Report


def rows_of(data: Any) -> Any:
    """The rows of a polars or pandas frame as dicts. Anything else is returned as it is."""
    if hasattr(data, "iter_rows"):
        return data.iter_rows(named=True)
    if hasattr(data, "notna") and hasattr(data, "columns"):
        # pandas has three kinds of gap, and one of them cannot even be compared.
        return data.astype(object).where(data.notna(), None).to_dict("records")
    return data


def as_posts(items: Iterable[object], options: Options, report: Report) -> Iterator[Post]:
    """From strings, Posts, dicts or a data frame."""
    if isinstance(items, Mapping | Post | bytes) or not isinstance(items, Iterable):
        raise InputError(f"add takes a path or several posts, not one {type(items).__name__}. Put it in a list.")
    for position, item in enumerate(rows_of(items), 1):
        if isinstance(item, Mapping):
            yield from posts_of(item, position, options, report)
        elif isinstance(item, Post):
            try:
                yield msgspec.convert(msgspec.to_builtins(item), Post)
            except (TypeError, msgspec.ValidationError) as error:
                raise InputError(f"Post {position} has a field of the wrong type: {error}.") from None
        else:
            yield Post(item)
