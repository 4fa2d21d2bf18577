"""The one normaliser: a post's text as tokens that point back into it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct

from graphkit.text.characters import emoji_name, fold
from graphkit.text.lexicon import ENDINGS, STOP_WORDS, look_up
from graphkit.text.memory import Memory
from graphkit.text.spelling import read_hashtag, read_spaced, read_word
from graphkit.text.targets import term_of

URL = r"(?:https?://|\bwww\.(?=\w)|pic\.twitter\.com/)[^\s<>\"]+"
HANDLE = r"(?<![\w@])@\w{1,64}(?:(?:[.@-]\w{1,64}){0,4}\.(?:social|com|org|net)\b)?"
HASHTAG = r"(?<![\w&])#\w*[^\W\d_]\w*"
MENTION = "@"
"""The cleaned text of any mention."""

_DROPPED = rf"\bRT @\w+:?|{URL}"
# It takes the spaces that follow, so that no search starts at one.
_CHUNK = re.compile(rf"({_DROPPED}|(?:[^\W_] ){{2,}}[^\W_](?![\w'’*@$-])[.!?,]*|\S+)\s*")
_PASSING = re.compile(rf"{_DROPPED}|(?P<handle>@\w{{1,64}})")
_PIECE = re.compile(
    rf"""(?P<noise>{URL}|\[URL\]|[\w.+-]{{1,64}}@\w+\.[a-z]{{2,}}[\w.]*)
    |(?P<mention>{HANDLE}|\[USER\]|<user>)
    |(?P<hashtag>{HASHTAG.replace("#", "[#]")})
    |(?P<spaced>(?:[^\W_][ .\-_*/]){{2,}}[^\W_](?![^\W_]))
    |(?P<initials>[A-Za-z]\.[A-Za-z](?:\.|(?![^\W_])))
    |(?P<ending>'(?:ll|re|ve|m|d|s|em)\b)
    |(?P<word>\$?[^\W_]+(?:(?:'|[!|@$*]{{1,3}})[^\W_]+)*\$*)
    |(?P<mark>[.,!?":'])(?P=mark)*
    |(?P<symbol>[^\x00-\x7f])(?P=symbol)*""",
    re.VERBOSE,
)


class Word(Struct, frozen=True, gc=False):
    """A cleaned word, emoji name, mention or punctuation mark. The collector would waste time on so many."""

    text: str
    lemma: str
    term: str | None
    """Its node in a network: the lemma or its target class. None for stop words, numbers and marks."""
    lean: float
    """Its vote on whether the post is English."""


Token = tuple[Word, int, int]
"""A word, with the start and end in the original of what it was read from."""

_MENTIONED = Word(MENTION, MENTION, "MENTIONS", 0.0)


def _word(text: str, votes: bool) -> Word:
    if text == MENTION:
        return _MENTIONED
    entry = look_up(text)
    term = term_of(entry.lemma)
    stop = text in STOP_WORDS or entry.lemma in STOP_WORDS or len(term) < 2 or not text.isalpha()
    return Word(text, entry.lemma, None if stop else term, entry.lean if votes else 0.0)


def _plain_words(kind: str | None, piece: str) -> list[str]:
    match kind:
        case "mention":
            return [MENTION]
        case "hashtag":
            return read_hashtag(piece[1:])
        case "spaced":
            return read_spaced(piece)
        case "initials":
            initials = piece.lower().replace(".", "")
            return ["usa" if initials == "us" else initials]
        case "ending":
            return [] if piece == "'s" else [ENDINGS[piece]]
        case "mark":
            return [piece[0]]
        case "symbol":
            return emoji_name(piece[0])
    return []


_written = Memory(lambda written: tuple([_word(text, votes=True) for text in read_word(written)]))


def _read_piece(kind: str | None, piece: str) -> Sequence[Word]:
    if kind == "word":
        return _written[piece.lower()]
    # Hashtags and emoji cross languages, so they have no vote.
    return [_word(text, votes=False) for text in _plain_words(kind, piece)]


def _read_chunk(chunk: str) -> Sequence[Token]:
    """What stands between two spaces."""
    if chunk.isascii() and chunk.isalpha():
        return tuple([(word, 0, len(chunk)) for word in _read_piece("word", chunk)])
    if known := _PASSING.fullmatch(chunk):
        return ((_MENTIONED, 0, len(chunk)),) if known["handle"] else ()
    plain, starts, ends = fold(chunk)
    tokens = [
        (word, starts[piece.start()], ends[piece.end() - 1])
        for piece in _PIECE.finditer(plain)
        for word in _read_piece(piece.lastgroup, piece[0])
    ]
    return tuple(tokens)


# Handles and links are many and mostly seen once.
_chunks = Memory(_read_chunk, passing=("@", "RT @", "http", "pic."))


def tokenize(text: str) -> list[Token]:
    """Clean a text. Links, addresses and retweet marks go; everything else is read as what it stands for.

    >>> [(word.text, word.term) for word, _, _ in tokenize("I'll k1ll")]
    [('i', 'PRONOUNS'), ('will', 'will'), ('kill', 'kill')]
    """
    return [
        (word, at + start, at + end)
        for found in _CHUNK.finditer(text)
        for at in [found.start()]
        for word, start, end in _chunks[found[1]]
    ]


def terms_of(text: str) -> list[str]:
    """`terms(tokenize(text))`, without the cost of the offsets."""
    return [
        word.term for word, _, _ in chain.from_iterable(map(_chunks.__getitem__, _CHUNK.findall(text))) if word.term
    ]


def terms(tokens: Sequence[Token]) -> list[str]:
    """The tokens as a network sees them."""
    return [word.term for word, _, _ in tokens if word.term]


def is_english(tokens: Sequence[Token]) -> bool:
    """Whether the words, taken together, are not clearly of another language."""
    return sum([word.lean for word, _, _ in tokens]) > -1.5


PASSAGE = 80
"""The most tokens read at once. A tweet fits whole, and a threat does not drown in a long post."""


def passages(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Cut a long text at sentence ends into overlapping stretches, so that each sentence is whole in one."""
    start = 0
    while len(tokens) - start > PASSAGE:
        ends = [i + 1 for i in range(start, start + PASSAGE) if tokens[i][0].text in (".", "!", "?")]
        ends = [end for end in ends if end > start + PASSAGE // 3]
        yield tokens[start : ends[-1] if ends else start + PASSAGE]
        # The next one repeats the last sentence, which may be what says who is speaking.
        start = ends[-2:][0] if ends else start + PASSAGE * 3 // 4
    yield tokens[start:]
