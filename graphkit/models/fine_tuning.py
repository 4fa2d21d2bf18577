"""Fine-tuning an encoder. The shipped model, its teacher and a user's own all learn through this."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from graphkit.detection.encoder import encoder_words
from graphkit.detection.heads import BINARY, FACETS, columns_of
from graphkit.models.contract import Run
from graphkit.models.descent import descend, device_of
from graphkit.models.transformer import Transformer
from graphkit.text.tokens import MENTION, PASSAGE, tokenize

UNKNOWN = -1.0
FACET_WEIGHT = 0.15  # In the loss, beside 1 for a binary head.
_HEAD_RATE = 10  # Times the body's: the heads are small, and may be new.


class Lessons(NamedTuple):
    """Passages, and what the encoder should say of them."""

    words: Sequence[list[str]]
    targets: NDArray[np.float32]
    """A probability for each of the model's outputs, or UNKNOWN."""


def words_of(text: str) -> list[str]:
    """A text's opening, as the encoder is given it."""
    return list(encoder_words(tokenize(text)[:PASSAGE]).values())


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


def _loss(logits: Tensor, targets: Tensor, heads: int, facet_weights: Mapping[str, Sequence[float]]) -> Tensor:
    known, targets = (targets != UNKNOWN).float(), targets.clamp(min=0)
    loss = functional.binary_cross_entropy_with_logits(
        logits[:, :heads], targets[:, :heads], weight=known[:, :heads], reduction="sum"
    )
    for facet, weights in facet_weights.items():
        columns = columns_of(facet)
        loss -= (logits[:, columns].log_softmax(1) * targets[:, columns] * targets.new_tensor(weights)).sum()
    return loss


def as_targets(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Another encoder's outputs, to be learned. A facet matters as far as the post is extremist."""
    targets = np.asarray(special.expit(logits), np.float32)
    for columns in map(columns_of, FACETS):
        targets[:, columns] = special.softmax(logits[:, columns], 1) * targets[:, [BINARY.index("extremism")]]
    return targets


def fine_tune(
    model: Transformer,
    tokenizer: Tokenizer,
    lessons: Callable[[int], Lessons],
    run: Run,
    *,
    epochs: int,
    rate: float,
    facet_weights: Mapping[str, Sequence[float]],
    batch: int = 32,
    most_pieces: int = 128,
    validation: Lessons | None = None,
    checkpoint: Path | None = None,
) -> None:
    """Learn each epoch's `lessons`, which are as many every time. `validation` picks the epoch that is kept."""
    device, pad, heads = device_of(run), model.body.config.pad_token_id, model.binary.out_features
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_pieces)

    def losses(taught: Lessons, chance: random.Random) -> Iterator[Tensor]:
        pieces = [found.ids for found in tokenizer.encode_batch(list(taught.words), is_pretokenized=True)]
        # Rows of like length go together, so that little is padding.
        order = sorted(range(len(pieces)), key=lambda row: len(pieces[row]) + 3 * chance.random())
        groups = [order[start : start + batch] for start in range(0, len(order), batch)]
        chance.shuffle(groups)
        for rows in groups:
            padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(pieces[row]) for row in rows], True, pad).to(device)
            targets = torch.from_numpy(taught.targets[rows]).to(device)
            yield _loss(model(padded, padded != pad)[0].float(), targets, heads, facet_weights) / batch

    body = [weights for weights in model.body.parameters() if weights.requires_grad]
    rest = [weights for name, weights in model.to(device).named_parameters() if not name.startswith("body")]
    descend(
        model,
        torch.optim.AdamW([{"params": body}, {"params": rest, "lr": _HEAD_RATE * rate}], lr=rate, fused=True),
        lambda epoch: losses(lessons(epoch), random.Random(f"{run.seed} {epoch}")),
        run,
        step="Fine-tuning the encoder",
        epochs=epochs,
        batches=-(-len(lessons(0).words) // batch),
        judge=(lambda: float(sum(losses(validation, random.Random(0))))) if validation else None,
        anneal=True,
        checkpoint=checkpoint,
    )
