"""The shipped word table, and the word lists that cleaning uses."""

import gzip
import sys
from collections.abc import Container
from functools import cache
from importlib.resources import files

from msgspec import Struct


class Entry(Struct, frozen=True, gc=False):
    """What is known of a lower-case word."""

    lemma: str
    zipf: float
    """Log10 of its uses in a billion English words; 0 where unknown."""
    lean: float
    """How much likelier it is in English than in another language, as a log10 ratio within -2 and 2."""


@cache
def _table() -> tuple[dict[str, int], tuple[str, ...]]:
    """Where each word's row starts, and all cells end to end: making 100,000 entries would slow every start."""
    packed = files("graphkit.graphs").joinpath("lexicon.tsv.gz").read_bytes()
    cells = gzip.decompress(packed).decode().rstrip("\n").replace("\n", "\t").split("\t")
    # The collector would visit a list's cells again and again.
    return dict(zip(cells[::4], range(1, len(cells), 4), strict=True)), tuple(cells)


def listed_words() -> Container[str]:
    return _table()[0]


def look_up(word: str) -> Entry:
    """A word's entry. An unknown word is its own lemma and leans away from English, more so in another script."""
    rows, cells = _table()
    if row := rows.get(word):
        # One string for all forms of a word, which later look-ups then find without comparing letters.
        return Entry(sys.intern(cells[row] or word), float(cells[row + 1]), float(cells[row + 2]))
    return Entry(word, 0.0, 0.0 if not word.isalpha() else -0.5 if word.isascii() else -2.0)


def zipf_of(word: str) -> float:
    """The entry's `zipf` alone, for the many guesses at a disguised word."""
    rows, cells = _table()
    return float(cells[rows[word] + 1]) if word in rows else 0.0


# Negations and modals are not here: "will", "should" and "not" are much of what makes a threat.
STOP_WORDS = frozenset(
    """a about above after again against am an and any are as at be because been before being below between
    both but by did do does doing during each few for from further had has have having here how in into is
    it its itself just more most of on once only or other over own same so some such than that the then
    there these this those through to too under until very via was were what when where which while who
    whom why with""".split()
)

SHORT_FORMS: dict[str, str] = {
    "ain't": "is not",
    "can't": "can not",
    "shan't": "shall not",
    "won't": "will not",
    "let's": "let us",
    "y'all": "you all",
    "n't": "not",
    "aint": "is not",
    "cant": "can not",
    "cannot": "can not",
    "wont": "will not",
    "im": "i am",
    "ive": "i have",
    "youre": "you are",
    "youll": "you will",
    "theyre": "they are",
    "hes": "he is",
    "shes": "she is",
    "thats": "that is",
    "imma": "i am going to",
    "ima": "i am going to",
    "i'ma": "i am going to",
    "gonna": "going to",
    "finna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "em": "them",
    "u": "you",
    "ya": "you",
    "yall": "you all",
    "ur": "your",
    "urself": "yourself",
    "ppl": "people",
    "kys": "kill yourself",
} | {f"{verb}nt": f"{verb} not" for verb in "are could did do does had has have is should was were would".split()}

ENDINGS = {
    "n't": "not",
    "'ll": "will",
    "'re": "are",
    "'ve": "have",
    "'m": "am",
    "'d": "would",
    "'s": "is",
    "'em": "them",
}

TAKES_IS = frozenset("he she it that there here what who where how".split())
"""Words after which 's is a verb. Elsewhere it is read as a possessive and dropped."""
