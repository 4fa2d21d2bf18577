"""A post's text, cut to length and split where its highlights begin and end.

The page gets pieces and no offsets, because Python counts code points and JavaScript does not.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from graphkit.export.characters import REPLACEMENT, UNPRINTABLE

GAP = "gap"

_UNPRINTABLE = re.compile(UNPRINTABLE)
_BLANK_LINES = re.compile(r"\s*\n\s*")
_CONTEXT = 150  # Characters on each side of a highlight: about a sentence.
_MOST_MARKS = 60  # More than the evidence of all tasks. A list of handles can have any number of targets.

Piece = tuple[str, str]
"""Some text, and the kind of its highlight: none, `evidence` or `target`. A `GAP` stands for text that was cut."""


class Mark(NamedTuple):
    start: int
    end: int
    kind: str


def short(text: str, most: int = 60) -> str:
    """A name, or any other text of a user's, made fit to show."""
    return _UNPRINTABLE.sub(REPLACEMENT, text if len(text) <= most else text[: most - 1] + "…")


def pieces(text: str, marks: Sequence[Mark], most: int) -> list[Piece]:
    """At most `most` characters of `text`. The earlier `marks` are the first to be kept in view."""
    marks, found, reached = marks[:_MOST_MARKS], [], 0
    for start, end in _windows(len(text), marks, most):
        if start > reached:
            found.append(("", GAP))
        found += _split(text, marks, start, end)
        reached = end
    return found if reached == len(text) else [*found, ("", GAP)]


def _windows(length: int, marks: Sequence[Mark], most: int) -> list[tuple[int, int]]:
    """The stretches around the marks, and as much of the opening as there is room for."""
    if length <= most:
        return [(0, length)]
    kept = set(range(_CONTEXT))
    for mark in marks:
        around = range(max(0, mark.start - _CONTEXT), min(length, mark.end + _CONTEXT, mark.start + most // 2))
        if len(wider := kept.union(around)) <= most:
            kept = wider
    kept.update([place for place in range(most) if place not in kept][: most - len(kept)])
    starts, ends = (sorted(place for place in kept if place + step not in kept) for step in (-1, 1))
    return [(start, end + 1) for start, end in zip(starts, ends, strict=True)]


def _split(text: str, marks: Sequence[Mark], start: int, end: int) -> Iterator[Piece]:
    cuts = {start, end, *(place for mark in marks for place in mark[:2] if start < place < end)}
    for first, last in pairwise(sorted(cuts)):
        kinds = {mark.kind for mark in marks if mark.start <= first < mark.end}
        kind = "target" if "target" in kinds else "evidence" if kinds else ""
        yield _BLANK_LINES.sub("\n", short(text[first:last], last - first)), kind
