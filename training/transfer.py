"""Write the passages that the teachers judge for their students: `python -m training.transfer`.

A small model learns a large one's judgement only from far more text than there is. So beside the real training
passages stand variants of them, in which a language model has changed some of the words.
"""

import random
from collections.abc import Sequence

import polars as pl
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForMaskedLM, AutoTokenizer

from graphkit.detection.encoder import encoder_words
from graphkit.detection.heads import HARMS
from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.models.fine_tuning import PADDING, by_length, pieces_of, vary, words_of
from graphkit.text.tokens import passages, tokenize
from training.corpora import WORK
from training.examples import examples

LARGE = "FacebookAI/roberta-large"
TRANSFER = WORK / "transfer.parquet"
"""Each passage's `words`, joined by spaces, and its `part`. The first of a real post has its `set` and `id`."""

# Of each row. Those that were labelled one by one, or as harmful, lie near what the detector must tell apart.
VARIANTS_OF_HARD, VARIANTS_OF_REST = 10, 2
_MASK, _MOST_MASKED = "<mask>", 0.4


def large_tokenizer() -> Tokenizer:
    tokenizer: Tokenizer = AutoTokenizer.from_pretrained(LARGE, add_prefix_space=True).backend_tokenizer
    return tokenizer


def chatter_of(rows: pl.DataFrame) -> list[list[str]]:
    return list(map(words_of, rows.filter(pl.col("set") == "goemotions", ~pl.col("read"))["text"].head(5000)))


def gapped(words: list[str], others: Sequence[list[str]], chance: random.Random) -> list[str]:
    """A passage, a part of it, or its opening joined to another's end, with some words masked."""
    cut, kind, share = chance.randint(0, len(words)), chance.random(), chance.uniform(0, _MOST_MASKED)
    if kind < 0.15:
        other = chance.choice(others)
        words = words[:cut] + other[chance.randint(0, len(other)) :]
    elif kind < 0.25:
        words = max(words[:cut], words[cut:], key=len)
    return [_MASK if chance.random() < share and word.isalpha() else word for word in words]


def filled(masked: Sequence[list[str]]) -> list[list[str]]:
    """Each mask is drawn from the whole words that the language model expects there."""
    device, tokenizer = device_of(Run()), large_tokenizer()
    model = AutoModelForMaskedLM.from_pretrained(LARGE, dtype=torch.bfloat16).to(device).eval()
    spelled = tokenizer.decode_batch([[piece] for piece in range(model.config.vocab_size)])
    barred = torch.tensor([not (word[:1] == " " and word[1:].isalpha() and word.isascii()) for word in spelled])
    pieces, barred = pieces_of(masked, tokenizer).to(device), barred.to(device)
    with torch.no_grad():
        for rows, batch, real in by_length(pieces, 1024, 0):
            gaps = batch == tokenizer.token_to_id(_MASK)
            logits = model.lm_head(model.base_model(batch, real).last_hidden_state[gaps])
            batch[gaps] = logits.float().masked_fill(barred, -torch.inf).softmax(1).multinomial(1)[:, 0]
            pieces[rows, : batch.shape[1]] = batch.where(real, PADDING).int()
    texts = tokenizer.decode_batch([row[row != PADDING].tolist() for row in pieces.cpu().numpy()])
    return [text.lower().split() for text in texts]


def main() -> None:
    rows, chance = examples(), random.Random(0)
    torch.manual_seed(0)
    cut = [[" ".join(encoder_words(part).values()) for part in passages(tokenize(text))] for text in rows["text"]]
    hard = pl.col("read") | pl.col("rumour_read") | (pl.max_horizontal(HARMS).fill_null(0) > 0)
    real = rows.select("set", "id", "part", hard=hard, words=pl.Series(cut)).explode("words")
    real = real.with_columns(pl.when(pl.struct("set", "id").is_first_distinct()).then(pl.col("set", "id")))
    sources = [
        words
        for text, is_hard in real.filter(part="train").select("words", "hard").iter_rows()
        for words in [text.split()] * (VARIANTS_OF_HARD if is_hard else VARIANTS_OF_REST)
    ]
    chatter = chatter_of(rows.filter(part="train"))
    made = filled([gapped(words, sources, chance) for words in sources])
    variants = pl.DataFrame({"words": [" ".join(vary(words, chatter, chance)) for words in made], "part": "train"})
    WORK.mkdir(parents=True, exist_ok=True)
    pl.concat([real.drop("hard"), variants.unique(maintain_order=True)], how="diagonal").write_parquet(TRANSFER)


if __name__ == "__main__":
    main()
