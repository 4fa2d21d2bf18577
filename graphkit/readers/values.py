"""Taking values out of a record in which any of them may be missing, or of the wrong type."""

import re
from typing import Any

from graphkit.errors import InputError
from graphkit.post import Account, Profile

Record = dict[str, Any]

# How R, pandas and databases write a missing id or time. Any of them can be a text or a name.
MISSING = frozenset({"", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "null", "NULL", "\\N", "-1"})
SPREADSHEET_DIGITS = 15  # What Excel, LibreOffice and Google Sheets keep of a number.
GONE = ("[deleted]", "[removed]")
"""What Reddit puts in place of an author or a text."""
_LARGEST_COUNT = 10**SPREADSHEET_DIGITS
_NO_COUNTS = Profile()
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d|\d[.,]\d+[eE]\d\d")
_THOUSANDS = re.compile(r"\d{1,3}([,. '\u00a0\u202f])\d{3}(?:\1\d{3})*")


def part(record: Record, *path: str) -> Record:
    """The object at the end of the path, or an empty one."""
    for key in path:
        inner = record.get(key)
        if not isinstance(inner, dict):
            return {}
        record = inner
    return record


def parts(record: Record, key: str) -> list[Record]:
    """The objects in a list."""
    items = record.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) and items else []


def word(record: Record, key: str) -> str:
    """A string, or an empty one."""
    value = record.get(key)
    return value if isinstance(value, str) else ""


def words(items: list[Record], key: str) -> tuple[str, ...]:
    """The string that each object has under the key, once each."""
    return tuple(dict.fromkeys([found for item in items if (found := word(item, key))])) if items else ()


def text_in(record: Record, key: str) -> str:
    """A post's text, which must be there."""
    text = record.get(key)
    if not isinstance(text, str):
        raise InputError(f"The {key!r} field holds {str(text)[:30]}, which is not text. Make it a string.")
    return text


def label(value: object) -> str | None:
    """A name or a number as a string."""
    if isinstance(value, str):
        found = value.strip()
    elif value is None or isinstance(value, bool | dict | list) or (found := str(value)) in MISSING:
        return None
    # A column of ids with gaps comes out of pandas as 17.0.
    return (found[:-2] if "." in found and found.endswith(".0") and found[:-2].isdigit() else found) or None


def is_rounded(written: str) -> bool:
    """Whether an id has plainly lost digits. One tweet in 100,000 ends in six zeros by chance, so it takes ten."""
    if written.isdecimal():
        return len(written) > SPREADSHEET_DIGITS and written.endswith("0" * 10)
    return _EXPONENT.fullmatch(written) is not None


def exact_id(value: object) -> str | None:
    """An id from a platform's own JSON, unless it is missing or was rounded as a number."""
    if isinstance(value, str) and value.isdecimal():
        return value
    if value is None:
        return None
    written = label(value)
    if written is None or written in MISSING or is_rounded(written):
        return None
    return None if isinstance(value, float) and len(written) > SPREADSHEET_DIGITS else written


def ungrouped(written: str) -> str:
    """A whole number without the marks between its thousands, and anything else as it is."""
    return written.replace(grouped[1], "") if (grouped := _THOUSANDS.fullmatch(written)) else written


def count(value: object) -> int | None:
    """A whole number, as JSON or a table writes it."""
    if type(value) is int:
        return value if abs(value) < _LARGEST_COUNT else None
    if value is None:
        return None
    written = ungrouped(label(value) or "")
    if _EXPONENT.fullmatch(written):
        written = f"{float(written.replace(',', '.')):.0f}"
    return int(written) if written.removeprefix("-").isdecimal() and len(written) <= SPREADSHEET_DIGITS else None


def flag(value: object) -> bool | None:
    """True or false, as JSON or a table writes it."""
    if isinstance(value, bool):
        return value
    return {"true": True, "1": True, "false": False, "0": False}.get((label(value) or "").lower())


def account(name: str | None, source_id: str | None, profile: Profile | None = None) -> Account | None:
    """An account, if anything tells which."""
    if not (name or source_id):
        return None
    return Account(name or None, source_id or None, None if profile is None or profile == _NO_COUNTS else profile)


def accounts(pairs: list[tuple[str | None, str | None]]) -> tuple[Account, ...]:
    """The accounts with these names and ids, once each."""
    return tuple([found for pair in dict.fromkeys(pairs) if (found := account(*pair))]) if pairs else ()


def unescape(text: str) -> str:
    """Undo the three escapes that X and Reddit make. html.unescape would also change a link's "&copy=1"."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") if "&" in text else text
