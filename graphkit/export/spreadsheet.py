"""CSV whose cells a spreadsheet shows as they are, and does not evaluate."""

import re
from pathlib import Path

import polars as pl

from graphkit.export.characters import printable
from graphkit.export.files import whole_file

# Where the list separator is not a comma, a spreadsheet ignores our quotes, and starts a new cell at a
# semicolon, a tab or a line break. Some also take the full-width signs for the start of a formula.
_FORMULA = r'((?:^|[;\t\r\n])[\s"]*)([=+\-@＝＋－＠])'
# A spreadsheet would round a long number, drop leading zeros, or read 3:15 as a time.
_NUMBER = r"^(\s*[0-9][0-9\s.,:/%eE+-]*)$"
_GUARD = re.compile(r"""((?:^|[;\t\r\n])[\s"]*)'(?=[=+\-@＝＋－＠])|^'(?=\s*[0-9][0-9\s.,:/%eE+-]*$)""")

_CELL_UNITS = 32_767  # The most that a cell holds in Excel, in UTF-16 units: 1 or 2 for a character.
_CUT = " [cut short]"


def csv_bytes(table: pl.DataFrame, *, decimals: int | None = 4) -> bytes:
    header = pl.DataFrame({"name": table.columns}, {"name": pl.String}).select(_as_text(pl.col("name")))["name"]
    table = table.rename(dict(zip(table.columns, header, strict=True)))
    text = table.with_columns(_as_text(pl.col(pl.String))).write_csv(
        # Without the mark, Excel reads the file in the system's own encoding.
        include_bom=True,
        line_terminator="\r\n",
        quote_style="non_numeric",
        datetime_format="%Y-%m-%dT%H:%M:%SZ",
        float_precision=decimals,
    )
    return text.encode()


def write_csv(table: pl.DataFrame, path: Path) -> None:
    with whole_file(path) as file:
        file.write(csv_bytes(table))


def unguarded(cell: str) -> str:
    """A cell without the apostrophes that kept a spreadsheet from evaluating it."""
    return _GUARD.sub(r"\1", cell)


def _as_text(cells: pl.Expr) -> pl.Expr:
    cells = printable(cells).str.replace_all(_FORMULA, "${1}'${2}").str.replace(_NUMBER, "'${1}")
    units = cells.str.len_chars() + cells.str.count_matches("[\U00010000-\U0010ffff]")
    return pl.when(units > _CELL_UNITS).then(cells.str.head((_CELL_UNITS - len(_CUT)) // 2) + _CUT).otherwise(cells)
