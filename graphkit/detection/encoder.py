"""The small transformer that reads a passage in context."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from graphkit.text.targets import VIOLENT_VERBS
from graphkit.text.tokens import MENTION, Token

# Over twice the pieces of an ordinary full passage. Past it a passage is read in several parts.
_MOST_PIECES = 256
_REMEMBERED = 8192  # About 10 MB.


def encoder_words(tokens: Sequence[Token]) -> dict[int, str]:
    """The words that the encoder is given, by their place: Latin script only, one mention for a run.

    Most handles only open or close a tweet, and the encoder learns to overlook them. So one that is a part of
    the sentence is given as a pronoun.
    """
    words: dict[int, str] = {}
    for place, (word, _, _) in enumerate(tokens):
        if word.text == MENTION and place:
            before = tokens[place - 1][0]
            goes_on = place + 1 < len(tokens) and tokens[place + 1][0].text.isalpha()
            if before.text != MENTION:
                in_sentence = before.lemma in VIOLENT_VERBS or (before.text.isalpha() and goes_on)
                words[place] = "him" if in_sentence else MENTION
        elif word.text.isascii():
            words[place] = word.text
    return words


class Reading(NamedTuple):
    """The encoder's outputs for a run of word pieces."""

    logits: NDArray[np.float32]
    """One for each of `heads.COLUMNS`."""
    attention: NDArray[np.float32]
    """Shape (pieces, len(heads.BINARY)); each column sums to 1."""
    places: list[int | None]
    """The token that each piece belongs to."""


class Encoder:
    """An ONNX model and its tokenizer. Safe to call from several threads."""

    def __init__(self, model: bytes, tokenizer: str) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.digest = hashlib.sha256(model).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES, stride=32)
        # Reposts and copies clean to the same words, and are read once.
        self._recall = lru_cache(_REMEMBERED)(self._run)

    @classmethod
    def load(cls, folder: Traversable) -> Self:
        return cls((folder / "encoder.onnx").read_bytes(), (folder / "tokenizer.json").read_text("utf-8"))

    def save(self, folder: Path) -> None:
        (folder / "encoder.onnx").write_bytes(self.model)
        (folder / "tokenizer.json").write_text(self.tokenizer, "utf-8")

    def logits(self, texts: Iterable[Iterable[Sequence[Token]]]) -> NDArray[np.float32]:
        """For each text, given as its passages, the highest of each output. It uses every core."""

        def highest(passages: Iterable[Sequence[Token]]) -> object:
            return np.max([part.logits for passage in passages for part in self.read(passage)], 0)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.array(list(pool.map(highest, texts)), np.float32)

    def read(self, tokens: Sequence[Token]) -> list[Reading]:
        """Read one passage. There is no batch: int8 scales by its whole input, so neighbours would move scores."""
        words = encoder_words(tokens)
        places = list(words)
        return [
            part._replace(places=[None if word is None else places[word] for word in part.places])
            for part in self._recall(tuple(words.values()))
        ]

    def _run(self, words: tuple[str, ...]) -> list[Reading]:
        first = self._tokenizer.encode(words, is_pretokenized=True)
        readings = []
        for part in (first, *first.overflowing):
            logits, attention = self._session.run(None, {"pieces": np.array([part.ids], dtype=np.int64)})
            readings.append(Reading(logits[0], attention[0], part.word_ids))
        return readings
