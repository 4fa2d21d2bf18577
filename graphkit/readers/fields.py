"""One row of a table, or one platform's post, from a dict to a Post.

The readers are imported on first use, so that scoring a string does not wait for them.
"""

from collections.abc import Iterator, Mapping
from itertools import chain, count, islice
from typing import TYPE_CHECKING, Any

from graphkit.errors import InputError
from graphkit.post import Post
from graphkit.readers.options import USUAL, Options

if TYPE_CHECKING:
    from graphkit.readers.problems import Kind, Report

__all__ = ["Options", "posts_of", "text_of"]

GIVEN = "the posts given"
"""What a Problem calls the file where there is none."""


def text_of(record: Mapping[Any, Any]) -> str:
    """One post's text; the whole of it where a platform also gives a shortened one."""
    from graphkit.readers.records import RecordReader
    from graphkit.readers.times import StoppedClock

    others: list[InputError] = []

    def tell(line: int, error: InputError, kind: "Kind") -> None:
        if kind == "skipped":
            raise error
        others.append(error)

    reader = RecordReader(USUAL, tell, clock=StoppedClock(), allow_empty=True)
    found = list(islice(reader.read([(1, record)]), 2))
    if len(found) > 1:
        raise InputError(
            "This is a page or a thread of several posts. Pass one of them, or give the whole to Project.add."
        )
    if not found:
        raise InputError(f"This is not a post. {others[0] if others else 'It is empty.'} Pass one that has a text.")
    return found[0][0].text


def posts_of(record: Mapping[Any, Any], position: int, options: Options, report: "Report") -> Iterator[Post]:
    """Read a dict as a file's record would be read: it may be a page, and what is wrong is reported."""
    from graphkit.readers.problems import Problem
    from graphkit.readers.records import RecordReader

    reader = RecordReader(options, lambda line, error, kind: report(Problem(GIVEN, line, str(error), kind)))
    numbers = chain([str(position)], (f"{position}.{place}" for place in count(2)))
    for post, _ in reader.read([(position, record)], numbers):
        reader.check_named_columns(sparse=["reply"])
        yield post
