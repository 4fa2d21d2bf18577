"""Words as people write them, read as the words that they stand for."""

import math
import re
from itertools import accumulate, groupby, islice, product

from graphkit.text.lexicon import ENDINGS, SHORT_FORMS, TAKES_IS, listed_words, look_up, zipf_of

_KNOWN = 2.0  # The rarest words of the lexicon.
_COMMON = 3.5  # About the 15,000 commonest words: a safe guess at what a misspelling means.
_LONGEST = 64  # Nothing longer is tried as one disguised word.
_LONGEST_WORD = 20
_MOST_GUESSES = 700  # Enough for two masked letters.

# Cyrillic and Greek letters by their look. Transliteration goes by sound, and would make "р" an "r".
_LOOK_ALIKES = str.maketrans(
    "авеёкмнорстухіїјѕԁԛԝһӏпгиьαβεηικνορτυχωμγ",
    "abeekmhopctyxiijsdqwhlnrubabenikvoptuxwuy",
)
_LEET = {"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t", "9": "g", "@": "a", "$": "s"}
_LEET |= {"!": "il", "|": "li", "*": "aeiouckltnrsbdfghjmpvwxyzq"}
_QUANTITY = re.compile(r"\$?\d+[a-z]{0,2}|[a-z]\d\d?")
_STRETCHED = re.compile(r"([a-z])\1\1")
_CAMEL = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


def _commonest(options: list[str] | list[list[str]], floor: float) -> str | None:
    """The commonest word made by taking one option at each place, if it is common enough."""
    guesses = map("".join, islice(product(*options), _MOST_GUESSES))
    best = max(filter(listed_words().__contains__, guesses), key=zipf_of, default="")
    return best if zipf_of(best) >= floor else None


def _unmask(word: str) -> str | None:
    """The word behind look-alike letters, leet, stretching or two swapped letters."""
    if not word.isascii():
        latin = word.translate(_LOOK_ALIKES)
        # A whole word of another script can look Latin by chance, above all a short one.
        mixed = any(letter.isascii() for letter in word)
        if not latin.isascii() or not (mixed or (len(latin) > 3 and zipf_of(latin) >= _COMMON)):
            return None
        return _unmask(latin) or latin
    if word.count("*") > 2:
        return None
    if not word.isalpha() and (_QUANTITY.fullmatch(word) or not any(map(str.isalpha, word))):
        return None
    if _STRETCHED.search(word) and len(set(word)) > 1:
        runs = [(_LEET.get(letter, letter)[0], len(list(run))) for letter, run in groupby(word)]
        return _commonest([[letter * 2, letter] if n > 1 else [letter] for letter, n in runs], _KNOWN)
    if not word.isalpha():
        return _commonest([_LEET.get(letter, letter) for letter in word], _KNOWN + 0.5)
    if len(word) > 3 and not zipf_of(word) and look_up(word).lean > -1:
        swaps = [word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1)]
        return _commonest([swaps], _COMMON)
    return None


def split_words(letters: str, floor: float = _KNOWN) -> list[str]:
    """The likeliest way to cut run-together letters into words; the letters whole where there is none."""
    if not letters.isascii():
        return [letters]
    best = {0: (0.0, 0)}  # For each place where a word can end: the best log chance so far, and that word's start.
    listed = listed_words()
    for start in filter(best.__contains__, range(len(letters))):
        for end, word in enumerate(accumulate(letters[start : start + _LONGEST_WORD]), start + 1):
            zipf = zipf_of(word) if word in listed else 0.0
            # Nearly any one or two letters are some abbreviation, so short pieces must be everyday words.
            if (zipf and zipf >= (floor if len(word) > 2 else 5.6)) or word in SHORT_FORMS:
                best[end] = max(best.get(end, (-math.inf, 0)), (best[start][0] + zipf - 9, start))
    if (end := len(letters)) not in best:
        return [letters]
    words = []
    while end:
        words.append(letters[best[end][1] : end])
        end = best[end][1]
    return words[::-1]


def _expand(word: str) -> list[str]:
    if word in SHORT_FORMS:
        return SHORT_FORMS[word].split()
    if word.isalnum():
        return [word]
    for ending, meaning in ENDINGS.items():
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            possessive = ending == "'s" and stem not in TAKES_IS
            return [*read_word(stem), *([] if possessive else [meaning])]
    return re.findall(r"[^\W_]+", word)


def read_word(written: str) -> list[str]:
    """The plain lower-case words that one written word stands for."""
    word = written.lower()
    if len(word) > _LONGEST:
        return re.findall(r"[^\W_]+", word)
    if "'" in word or word in SHORT_FORMS or not word:
        return _expand(word)
    if plain := _unmask(word):
        return _expand(plain)
    if len(word) > 6 and not zipf_of(word) and look_up(word).lean > -1:
        words = split_words(word, floor=_COMMON + 0.5)
        if len(word) >= 3 * len(words):
            return [part for found in words for part in _expand(found)]
    return _expand(word)


def read_hashtag(tag: str) -> list[str]:
    """The words of a hashtag, cut at capitals or else by word frequency."""
    if zipf_of(tag.lower()) >= _KNOWN + 1:
        return read_word(tag)
    if len(tag) <= _LONGEST and (plain := _unmask(tag.lower())):
        return read_word(plain)
    return [
        word
        for piece in _CAMEL.findall(tag)
        for part in ([piece] if zipf_of(piece.lower()) >= _KNOWN else split_words(piece.lower()))
        for word in read_word(part)
    ]


def read_spaced(written: str) -> list[str]:
    """The words that spaced-out letters spell, or the letters one by one."""
    letters = re.sub(r"[ .\-_/]|\*(?=.)", "", written.lower())
    joined = (len(letters) <= _LONGEST and _unmask(letters)) or letters
    # Three letters in a row are often three words: "u r a".
    if len(letters) == 3 and zipf_of(joined) < _COMMON + 0.5:
        return [word for letter in letters for word in read_word(letter)]
    return [word for part in split_words(joined) for word in read_word(part)]
