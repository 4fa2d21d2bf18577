"""CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from graphkit.errors import InputError
from graphkit.post import LONGEST_POST
from graphkit.readers.columns import find_columns, no_column
from graphkit.readers.options import Options
from graphkit.readers.problems import FileError, NoPostsError, OptionError, Records

_DELIMITERS = ",;\t|"
LINES_ABOVE_HEADER = 20
_LONGEST_HEADER = 100_000  # Under the csv module's own limit for a cell.


def _cells(line: str, delimiter: str) -> list[str]:
    # A file that was appended to another brings its byte-order mark along.
    line = line[:_LONGEST_HEADER].lstrip("\ufeff")
    try:
        return [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def header_of(line: str, options: Options, delimiters: str = _DELIMITERS) -> tuple[list[str], str] | None:
    """A line's names and delimiter, if it is a header that names the text."""
    for delimiter in sorted(delimiters, key=line.count, reverse=True):
        names = _cells(line, delimiter)
        if find_columns(tuple(names), options)["text"]:
            return names, delimiter
    return None


def is_plainly_header(line: str, options: Options, delimiters: str = _DELIMITERS) -> bool:
    """Whether a line names two fields or more, as no title or sentence does."""
    names = _cells(line, max(delimiters, key=line.count))
    return sum(map(bool, find_columns(tuple(names), options).values())) > 1


def check_header(names: list[str], options: Options) -> None:
    """Refuse a table that lacks the text or a column that the user named."""
    columns = find_columns(tuple(names), options)
    if not columns["text"]:
        raise NoPostsError(no_column("text", names, options))
    if names.count(columns["text"][0]) > 1:
        raise FileError(f"Two columns are called {columns['text'][0]!r}. Rename the one that is not the post's text.")
    for field in options.columns():
        if not columns[field]:
            raise OptionError(no_column(field, names, options))


def read_table(lines: Iterable[str], options: Options, delimiters: str = _DELIMITERS) -> Records:
    """Each row under the header, or what is wrong with it, with its first line's number."""
    csv.field_size_limit(max(csv.field_size_limit(), 10 * LONGEST_POST))
    lines = iter(lines)
    above: list[str] = []
    for done, line in enumerate(islice(lines, LINES_ABOVE_HEADER), 1):
        if header := header_of(line, options, delimiters):
            names, delimiter = header
            width = sum(map(bool, names))
            # A line as wide as this one was no title but the header, and this is a row that says "comment".
            is_row = any(sum(map(bool, _cells(title, delimiter))) >= max(2, width) for title in above)
            if is_row and not is_plainly_header(line, options, delimiter):
                break
            # A lone "Tweets" is a title if a wider header follows.
            below = _through_next_row(lines, delimiters) if width == 1 else []
            if below and is_plainly_header(below[-1], options, delimiters):
                names, delimiter = header_of(below[-1], options, delimiters) or (_cells(below[-1], delimiter), "")
                done, below = done + len(below), []
            check_header(names, options)
            return _rows(chain(below, lines), done, names, delimiter)
        above.append(line)
    widest = (_cells(line, max(delimiters, key=line.count)) for line in above[:5])
    raise NoPostsError(no_column("text", max(widest, key=lambda names: sum(map(bool, names)), default=[]), options))


def _through_next_row(lines: Iterator[str], delimiters: str) -> list[str]:
    taken = []
    for line in islice(lines, LINES_ABOVE_HEADER):
        taken.append(line)
        if line.strip(f'{delimiters}" \r\n'):
            break
    return taken


def _rows(lines: Iterator[str], done: int, names: list[str], delimiter: str) -> Records:
    taken: list[str] = []
    returned: list[str] = []
    width, last = len(names), names[-1]

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(lines, ""):
            taken.append(line)
            yield line

    def odd_row(cells: list[str]) -> Records:
        if not "".join(cells).strip() or _cells(taken[0], delimiter) == names:
            return
        if not any(cell.strip() for cell in cells[width:]):
            yield done + 1, dict(zip(names, cells + [""] * width, strict=False))
        elif width == 1 and not taken[0].startswith('"'):
            # With one column there is nothing to part, so whoever wrote it quoted nothing.
            yield done + 1, {last: "".join(taken).strip()}
        else:
            problem = f"The row has {len(cells)} cells, the header {width}. Quote text that holds {delimiter!r}."
            yield done + 1, InputError(problem)

    def whole_tsv_row(line: str) -> bool:
        return delimiter == "\t" and line.count("\t") == width - 1 > 0

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                if len(taken) > 1 and all(map(whole_tsv_row, taken)):
                    raise csv.Error
                # The usual row: neither blank nor, as in files that were joined, the header again.
                if len(cells) == width and cells[-1] != last and (cells[0].strip() or cells[-1].strip()):
                    yield done + 1, dict(zip(names, cells))  # noqa: B905  # Checked above, and a keyword is slow.
                else:
                    yield from odd_row(cells)
                done += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Many programs write TSV with no quoting at all.
            if whole_tsv_row(taken[0]):
                yield from odd_row(taken[0].rstrip("\r\n").split("\t"))
            elif len(taken[0]) > csv.field_size_limit():
                yield done + 1, InputError(f"The row has a cell far over the limit of {LONGEST_POST:,} characters.")
            else:
                yield done + 1, InputError('The row has an unmatched quote. Write a " inside quoted text as "".')
            # A stray quote swallows the rows after it, so they are read again.
            done += 1
            returned += reversed(taken[1:])
            taken.clear()
