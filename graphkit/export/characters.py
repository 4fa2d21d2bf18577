"""The characters that no export lets through."""

import re
from urllib.parse import quote

import polars as pl

UNPRINTABLE = (
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"  # XML 1.0 forbids these, even escaped.
    "\x7f-\x9f"  # The other control characters.
    "\u202a-\u202e\u2066-\u2069]"  # Direction overrides, with which one name can pass for another.
)
"""A pattern for one such character, valid in both `re` and polars."""

REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%.fZ"


def printable(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(UNPRINTABLE, REPLACEMENT)


def for_gephi(text: pl.Expr) -> pl.Expr:
    """Swing, in which Gephi is written, shows a string that starts with <html as a web page, and loads its images."""
    return printable(text).str.replace(r"(?i)^(\s*<html)", "\N{WORD JOINER}${1}")


def as_id(key: pl.Expr) -> pl.Expr:
    """Percent-encoded where need be. Replacing characters, as in a label, could give two nodes one id."""
    unsafe = re.findall(rf"{UNPRINTABLE}|[%<\\\t\n\r]", "".join(map(chr, range(0x10000))))
    return key.str.replace_many({one: quote(one) for one in unsafe}).str.replace_all("^ | $", "%20")
