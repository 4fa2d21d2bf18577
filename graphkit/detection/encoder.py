"""The small transformer that reads a passage in context."""

import hashlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from importlib.resources.abc import Traversable
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from graphkit.detection.batches import cores
from graphkit.detection.referee import REFEREE, needs_referee, refereed
from graphkit.text.memory import Memory
from graphkit.text.targets import VIOLENT_VERBS
from graphkit.text.tokens import MENTION, Token

# Over twice the pieces of an ordinary full passage. Past it a passage is read in several parts.
_MOST_PIECES, _OVERLAP = 254, 32
_REMEMBERED = 8192  # Passages: about 10 MB.


def _handle(tokens: Sequence[Token], place: int) -> str:
    """Most handles only open or close a tweet, and the encoder learns to overlook them.

    So one that is a part of the sentence is given as a pronoun.
    """
    before = tokens[place - 1][0]
    if before.text == MENTION:
        return ""
    goes_on = place + 1 < len(tokens) and tokens[place + 1][0].text.isalpha()
    return "him" if before.lemma in VIOLENT_VERBS or (before.text.isalpha() and goes_on) else MENTION


def _given(tokens: Sequence[Token]) -> list[str]:
    """What the encoder is given for each token, which may be nothing: Latin script only, one mention for a run."""
    words, place = [word.text if word.text.isascii() else "" for word, _, _ in tokens], 0
    for _ in range(words[1:].count(MENTION)):
        place = words.index(MENTION, place + 1)
        words[place] = _handle(tokens, place)
    return words


def encoder_words(tokens: Sequence[Token]) -> dict[int, str]:
    """The words that the encoder is given, by their place."""
    return {place: word for place, word in enumerate(_given(tokens)) if word}


def pieces_of_word(cutter: Tokenizer, word: str) -> tuple[int, ...]:
    # Most words are one piece, which is found in a tenth of the time.
    whole = cutter.token_to_id(word) if isinstance(cutter.model, WordPiece) else None
    return tuple(cutter.encode(word, add_special_tokens=False).ids) if whole is None else (whole,)


class Reading(NamedTuple):
    """The encoder's outputs for a run of word pieces."""

    logits: NDArray[np.float32]
    """One for each of `heads.COLUMNS`."""
    attention: NDArray[np.float32]
    """Shape (pieces, len(heads.BINARY)); each column sums to 1."""
    places: list[int | None]
    """The token that each piece belongs to."""


class Session:
    """An ONNX model of word pieces. Safe to call from several threads."""

    def __init__(self, model: bytes) -> None:
        self.model, self.digest = model, hashlib.sha256(model).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # The fused step is slower than its parts, by a tenth of the whole.
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def run(self, pieces: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self._session.run(None, {"pieces": pieces})
        return outputs


class Encoder(Session):
    """The transformer and its tokenizer, and perhaps a larger one that reads again whatever may be flagged."""

    def __init__(self, model: bytes, tokenizer: str, referee: bytes | None = None) -> None:
        super().__init__(model)
        self.referee = Session(referee) if referee else None
        if self.referee:
            self.digest = hashlib.sha256((self.digest + self.referee.digest).encode()).hexdigest()
        self.tokenizer = tokenizer
        cutter = Tokenizer.from_str(tokenizer)
        cutter.no_padding()
        cutter.no_truncation()
        self._opening, self._closing = cutter.encode("").ids
        self._cut = Memory(partial(pieces_of_word, cutter)).__getitem__
        # Reposts and copies clean to the same pieces, and are read once.
        self._recall = lru_cache(_REMEMBERED)(self._outputs)

    @classmethod
    def load(cls, folder: Traversable) -> Self:
        referee = (folder / REFEREE).read_bytes() if (folder / REFEREE).is_file() else None
        return cls((folder / "encoder.onnx").read_bytes(), (folder / "tokenizer.json").read_text("utf-8"), referee)

    def save(self, folder: Path) -> None:
        (folder / "encoder.onnx").write_bytes(self.model)
        (folder / "tokenizer.json").write_text(self.tokenizer, "utf-8")
        if self.referee:
            (folder / REFEREE).write_bytes(self.referee.model)

    def logits(self, texts: Iterable[Iterable[Sequence[Token]]]) -> NDArray[np.float32]:
        """For each text, given as its passages, the highest of each output. It uses every core."""

        def highest(passages: Iterable[Sequence[Token]]) -> object:
            return np.max([part.logits for passage in passages for part in self.read(passage)], 0)

        with ThreadPoolExecutor(cores()) as pool:
            return np.array(list(pool.map(highest, texts)), np.float32)

    def pieces(self, tokens: Sequence[Token]) -> list[int]:
        """A whole passage as the models are given it."""
        return [self._opening, *chain.from_iterable(map(self._cut, _given(tokens))), self._closing]

    def read(self, tokens: Sequence[Token]) -> list[Reading]:
        """Read one passage. There is no batch: int8 scales by its whole input, so neighbours would move scores."""
        cut = list(map(self._cut, _given(tokens)))
        places = [place for place, pieces in enumerate(cut) for _ in pieces]
        inner, readings = list(chain.from_iterable(cut)), []
        for start in range(0, max(len(inner) - _OVERLAP, 1), _MOST_PIECES - _OVERLAP):
            part = slice(start, start + _MOST_PIECES)
            logits, attention = self._recall((self._opening, *inner[part], self._closing))
            readings.append(Reading(logits[0], attention[0], [None, *places[part], None]))
        return readings

    def _outputs(self, pieces: tuple[int, ...]) -> list[NDArray[np.float32]]:
        outputs = self.run(given := np.array([pieces], np.int64))
        if self.referee and needs_referee(outputs[0]):
            return list(map(refereed, outputs, self.referee.run(given)))
        return outputs
