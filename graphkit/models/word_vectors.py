"""A vector for each word, from the user's word2vec or GloVe file or from the shipped encoder."""

import gzip
import os
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from io import BufferedReader
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from graphkit.errors import InputError

ENCODER = "encoder"
Vectors = dict[str, NDArray[np.float32]]

_Stream = BufferedReader | gzip.GzipFile
_LONGEST = 1 << 17  # Bytes in one entry: room for 8,000 numbers as text. It keeps a wrong file out of memory.
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(\d+) +([1-9]\d{0,3})\s*")
_LINE = re.compile(rb"\S+(?:[ \t]+[-+]?[\d.][-+.\deE]*)+\s*")
_TABLE = "body.embeddings.word_embeddings.weight"


class _VectorFile:
    """word2vec starts with its count and width, and goes on as text or binary. GloVe is the text alone."""

    def __init__(self, stream: _Stream) -> None:
        self._stream = stream
        line = stream.readline(_LONGEST)
        self._count, start = None, 0
        if header := _HEADER.fullmatch(line):
            self._count, self.width, start = int(header[1]), int(header[2]), len(line)
            line = stream.readline(_LONGEST)
            self._binary = not (_LINE.fullmatch(line) and len(line.split()) > min(self.width, 2))
        elif _LINE.fullmatch(line):
            self._binary, self.width = False, len(line.split()) - 1
        else:
            raise ValueError("its first line is neither a count and a width, nor a word and its numbers")
        stream.seek(start)

    def entries(self) -> Iterator[tuple[str, bytes]]:
        """Each word with its numbers, unread: most are not wanted."""
        count = 0
        for word, numbers in self._records() if self._binary else self._lines():
            count += 1
            yield word.decode("utf-8-sig", "replace"), numbers
        if self._count not in (None, count):
            raise ValueError(f"it promises {self._count:,} words and holds {count:,}")

    def _lines(self) -> Iterator[list[bytes]]:
        while line := self._stream.readline(_LONGEST):
            if len(entry := line.split(None, 1)) == 2:
                yield entry

    def _records(self) -> Iterator[list[bytes]]:
        held, at, size = b"", 0, 4 * self.width
        while len(held) - at <= _LONGEST and (more := self._stream.read(_LONGEST)):
            held, at = held[at:] + more, 0
            while 0 <= (space := held.find(b" ", at)) < len(held) - size:
                # Some writers end each vector with a new line, and some do not.
                yield [held[at:space].lstrip(b"\n"), held[space + 1 : space + 1 + size]]
                at = space + 1 + size

    def vector(self, word: str, numbers: bytes) -> NDArray[np.float32] | None:
        """None where the word goes on after a space, as a few of GloVe's do."""
        if self._binary:
            vector = np.frombuffer(numbers, "<f4").astype(np.float32)
        elif len(fields := numbers.split()) > self.width:
            return None
        else:
            vector = np.array(fields, np.float32)
        if len(vector) != self.width or not np.isfinite(vector).all():
            raise ValueError(f"the word {word!r} does not have {self.width} finite numbers")
        return vector


@contextmanager
def _opened(path: Path) -> Iterator[_VectorFile]:
    try:
        with path.expanduser().open("rb") as file:
            yield _VectorFile(gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file)
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path} is not a whole file of word vectors: {error}. "
            "Give word2vec's text or binary format, or GloVe's; plain or gzipped, and out of any zip archive."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot read the word vectors {path}: {error.strerror}. Give a word2vec or GloVe file, or {ENCODER!r}."
        ) from None


def read_vectors(path: str | os.PathLike[str], words: Collection[str]) -> Vectors:
    """The vectors of those `words` that the file has. A word that it has only with capitals gets the first such."""
    wanted = set(words)
    exact: Vectors = {}
    capitalised: Vectors = {}
    with _opened(Path(path)) as file:
        for word, numbers in file.entries():
            found, key = (exact, word) if word in wanted else (capitalised, word.lower())
            if key in wanted and key not in found and (vector := file.vector(word, numbers)) is not None:
                found[key] = vector
    return capitalised | exact


@cache
def _encoder_table() -> tuple[Tokenizer, NDArray[np.uint8], NDArray[np.float32], NDArray[np.float32]]:
    """The tokenizer, and the embedding table as it is stored: whole numbers, their zero and their scale."""
    import onnx

    folder = files("graphkit.graphs")
    stored = {
        part.name: part for part in onnx.load_from_string((folder / "encoder.onnx").read_bytes()).graph.initializer
    }
    rows, zero, scale = (
        onnx.numpy_helper.to_array(stored[f"{_TABLE}_{part}"]) for part in ("quantized", "zero_point", "scale")
    )
    tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    tokenizer.no_padding()
    return tokenizer, rows, zero.astype(np.float32), scale


def encoder_vectors(words: Collection[str]) -> Vectors:
    """For every word, the mean of its word pieces' rows in the shipped encoder's embedding table."""
    tokenizer, rows, zero, scale = _encoder_table()
    vectors: Vectors = {}
    for word in words:
        pieces = tokenizer.encode(word, add_special_tokens=False).ids
        vectors[word] = ((rows[pieces] - zero) * scale).sum(0) / max(len(pieces), 1)
    return vectors


def word_vectors(source: str, words: Collection[str]) -> Vectors:
    """`source` is "encoder", or the path of a file."""
    return encoder_vectors(words) if source == ENCODER else read_vectors(source, words)


def vector_width(source: str) -> int:
    """How many numbers each word has. It reads only a file's start, and so refuses a wrong one at once."""
    if source == ENCODER:
        return int(_encoder_table()[1].shape[1])
    with _opened(Path(source)) as file:
        return file.width
