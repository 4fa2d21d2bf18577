"""Fine-tuning an encoder. The shipped model, its teacher and a user's own all learn through this."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from graphkit.detection.encoder import encoder_words, pieces_of_word
from graphkit.detection.heads import BINARY, FACETS, columns_of
from graphkit.models.contract import Run
from graphkit.models.descent import descend, device_of
from graphkit.models.transformer import Transformer
from graphkit.text.tokens import MENTION, PASSAGE, tokenize

UNKNOWN, PADDING = -1.0, -1
FACET_WEIGHT = 0.15  # In the loss, beside 1 for a binary head.
EQUAL_FACETS = {facet: [FACET_WEIGHT] * len(values) for facet, values in FACETS.items()}
_HEAD_RATE = 10  # Times the body's: the heads are small, and may be new.
MOST_PIECES = 128  # Nearly every full passage has fewer.


class Lessons(NamedTuple):
    """Passages, and what the encoder should say of them."""

    pieces: Tensor
    """As `pieces_of` gives them."""
    targets: NDArray[np.float32]
    """A probability for each of the model's outputs, or UNKNOWN."""


def words_of(text: str) -> list[str]:
    """A text's opening, as the encoder is given it."""
    return list(encoder_words(tokenize(text)[:PASSAGE]).values())


def pieces_of(passages: Iterable[Iterable[str]], tokenizer: Tokenizer, most: int = MOST_PIECES) -> Tensor:
    """The word pieces of passages, given as their words, in shape (passages, longest) and filled up with PADDING."""
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.no_padding()
    opening, closing = tokenizer.encode("").ids
    cut = cache(partial(pieces_of_word, tokenizer))
    rows = [(*(opening, *chain.from_iterable(map(cut, words)))[: most - 1], closing) for words in passages]
    lengths = np.fromiter(map(len, rows), int)
    pieces = np.full((len(rows), lengths.max()), PADDING, np.int32)
    pieces[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int32)
    return torch.from_numpy(pieces)


def by_length(pieces: Tensor, size: int, *seed: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Shuffled batches of like length, so that little is padding: their rows, pieces, and which of those are real."""
    chance, lengths = np.random.default_rng(seed), (pieces != PADDING).sum(1).cpu().numpy()
    order = np.argsort(lengths + 3 * chance.random(len(lengths)))
    # Copied once, because each copy to a GPU waits for it.
    places, lengths = torch.from_numpy(order).to(pieces.device), lengths[order]
    for start in chance.permutation(range(0, len(order), size)):
        rows = places[start : start + size]
        batch = pieces[rows, : lengths[start : start + size].max()].long()
        yield rows, batch.clamp(min=0), batch != PADDING


def vary(words: list[str], chatter: Sequence[list[str]], chance: random.Random) -> list[str]:
    """Change what must not change a label: marks, a typo, a leading mention, harmless talk around it."""
    if chance.random() < 0.15:
        words = [word for word in words if word not in (".", ",", "!", ":")]
    if words and chance.random() < 0.15:
        place = chance.randrange(len(words))
        if len(word := words[place]) > 3:
            cut = chance.randrange(1, len(word))
            words = [*words[:place], word[:cut] + word[cut + 1 :], *words[place + 1 :]]
    if chatter and len(words) < 40 and chance.random() < 0.08:
        for _ in range(chance.randint(1, 3)):
            extra = chance.choice(chatter)
            words = [*extra, ".", *words] if chance.random() < 0.6 else [*words, ".", *extra]
    if words[:1] != [MENTION] and chance.random() < 0.1:
        words = [MENTION, *words]
    return words


def _loss(logits: Tensor, targets: Tensor, heads: int, facet_weights: Mapping[str, Tensor]) -> Tensor:
    known, targets = (targets != UNKNOWN).float(), targets.clamp(min=0)
    loss = functional.binary_cross_entropy_with_logits(
        logits[:, :heads], targets[:, :heads], weight=known[:, :heads], reduction="sum"
    )
    for facet, weights in facet_weights.items():
        columns = columns_of(facet)
        loss -= (logits[:, columns].log_softmax(1) * targets[:, columns] * weights).sum()
    return loss


def as_targets(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Another encoder's outputs, to be learned. A facet matters as far as the post is extremist."""
    targets = np.asarray(special.expit(logits), np.float32)
    for columns in map(columns_of, FACETS):
        targets[:, columns] = special.softmax(logits[:, columns], 1) * targets[:, [BINARY.index("extremism")]]
    return targets


def fine_tune(
    model: Transformer,
    lessons: Callable[[int], Lessons],
    run: Run,
    *,
    epochs: int,
    rate: float,
    facet_weights: Mapping[str, Sequence[float]],
    batch: int = 32,
    temperature: float = 1.0,
    validation: Lessons | None = None,
    checkpoint: Path | None = None,
) -> None:
    """Learn each epoch's `lessons`, which are as many every time. `validation` picks the epoch that is kept.

    The model's logits are divided by `temperature`, as a teacher's were to make the targets.
    """
    device, heads = device_of(run), model.binary.out_features
    facets = {facet: torch.tensor(weights, device=device) for facet, weights in facet_weights.items()}

    def losses(taught: Lessons, epoch: int) -> Iterator[Tensor]:
        targets = torch.from_numpy(taught.targets).to(device)
        for rows, pieces, real in by_length(taught.pieces.to(device), batch, run.seed, epoch):
            yield _loss(model(pieces, real)[0].float() / temperature, targets[rows], heads, facets) / batch

    body = [weights for weights in model.body.parameters() if weights.requires_grad]
    rest = [weights for name, weights in model.to(device).named_parameters() if not name.startswith("body")]
    descend(
        model,
        torch.optim.AdamW([{"params": body}, {"params": rest, "lr": _HEAD_RATE * rate}], lr=rate, fused=True),
        lambda epoch: losses(lessons(epoch), epoch),
        run,
        step="Fine-tuning the encoder",
        epochs=epochs,
        batches=-(-len(lessons(0).pieces) // batch),
        judge=(lambda: float(sum(losses(validation, 0)))) if validation else None,
        anneal=True,
        checkpoint=checkpoint,
    )
