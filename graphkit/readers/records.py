"""One file's records to Posts: whose they are, what the other rows say of them, and what is wrong with them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, islice
from typing import Any

from msgspec.structs import replace

from graphkit.errors import InputError
from graphkit.post import Post
from graphkit.readers.columns import ID_FIELDS, RowReader, find_columns, first, no_column
from graphkit.readers.options import Options
from graphkit.readers.platforms import MARKS, Finish, finisher, read_platform
from graphkit.readers.problems import FileError, Kind, NotAPostError, NoTextError, OptionError, Records, too_deep
from graphkit.readers.times import AmbiguousDateError, Clock, shows_day_first
from graphkit.readers.values import SPREADSHEET_DIGITS, Record, is_rounded, label, ungrouped
from graphkit.readers.wrappers import LISTS, unwrap

Tell = Callable[[int, InputError, Kind], None]
_FIRST_ROWS = 200  # Enough for a column that few rows fill, such as the quoted post's id, to show several ids.
_FIELDS = {"text": ["text"], "id": ["source_id", "platform", "id_prefix"], "author": ["author"]}
_FIELDS |= {"time": ["created_at"], "reply": ["reply_to"]}
_WRAPPING = LISTS | {"error", "errors"}


def _ends_as_if_rounded(written: str) -> bool:
    return len(written) > SPREADSHEET_DIGITS and not written[SPREADSHEET_DIGITS:].strip("0") and written.isdecimal()


class RecordReader:
    """Reads the records of one file.

    `again` reads them from the start, for when a row needs the others to be understood. A live stream has
    only the rows that it has given so far.
    """

    def __init__(
        self,
        options: Options,
        tell: Tell,
        *,
        again: Callable[[], Records] | None = None,
        live: bool = False,
        clock: Clock | None = None,
        allow_empty: bool = False,
    ) -> None:
        self._options, self._tell, self._again, self._live, self._allow_empty = options, tell, again, live, allow_empty
        self._clock = clock or Clock(options.day_first)
        self._named = options.columns()
        self._unseen = dict(self._named)
        self._rows: RowReader | None = None
        self._first_rows: list[Record] = []
        self._verdicts: dict[tuple[Any, int], bool] = {}
        self._rounded: set[Any] = set()
        self._line, self._may_wrap = 0, False
        self._finish: Finish | None = None

    def read(
        self, records: Iterable[tuple[int, Any]], numbers: Iterator[str] | None = None
    ) -> Iterator[tuple[Post, Record]]:
        """Each post with its record. Pages and threads are opened, and all else is told."""
        numbers, clock = numbers or map(str, count(1)), self._clock
        number = next(numbers)
        for self._line, record in records:
            pending = [record]
            while pending:
                record = pending.pop()
                try:
                    found = self._read(record, number)
                except FileError as error:
                    raise type(error)(f"Line {self._line}: {error}") from None
                except RecursionError:
                    self._tell(self._line, too_deep(), "skipped")
                except NotAPostError as error:
                    self._tell(self._line, error, "other")
                    continue
                except InputError as error:
                    self._tell(self._line, error, "skipped")
                else:
                    if not isinstance(found, Post):
                        pending += reversed(found)
                        continue
                    if clock.failure:
                        self._tell(self._line, clock.failure, "partial")
                    yield found, record
                clock.failure, number = None, next(numbers)

    def check_named_columns(self, *, sparse: Iterable[str] = ()) -> None:
        """Raise if no record has had a column that the user named. JSON may leave one out of most records."""
        for field in self._unseen.keys() - {"text", *sparse}:
            if self._rows:
                raise OptionError(no_column(field, self._rows.names, self._options))

    def _read(self, record: Any, number: str) -> Post | list[Any]:
        if type(record) is not dict:
            return _opened(record)
        try:
            return self._read_object(record, number)
        except AmbiguousDateError:
            names = self._row_reader(record).columns["time"]
            times = (first(row, [name for name in names if name in row]) for row in self._other_rows())
            orders = (shows_day_first(str(time)) for time in times)
            self._clock.day_first = next((order for order in orders if order is not None), None)
            return self._read_object(record, number)

    def _read_object(self, record: Record, number: str) -> Post | list[Any]:
        if not MARKS.isdisjoint(record) and (found := read_platform(record, self._clock)) is not None:
            if not isinstance(found, Post):
                return found
            if found.source_id is None:
                found = replace(found, source_id=f"row-{number}", platform=None, id_prefix="")
            return self._as_named(found, record, number) if self._named else found
        rows = self._row_reader(record)
        texts = rows.columns["text"]
        may_wrap = not texts or self._may_wrap or type(record[texts[0]]) is not str
        if may_wrap and (inner := unwrap(record, self._options)):
            return inner
        if self._live and len(self._first_rows) < _FIRST_ROWS:
            self._first_rows.append(record)
        post = rows.read(record, number)
        if self._finish:
            post = self._finish(post, record, rows)
            return self._as_named(post, record, number) if self._named else post
        if not (self._allow_empty or post.text.strip()):
            raise InputError("The text is empty. Fill it in, or remove the row.")
        return post

    def _row_reader(self, record: Record) -> RowReader:
        names = tuple(record)
        if self._rows is None or names != self._rows.names:
            self._rows = RowReader(names, self._options, self._clock, self._is_whole)
            self._finish, self._may_wrap = finisher(record), not _WRAPPING.isdisjoint(names)
            self._unseen = {field: name for field, name in self._unseen.items() if not self._rows.columns[field]}
        return self._rows

    def _as_named(self, post: Post, record: Record, number: str) -> Post:
        """A platform's post, with the columns that the user named in place of its own, where they are others."""
        rows, usual = self._row_reader(record), find_columns(tuple(record))
        fields = [field for field in self._named if rows.columns[field][:1] != usual[field][:1]]
        if "text" in self._named and not rows.columns["text"]:
            raise NoTextError(no_column("text", record, self._options))
        if not fields:
            return post
        if "text" not in fields:
            record = record | {next(iter(rows.columns["text"]), "text"): post.text}
        named = self._row_reader(record).read(record, number)
        return replace(post, **{name: getattr(named, name) for field in fields for name in _FIELDS[field]})

    def _other_rows(self) -> Iterator[Record]:
        if self._again is None:
            yield from self._first_rows
            return
        for _, record in self._again():
            pending = [record]
            while pending:
                record = pending.pop()
                try:
                    inner = unwrap(record, self._options) if type(record) is dict else _opened(record)
                except InputError:
                    continue
                if inner is None:
                    yield record
                pending += reversed(inner or ())

    def _is_whole(self, written: str, column: Any) -> bool:
        if written[-1] != "0" and written.isdecimal():
            return True
        if not (is_rounded(written) or (_ends_as_if_rounded(written) and self._column_is_rounded(column))):
            return True
        if column not in self._rounded:
            self._rounded.add(column)
            message = (
                f"A spreadsheet has rounded the ids in {column!r} ({written}), so they link nothing and match no "
                "other file's. Use the original export, or import the column as text."
            )
            self._tell(self._line, InputError(message), "partial")
        return False

    def _column_is_rounded(self, column: Any) -> bool:
        """Whether an id's last zeros are a spreadsheet's, by the first rows: there, every long number ends so."""
        key = column, len(self._first_rows)
        if key not in self._verdicts:
            here, anywhere = list[bool](), list[bool]()
            for row in islice(self._other_rows(), _FIRST_ROWS):
                columns = find_columns(tuple(row), self._options)
                for name in {column, *(name for field in ID_FIELDS for name in columns[field])}:
                    if len(written := ungrouped(label(row.get(name)) or "")) > SPREADSHEET_DIGITS:
                        anywhere.append(_ends_as_if_rounded(written) or is_rounded(written))
                        here += anywhere[-1:] if name == column else []
            self._verdicts[key] = sum(here) > max(1, len(here) / 2) or (bool(anywhere) and all(anywhere))
        return self._verdicts[key]


def _opened(record: Any) -> list[Any]:
    """The records in anything that is not a plain dict."""
    if isinstance(record, InputError):
        raise record
    if isinstance(record, Mapping):
        return [dict(record)]
    if not isinstance(record, list):
        raise NoTextError('The record is not a JSON object. Write each post as {"text": "..."}.')
    if not record:
        raise NotAPostError("It is an empty page.")
    return record
