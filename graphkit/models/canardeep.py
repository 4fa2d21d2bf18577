"""The text branch of CanarDeep (Jain and others, 2022). `graphkit.threads` adds the branch that reads profiles."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
import polars as pl
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from graphkit.errors import InputError
from graphkit.models.contract import Examples, Model, Run
from graphkit.models.descent import batch_on, descend, device_of
from graphkit.models.detthr import NO_SURROGATES, load_tagger
from graphkit.models.han import Hierarchy
from graphkit.models.meta_features import META_FEATURES
from graphkit.models.neural import seeded
from graphkit.models.post_vectors import SENTENCE_MODEL
from graphkit.models.sentence_model import SentenceModel
from graphkit.models.windows import sentences_of

_AT_ONCE = 1024  # Posts. It bounds the memory of scoring.
_SENTENCES = {"cpu": 32, "cuda": 512}  # In one call of the encoder.
_BATCH = 32
_FEWEST_STEPS = 20  # In an epoch, so that a small table is not judged before it has been learned.
_PLAN, _WEIGHTS = "network.json", "weights.safetensors"


class Read(NamedTuple):
    """A post after early fusion."""

    words: Tensor
    """Shape (words, width): each one's vector in its sentence, its tag, and the post's meta-features."""
    sentences: list[int]
    """How many of the words each has."""


class _WordModel(SentenceModel):
    def words(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        """For each sentence, shape (words, width): the mean state of each word's pieces."""
        found: dict[int, Tensor] = {}
        order = sorted(range(len(sentences)), key=lambda row: len(sentences[row]))
        size = _SENTENCES[self._device.type]
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            some = [sentences[row] for row in rows]
            batch = self._tokenizer(some, is_split_into_words=True, truncation=True, padding=True, return_tensors="pt")
            with torch.no_grad():
                states = self._model(**batch.to(self._device)).last_hidden_state.float().cpu()
            for at, row in enumerate(rows):
                owners = torch.tensor([-1 if word is None else word for word in batch.word_ids(at)])
                pieces = (owners == torch.arange(len(sentences[row]))[:, None]).float()  # (words, pieces)
                found[row] = pieces @ states[at] / pieces.sum(1, keepdim=True).clamp(min=1)
        return [found[row] for row in range(len(sentences))]


_word_model = cache(_WordModel)


def _read(texts: list[str], encoder: str, device: str) -> Iterator[Read]:
    tagger, texts = load_tagger(), [text.translate(NO_SURROGATES) for text in texts]
    tags = tagger.get_pipe("tagger").labels
    meta = torch.tensor(pl.DataFrame({"text": texts}).select(**META_FEATURES).cast(pl.Float32).to_numpy())
    # A post with no words is read as a full stop.
    texts = [text if any(sentences_of(text)) else "." for text in texts]
    posts = [list(sentences_of(text)) for text in texts]
    words = [[word.text for word, _, _ in sentence] for post in posts for sentence in post]
    states = iter(_word_model(encoder, device).words(words))
    for post, document, features in zip(posts, tagger.pipe(texts, disable=["ner"]), meta, strict=True):
        spans = [document.char_span(start, end, alignment_mode="expand") for one in post for _, start, end in one]
        tagged = torch.eye(len(tags))[[tags.index(span[-1].tag_) for span in spans]]
        fused = torch.cat([torch.cat([next(states) for _ in post]), tagged, features.expand(len(spans), -1)], 1)
        yield Read(fused.half(), list(map(len, post)))


def read_posts(texts: Sequence[str], encoder: str, run: Run) -> list[Read]:
    """The encoder is frozen, so a run reads each text once."""
    known: dict[str, Read] = run.shared.setdefault((Read, encoder), {})
    new = [text for text in dict.fromkeys(texts) if text not in known]
    for start in range(0, len(new), _AT_ONCE):
        some = new[start : start + _AT_ONCE]
        known.update(zip(some, _read(some, encoder, device_of(run).type), strict=True))
        run.progress("Reading words", start + len(some), len(new))
    return [known[text] for text in texts]


class TextNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, units: int, outputs: int) -> None:
        super().__init__()
        self.hierarchy = Hierarchy(width, units)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(2 * units, outputs)

    def forward(self, posts: Sequence[Read], extra: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits (posts, outputs) and vectors (posts, 2 * units). Each word is given its post's row of `extra` too."""
        device, words = self.output.weight.device, torch.cat([post.words for post in posts]).float()
        if extra is not None:
            words = torch.cat([words, extra.repeat_interleave(torch.tensor([len(post.words) for post in posts]), 0)], 1)
        lengths = torch.tensor([length for post in posts for length in post.sentences], device=device)
        counts = torch.tensor([len(post.sentences) for post in posts], device=device)
        # Half precision gains nothing on a network this small, and its gradients underflow in it.
        with torch.autocast(device.type, enabled=False):
            vectors = self.hierarchy(words.to(device), lengths, counts).vectors
            return self.output(self.dropout(vectors)), vectors

    def read(self, texts: Sequence[str], encoder: str, run: Run, extra: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """What `forward` gives, on the CPU, for any number of texts. Those that the run has not read are not kept."""
        logits, vectors = (torch.empty(len(texts), width) for width in self.output.weight.shape)
        known = run.shared.get((Read, encoder), {})
        for start in range(0, len(texts), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            kept = {text: known[text] for text in texts[rows] if text in known}
            posts = read_posts(texts[rows], encoder, Run(device=run.device, shared={(Read, encoder): kept}))
            with torch.no_grad():
                logits[rows], vectors[rows] = self(posts, None if extra is None else extra[rows])
        return logits, vectors


class _Plan(msgspec.Struct):
    encoder: str
    width: int
    units: int
    classes: int


class CanarDeep(Model):
    """A table of texts has no profiles and no counts, so this is the text branch alone."""

    def __init__(self, plan: _Plan, device: str = "cpu") -> None:
        self.plan, self.device = plan, device
        self.network = TextNetwork(plan.width, plan.units, plan.classes)

    @classmethod
    def defaults(cls, name: str) -> Mapping[str, Any]:
        """The units and rate of `han`."""
        return {"encoder": SENTENCE_MODEL, "units": 50, "epochs": 10, "rate": 0.002}

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        device_of(run)
        for key, value in cls.settings(name, run).items():
            if key != "encoder" and not 0 < value < math.inf:
                raise InputError(f"The setting {key} of {name} is {value}. Give a number above 0.")
        load_tagger()

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        settings, device, chance = cls.settings(name, run), device_of(run), np.random.default_rng(run.seed)
        encoder, labels = settings["encoder"], torch.tensor(train.labels, device=device)
        posts = read_posts([*train.texts, *validation.texts], encoder, run)
        steps = math.ceil(len(train) / batch_on(device, _BATCH, len(train)))
        passes = math.ceil(_FEWEST_STEPS / steps)
        with seeded(run.seed, device):
            model = cls(_Plan(encoder, posts[0].words.shape[1], settings["units"], len(train.classes)), run.device)
            network = model.network.to(device)

            def judge() -> float:
                logits = network.read(validation.texts, encoder, run)[0]
                return float(nn.functional.cross_entropy(logits, torch.tensor(validation.labels)))

            descend(
                network,
                torch.optim.Adam(network.parameters(), settings["rate"], fused=True),
                lambda _: (
                    nn.functional.cross_entropy(network([posts[row] for row in rows])[0], labels[rows])
                    for _ in range(passes)
                    for rows in np.array_split(chance.permutation(len(train)), steps)
                ),
                run,
                step=f"Training {name}",
                epochs=settings["epochs"],
                batches=passes * steps,
                judge=judge if len(validation) else None,
            )
        return model

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return np.asarray(self.network.read(texts, self.plan.encoder, Run(device=self.device))[0].double().softmax(1))

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(self.network.read(texts, self.plan.encoder, Run(device=self.device))[1])

    def save(self, folder: Path) -> None:
        (folder / _PLAN).write_bytes(msgspec.json.encode(self.plan))
        (folder / _WEIGHTS).write_bytes(safetensors.torch.save(self.network.state_dict()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with torch.random.fork_rng([]):
            model = cls(msgspec.json.decode((folder / _PLAN).read_bytes(), type=_Plan))
        model.network.load_state_dict(safetensors.torch.load((folder / _WEIGHTS).read_bytes()))
        model.network.eval()
        return model
