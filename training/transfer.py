"""The passages that the encoder and the skimmer learn from last, with their teachers' logits.

Small models need more text than there is, so beside the real training passages stand variants of them.
"""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphkit.detection.batches import cores
from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import COLUMNS, NETWORK_OF
from graphkit.detection.referee import refereed
from graphkit.models.fine_tuning import MOST_PIECES, PADDING
from graphkit.networks.lookup import Lookup
from graphkit.networks.network import Network
from graphkit.text.tokens import Token, passages, terms, tokenize
from training.corpora import GRAPHS, WORK
from training.examples import examples
from training.teachers import NARROW, STUDENT

KEPT = WORK / "transfer"
ROWS, _AT_ONCE = 440_000, 20_000
_LEAST_SUM = -0.4  # Of some network. Neither model is ever shown a passage far below their screens.
_LONGEST_VARIED, _MOST_SWAPPED = 45, 0.25
_LABELLED_WEIGHT = 4  # As a source of variants. Such rows lie near what the detector must tell apart.

# The student is the better judge, and the slower, so it reads only what the narrow encoder finds doubtful.
_DOUBTFUL_FROM = {"threat": -3.3, "extremism": -2.3, "reported": -1.5}
_LEAST = np.array([_DOUBTFUL_FROM.get(column, np.inf) for column in COLUMNS], np.float32)

Passage = Sequence[Token]


def varied(sources: Sequence[Passage], chance: random.Random) -> Passage:
    """A passage, a part of it, or its opening joined to another's end, with some words swapped for others'."""
    tokens, other = list(chance.choice(sources)), chance.choice(sources)
    cut, kind, share = chance.randint(0, len(tokens)), chance.random(), chance.uniform(0, _MOST_SWAPPED)
    if kind < 0.4:
        tokens[cut:] = other[chance.randrange(len(other)) :]
    elif kind < 0.6:
        tokens = max(tokens[:cut], tokens[cut:], key=len)
    for place, (word, _, _) in enumerate(tokens):
        if word.term and chance.random() < share:
            tokens[place] = chance.choice([token for token in chance.choice(sources) if token[0].term])
    return tokens


def _passages() -> Iterator[Passage]:
    """The real ones that the networks may pass on, then variants without end."""
    lookup = Lookup(*(Network.from_bytes((GRAPHS / f"{name}.json.gz").read_bytes()) for name in NETWORK_OF.values()))

    def suspicious(parts: list[Passage]) -> list[Passage]:
        termed = list(map(terms, parts))
        sums = lookup.find(termed).sums.max(1)
        return [part for part, some, most in zip(parts, termed, sums, strict=True) if some and most >= _LEAST_SUM]

    sources, chance = list[Passage](), random.Random(0)
    for (labelled,), group in examples().filter(part="train").group_by("read", maintain_order=True):
        for rows in group.iter_slices(2000):
            real = suspicious([part for text in rows["text"] for part in passages(tokenize(text))])
            sources += [part for part in real if len(part) <= _LONGEST_VARIED] * (_LABELLED_WEIGHT if labelled else 1)
            yield from real
    while True:
        yield from suspicious([varied(sources, chance) for _ in range(2000)])


def doubtful(logits: NDArray[np.float32]) -> NDArray[np.bool_]:
    return np.asarray((logits >= _LEAST).any(-1))


def _verdict(narrow: Encoder, student: Encoder, pieces: tuple[int, ...]) -> NDArray[np.float32]:
    first: NDArray[np.float32] = narrow.run(given := np.array([pieces]))[0][0]
    return refereed(first, student.run(given)[0][0]) if doubtful(first) else first


def _judge() -> None:
    narrow, student, waiting, seen = Encoder.load(NARROW), Encoder.load(STUDENT), _passages(), set[tuple[int, ...]]()
    KEPT.mkdir(parents=True, exist_ok=True)
    for start in range(0, ROWS, _AT_ONCE):
        new = sorted({tuple(narrow.pieces(part)[:MOST_PIECES]) for part in islice(waiting, _AT_ONCE)} - seen)
        seen.update(new)
        if not (path := KEPT / f"{start}.parquet").exists():
            with ThreadPoolExecutor(cores()) as pool:
                logits = np.array(list(pool.map(partial(_verdict, narrow, student), new)))
            pl.DataFrame({"pieces": list(map(list, new)), "logits": logits}).write_parquet(path)


def judged() -> tuple[Tensor, NDArray[np.float32]]:
    """Distinct passages' pieces, as `pieces_of` gives them, and their logits. Those are slow to get, and kept."""
    if not (KEPT / f"{ROWS - _AT_ONCE}.parquet").exists():
        _judge()
    rows = pl.read_parquet(KEPT / "*.parquet")
    pieces = rows["pieces"].list.gather([*range(MOST_PIECES)], null_on_oob=True).explode().fill_null(PADDING)
    return torch.tensor(pieces.to_numpy().reshape(-1, MOST_PIECES), dtype=torch.int32), rows["logits"].to_numpy()
