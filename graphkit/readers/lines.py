"""Formats with one post a line: JSON Lines and plain text."""

from collections.abc import Iterable

import msgspec

from graphkit.readers.documents import read_documents
from graphkit.readers.options import Options
from graphkit.readers.problems import Records


def read_json_lines(lines: Iterable[str]) -> Records:
    """Each line's record, or what is wrong with it, with the line's number."""
    # Not orjson: it turns a number of over 64 bits into a float.
    decode = msgspec.json.Decoder().decode
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = decode(line)
        except ValueError, RecursionError, msgspec.DecodeError:
            # This one takes NaN, several records on a line, and the half emoji where a platform cut a text short.
            yield from read_documents(line.strip(), line=number)
        else:
            yield number, record


def read_plain(lines: Iterable[str], options: Options) -> Records:
    """Each line that is not blank, as a post with no author."""
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            yield number, {options.text_column or "text": text}
