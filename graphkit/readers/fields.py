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

__all__ = ["Options", "posts_of", "read_post", "text_of"]

GIVEN = "the posts given"
"""What a Problem calls the file where there is none."""


def _only_post(record: Mapping[Any, Any], position: int, options: Options, *, timed: bool) -> Post:
    from graphkit.readers.records import RecordReader
    from graphkit.readers.times import StoppedClock, TimeError

    others: list[InputError] = []

    def tell(line: int, error: InputError, kind: "Kind") -> None:
        if kind == "skipped" or isinstance(error, TimeError):
            raise error
        others.append(error)

    reader = RecordReader(options, tell, clock=None if timed else StoppedClock(), allow_empty=True)
    found = list(islice(reader.read([(position, record)], map(str, count(position))), 2))
    if len(found) > 1:
        raise InputError(
            "This is a page or a thread of several posts. Pass one of them, or give the whole to Project.add."
        )
    if not found:
        raise InputError(f"This is not a post. {others[0] if others else 'It is empty.'} Pass one that has a text.")
    reader.check_named_columns(sparse=["reply"])
    return found[0][0]


def text_of(record: Mapping[Any, Any], options: Options = USUAL) -> str:
    """One post's text; the whole of it where a platform also gives a shortened one."""
    return _only_post(record, 1, Options(options.text_column), timed=False).text


def read_post(record: Mapping[Any, Any], position: int, options: Options) -> Post:
    """One post, or an error if any of it cannot be read. One with no id takes its position."""
    return _only_post(record, position, options, timed=True)


def posts_of(record: Mapping[Any, Any], position: int, options: Options, report: "Report") -> Iterator[Post]:
    """Read a dict as a file's record would be read: it may be a page, and what is wrong is reported."""
    from graphkit.readers.problems import Problem
    from graphkit.readers.records import RecordReader

    reader = RecordReader(options, lambda line, error, kind: report(Problem(GIVEN, line, str(error), kind)))
    numbers = chain([str(position)], (f"{position}.{place}" for place in count(2)))
    for post, _ in reader.read([(position, record)], numbers):
        reader.check_named_columns(sparse=["reply"])
        yield post
