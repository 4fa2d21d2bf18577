"""Escapes, invisible marks and decorated letters, folded to plain characters."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from anyascii import anyascii

_UNIT = re.compile(r"(?P<plain>[A-Za-z0-9]+)|&(?:amp;)?#?\w{1,12};|.", re.DOTALL)
_INVISIBLE = {"Cc", "Cf", "Cs", "Me", "Mn"}
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"


@lru_cache(maxsize=8192)
def _fold(character: str) -> str:
    category = unicodedata.category(character)
    if category in _INVISIBLE or character in _BLANK_LETTERS:
        return " " if character.isspace() else ""
    plain = anyascii(character)
    if category[0] in "LM":
        latin = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").startswith("LATIN")
        return plain if latin else character
    if category == "Sc" or emoji_name(character):
        return character
    return plain


@lru_cache(maxsize=8192)
def emoji_name(character: str) -> list[str]:
    """The words of an emoji's short name; none for any other character."""
    named = re.fullmatch(r":(\w+):", anyascii(character))
    return named[1].split("_") if named else []


def fold(text: str) -> tuple[str, Sequence[int], Sequence[int]]:
    """The text in plain characters, and where each of them starts and ends in the original."""
    if text.isascii() and text.isprintable() and "&" not in text:
        return text, range(len(text)), range(1, len(text) + 1)
    plain, starts, ends = "", list[int](), list[int]()
    for unit in _UNIT.finditer(text):
        start, end = unit.span()
        if unit["plain"]:
            plain += unit[0]
            starts += range(start, end)
            ends += range(start + 1, end + 1)
        else:
            # Platforms escape text that was escaped already.
            plain += (folded := "".join(map(_fold, html.unescape(html.unescape(unit[0])))))
            starts += [start] * len(folded)
            ends += [end] * len(folded)
    return plain, starts, ends
