"""JSON of any size and layout: arrays, indented documents, and several of them one after another.

Not ijson: it gives no line numbers, stops for good at a broken record, and refuses half an emoji.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from graphkit.errors import InputError
from graphkit.readers.platforms.telegram import CHAT_LISTS
from graphkit.readers.problems import FileError, Records, too_deep
from graphkit.readers.values import Record

LARGEST_RECORD = 256_000_000  # Characters. Parsed, they take about ten times as many bytes.
_CHUNK = 1 << 18
_MARGIN = 100  # More than a number, an escape or a line's indent, any of which a chunk's end may cut.
_BETWEEN = re.compile(r"[\s,;\ufeff]*")
_INDENT = re.compile(r"[ \t]*")
_decode = json.JSONDecoder(strict=False).raw_decode


class _BrokenError(Exception):
    """The text at the scanner's place is not JSON."""


class _Scanner:
    """A window on the text that holds at least the value being read."""

    def __init__(self, text: str, read: Callable[[int], str] | None, line: int) -> None:
        self._text, self._read, self._line = text, read, line
        self._at = self._counted = 0
        self._is_file, self.gave_up = read is not None, False

    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _more(self) -> bool:
        held = len(self._text) - self._at
        if held > LARGEST_RECORD:
            raise FileError(
                f"The JSON value at line {self.line()} is over the limit of {LARGEST_RECORD:,} characters. "
                "Write the posts as one array, or one a line."
            )
        if not (more := self._read(max(_CHUNK, held)) if self._read else ""):
            self._read = None
            return False
        self.line()
        start = max(self._at - _MARGIN, 0)
        self._text = self._text[start:] + more
        self._at = self._counted = self._at - start
        return True

    def peek(self) -> str:
        """The next character that is no space or comma, or nothing at the end."""
        while True:
            self._at = _BETWEEN.match(self._text, self._at).end()  # type: ignore[union-attr]  # It always matches.
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.pos > len(self._text) - _MARGIN or error.msg.startswith("Unterminated")
                if not (may_be_cut and self._more()):
                    raise _BrokenError(_not_json(error.msg.removesuffix(" at").removesuffix(" starting"))) from None
            except RecursionError:
                raise _BrokenError(too_deep()) from None
            except ValueError:
                raise _BrokenError(_not_json("A number is too long")) from None
            else:
                if end <= len(self._text) - _MARGIN or not self._more():
                    self._at = end
                    return value

    def indent(self) -> int:
        start = self._text.rfind("\n", max(self._at - _MARGIN, 0), self._at) + 1
        return len(_INDENT.match(self._text, start)[0]) if start else 0  # type: ignore[index]  # It always matches.

    def skip(self, broken: _BrokenError, indent: int) -> InputError:
        """Go on to the next line that opens a record as far in as the broken one, or closes their list."""
        following = re.compile(rf"\n[ \t]{{0,{indent}}}(?:\}}, )?(?=[{{\[\]])")
        while not (found := following.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - _MARGIN)
            if not self._more():
                self._at, self.gave_up = len(self._text), True
                return InputError(f"{broken} Nothing after it could be read." if self._is_file else str(broken))
        self._at = found.end()
        return InputError(str(broken))


def _not_json(cause: str) -> InputError:
    return InputError(f"The record is not JSON ({cause}). Mend or remove it.")


def read_documents(text: str, read: Callable[[int], str] | None = None, line: int = 1) -> Records:
    """Each document, or each item of one that is an array, in `text` and in whatever more `read` gives."""
    scanner = _Scanner(text, read, line)
    while opening := scanner.peek():
        line = scanner.line()
        try:
            if opening not in "[{":
                raise _BrokenError(_not_json("Expecting an object"))
            yield from _items(scanner, _whole) if scanner.take("[") else _object(scanner)
        except _BrokenError as broken:
            if not scanner.gave_up:
                yield line, scanner.skip(broken, 0)


def _whole(scanner: _Scanner) -> Records:
    yield scanner.line(), scanner.value()


def _items(scanner: _Scanner, read: Callable[[_Scanner], Records]) -> Records:
    """The records of the array whose bracket was just taken."""
    while not (scanner.take("]") or scanner.gave_up):
        if not scanner.peek():
            yield scanner.line(), InputError("The JSON ends inside a list, so it was cut short. Copy it again.")
            scanner.gave_up = True
            return
        line, indent = scanner.line(), scanner.indent()
        try:
            yield from read(scanner)
        except _BrokenError as broken:
            if not scanner.gave_up:
                yield line, scanner.skip(broken, indent)


def _object(scanner: _Scanner, *, lists_chats: bool = False) -> Records:
    """An object. Those that run to gigabytes, Telegram's and Mastodon's archives, are given an item at a time."""
    line, streamed = scanner.line(), False
    record: Record = {}
    if not scanner.take("{"):
        raise _BrokenError(_not_json("Expecting an object"))
    while not scanner.take("}"):
        if scanner.peek() != '"':
            raise _BrokenError(_not_json("Expecting a name in double quotes"))
        key = scanner.value()
        if not scanner.take(":"):
            raise _BrokenError(_not_json("Expecting ':' delimiter"))
        if key in CHAT_LISTS and not lists_chats and "text" not in record and scanner.peek() == "{":
            yield from _object(scanner, lists_chats=True)
        elif key == "list" and lists_chats and scanner.take("["):
            yield from _items(scanner, _object)
        elif key == "orderedItems" and scanner.take("["):
            yield from _items(scanner, _whole)
        elif key == "messages" and "id" in record and record.keys() <= {"name", "type", "id"} and scanner.take("["):
            for place, message in _items(scanner, _whole):
                yield place, message if isinstance(message, InputError) else {"id": record["id"], key: [message]}
        else:
            record[key] = scanner.value()
            continue
        streamed = True
    if not streamed:
        yield line, record
