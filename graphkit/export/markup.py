"""Writing a table's rows as text, a column at a time and a slice at a time."""

from collections.abc import Iterable
from typing import BinaryIO

import polars as pl

from graphkit.export.characters import TIME_FORMAT, as_id, for_gephi

_ROWS = 10_000  # Their text takes a few tens of megabytes.
# A reader turns white space in an attribute into plain spaces unless it is escaped.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def joined(*parts: str | pl.Expr) -> pl.Expr:
    """The parts in a row, or null if one of them is. A string stands for itself."""
    return pl.concat_str(pl.lit(part) if isinstance(part, str) else part for part in parts)


def column(table: pl.DataFrame, name: str) -> pl.Expr:
    """`pl.col` would read some names as patterns."""
    return pl.nth(table.get_column_index(name))


def write_rows(file: BinaryIO, table: pl.DataFrame, parts: Iterable[str | pl.Expr]) -> None:
    """For each row, those of the parts that are not null."""
    text = pl.concat_str(map(joined, parts), ignore_nulls=True).str.join("")
    for rows in table.iter_slices(_ROWS):
        file.write(rows.select(text).item().encode())


def plain_value(table: pl.DataFrame, name: str) -> pl.Expr:
    """A number, boolean or time as XML Schema writes it. A number that is not finite is absent."""
    values, dtype = column(table, name), table.schema[name]
    if dtype == pl.Datetime:
        return values.dt.to_string(TIME_FORMAT)
    return (pl.when(values.is_finite()).then(values) if dtype.is_float() else values).cast(pl.String)


def xml_value(table: pl.DataFrame, name: str) -> pl.Expr:
    return _escaped(column(table, name)) if table.schema[name] == pl.String else plain_value(table, name)


def xml_id(name: str) -> pl.Expr:
    return as_id(pl.col(name)).str.replace_many(_ESCAPES)


def xml_text(text: str) -> str:
    return str(pl.select(_escaped(pl.lit(text))).item())


def xml_type(dtype: pl.DataType) -> str:
    """GEXF and GraphML have the same names for these. Neither has one for a time."""
    if dtype == pl.Boolean:
        return "boolean"
    return "long" if dtype.is_integer() else "double" if dtype.is_float() else "string"


def _escaped(text: pl.Expr) -> pl.Expr:
    return for_gephi(text).str.replace_many(_ESCAPES)


def apart(table: pl.DataFrame, taken: Iterable[str]) -> pl.DataFrame:
    """`table` with `_` after each name that a format keeps for itself, or that repeats one. Gephi ignores case."""
    used, names = {name.lower() for name in taken}, {}
    for name in table.columns:
        names[name] = name
        while names[name].lower() in used:
            names[name] += "_"
        used.add(names[name].lower())
    return table.rename(names)
