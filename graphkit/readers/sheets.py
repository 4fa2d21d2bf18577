"""Excel's xlsx."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any

from graphkit.readers.archives import open_zip, read_entry
from graphkit.readers.options import Options
from graphkit.readers.problems import FileError, NoPostsError, NotAPostError, OptionError, Records
from graphkit.readers.streams import Content, damaged
from graphkit.readers.tables import read_table
from graphkit.readers.values import SPREADSHEET_DIGITS

_LARGEST_BOOK = 2_000_000_000  # Bytes of XML. A full sheet of tweets with twenty columns has about one billion.
_MOST_CELLS = 50_000_000  # The library keeps 32 bytes for each, filled or not.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')
_CHUNK = 1 << 20


def _check_size(book: zipfile.ZipFile) -> None:
    if sum(entry.file_size for entry in book.infolist()) > _LARGEST_BOOK:
        raise FileError(f"The workbook decompresses to over {_LARGEST_BOOK:,} bytes, the limit. Save it as CSV.")
    for entry in book.infolist():
        if "worksheets/" not in entry.filename:
            continue
        width, height, end = 0, 0, b""
        for chunk in read_entry(book, entry, _CHUNK):
            if cells := _FILLED_CELL.findall(end + chunk):
                columns, rows = map(set, zip(*cells, strict=True))
                width = max(width, *map(_column_number, columns))
                height = max(height, *map(int, rows))
            end = chunk[-200:]
        if width * height > _MOST_CELLS:
            raise FileError(
                f"A sheet spans {height:,} rows and {width:,} columns, over the limit of {_MOST_CELLS:,} cells. "
                "Delete what lies beyond the table, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _cell(value: object) -> str:
    # A number of more digits than Excel keeps comes out as 1.2e+18, and so is known to be rounded.
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return f"{value:.{SPREADSHEET_DIGITS}g}" if is_number else str(value).replace('"', '""')


def _table(sheet: Any, options: Options) -> Records:
    """A sheet is read as the CSV of itself, with each row as one line, so that the two cannot differ."""
    rows: Iterator[list[object]] = sheet.iter_rows() if sheet.height else iter(())
    return read_table(('"' + '","'.join(map(_cell, row)) + '"\n' for row in rows), options, ",")


def read_workbook(content: Content, options: Options) -> Records:
    """The rows of the sheet asked for, or else of the first that has a text column."""
    import python_calamine as calamine

    _check_size(open_zip(content))
    try:
        book = calamine.CalamineWorkbook.from_filelike(content.whole())
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        if options.sheet is not None:
            wanted = [name for name in names if name.casefold() == options.sheet.casefold()]
            if not wanted:
                found = ", ".join(map(repr, names))
                raise OptionError(
                    f"There is no sheet {options.sheet!r} (found: {found}). Give one of these as --sheet."
                )
            names = wanted
        chosen, refusal = None, None
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            try:
                rows = _table(sheet, Options(options.text_column) if chosen else options)
            except NoPostsError as error:
                refusal = refusal or (NoPostsError(f"Sheet {name!r}: {error}") if sheet.height else None)
                continue
            if chosen is None:
                chosen = rows
            elif next(rows, None):
                yield 0, NotAPostError(f"The sheet {name!r} holds posts too. Read it with --sheet.")
    except calamine.CalamineError:
        raise damaged("xlsx") from None
    if chosen is None:
        raise refusal or NoPostsError("The workbook is empty. Give one that holds posts.")
    yield from chosen
