"""The thesis's three levels of cleaning (its Table 6.5), and the padding words that the third removes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphkit.errors import InputError
from graphkit.text.lexicon import look_up
from graphkit.text.targets import CLASS_OF, VIOLENT_VERBS
from graphkit.text.tokens import MENTION, tokenize

LEVELS = ("raw", "clean", "no-padding")
MOST_EVIDENCE = 5

Placed = tuple[str, int, int]
"""A word, with its start and end in the original."""

_RAW_WORD = re.compile(r"\w\w+")  # What scikit-learn's vectorisers take for a word, and so what the thesis did.
_FREQUENT = 200
_EVERYDAY = 5.3  # On the Zipf scale. "Report" and "news", of the thesis's Table 6.3, are near it; "attack" is under.
_TELLING = frozenset("not no never will shall should must".split()) | VIOLENT_VERBS | CLASS_OF.keys()
_CHANCE = 0.01


def placed_words(text: str, level: str, padding: Collection[str] = ()) -> list[Placed]:
    """Raw words are as written, in lower case. Clean ones are lemmas, less stop words, links, handles and numbers."""
    if level == "raw":
        return [(found[0].lower(), *found.span()) for found in _RAW_WORD.finditer(text)]
    return [
        (word.lemma, start, end)
        for word, start, end in tokenize(text)
        if word.term and word.text != MENTION and word.lemma not in padding
    ]


def words(text: str, level: str, padding: Collection[str] = ()) -> list[str]:
    return [word for word, _, _ in placed_words(text, level, padding)]


def propose_padding(posts: Iterable[Sequence[str]], labels: NDArray[np.int64] | None = None) -> dict[str, int]:
    """The frequent words that seem beside the subject, each with the number of posts that hold it.

    `posts` are clean words. Proposed are everyday English and scraps of two letters, but no target, negation or
    violent verb. With labels, a word that leans to a class is not proposed either.
    """
    held = [dict.fromkeys(post) for post in posts]
    proposed = {
        word: count
        for word, count in Counter(word for post in held for word in post).most_common(_FREQUENT)
        if count > 1 and word not in _TELLING and (len(word) < 3 or look_up(word).zipf >= _EVERYDAY)
    }
    if labels is None or not proposed:
        return proposed
    from sklearn.feature_selection import chi2

    _, chances = chi2(np.array([[word in post for word in proposed] for post in held]), labels)
    return {word: count for (word, count), chance in zip(proposed.items(), chances, strict=True) if chance > _CHANCE}


def read_list(path: Path) -> list[str]:
    """The lines of a list that the user wrote, less blank ones and what follows "# "."""
    try:
        lines = path.expanduser().read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read the list {path}: {error.strerror}. Give a text file's path.") from None
    except UnicodeDecodeError:
        raise InputError(f"The list {path} is not UTF-8 text. Save it as UTF-8, an entry a line.") from None
    return [entry for line in lines if (entry := line.partition("# ")[0].strip())]


def read_padding(path: Path) -> frozenset[str]:
    """The words as written and as cleaned, so that "years" removes "year"."""
    return frozenset(word for line in read_list(path) for word in (line.lower(), *words(line, "clean")))


def write_padding(path: Path, proposed: dict[str, int]) -> None:
    """Write a proposal for editing, to a new file."""
    lines = ["# Padding words, one a line. Delete those that matter to your subject, and add others."]
    lines += [f"{word}  # in {count} posts" for word, count in proposed.items()]
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Give a new file in a writable folder.") from None
