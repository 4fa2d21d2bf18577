"""Where a text names an account."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from graphkit.text.lexicon import look_up
from graphkit.text.tokens import HANDLE, URL

Span = tuple[int, int]

WORD = re.compile(r"(?:\w|\\_)+")  # Reddit's Markdown writes \_ for _.
ADDRESS = re.compile(rf"{URL}|(?<![\w@.-])(?:[\w-]{{1,64}}\.){{1,4}}[a-z]{{2,8}}/[^\s<>\"]+")
"""A link, with its scheme or without."""
AS_HANDLE = re.compile(rf"{HANDLE}(?:@[\w.-]*\w)?|(?<![\w/])/?u/(?:[\w-]|\\_)+")
"""A handle as X, Bluesky, Mastodon or Reddit write it."""


def plain(word: str) -> str:
    return word.replace("\\_", "_").casefold()


def bare(name: str) -> str:
    """A handle without its sign and case."""
    return re.sub(r"^(?:@|/?u/)", "", plain(name.strip()))


def words_of(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(plain(text)))


def short_form(name: str) -> re.Pattern[str]:
    """How a post writes an account that it lists as mentioned: Mastodon leaves out the server."""
    user, at, server = (re.escape(part).replace("_", r"\\?_") for part in name.partition("@"))
    return re.compile(rf"(?<![\w@])(@|/?u/)?{user}(?(1)(?:{at}{server})?|{at}{server})(?![\w@])", re.IGNORECASE)


def named_spans(
    text: str, is_name: Callable[[tuple[str, ...]], bool], lengths: Collection[int], *, likely: bool = False
) -> Iterator[Span]:
    """Each run of words that is a name, however it is punctuated.

    A name made of ordinary words counts only where it is capitalised, and is several words or `likely` meant.
    """
    found = list(WORD.finditer(text))
    words = [plain(word[0]) for word in found]
    for length in lengths:
        for first in range(len(words) - length + 1):
            if is_name(run := tuple(words[first : first + length])):
                start, end = found[first].start(), found[first + length - 1].end()
                ordinary = all(look_up(word).zipf or word.isdigit() for word in run)
                if not ordinary or (text[start].isupper() and (likely or length > 1)):
                    yield start, end


def replaced(text: str, changes: Sequence[tuple[Span, str]]) -> str:
    """The text with each span replaced. Of spans that overlap, the first and widest stands for them all."""
    parts, done = [], 0
    for (start, end), new in sorted(changes, key=lambda change: (change[0][0], -change[0][1])):
        if start >= done:
            parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])
