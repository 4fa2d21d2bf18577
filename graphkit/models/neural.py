"""Fitting, predicting and saving for every model that embeds words and reads them with a small network."""

import math
import random
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import msgspec
import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from graphkit.errors import InputError
from graphkit.models.contract import Examples, Model, Run
from graphkit.models.descent import batch_on, descend, device_of
from graphkit.models.layers import Batch, Classifier, Settings
from graphkit.models.windows import Vocabulary, Window
from graphkit.models.word_vectors import vector_width

RANDOM = "random"

USUAL: Settings = {
    # From the LSTM+CNN paper.
    "vocabulary": 10_000,
    "embedding": 128,
    "dropout": 0.5,
    "batch": 32,
    "vectors": RANDOM,
    # Ours. The rate is the middle of three that did about equally well on validation rows.
    "epochs": 10,
    "rate": 0.002,
    "length": 100,
}

_FEWEST_STEPS = 50  # In an epoch. A small table is repeated, or early stopping would judge a model that has not begun.
_SORTED = 2048  # Windows sorted by length at a time, so that a batch has little padding.
_WORDS_AT_ONCE = 4096  # When scoring. It bounds the memory.
_PLAN, _WEIGHTS = "network.json", "weights.safetensors"


@dataclass(frozen=True)
class Plan:
    """All of a model but its weights."""

    name: str
    settings: dict[str, Any]
    vocabulary: Vocabulary
    classes: int
    harmless: list[int]
    """The classes that count against a window when the highest is chosen."""


class Scored(NamedTuple):
    window: Window
    height: float
    logits: NDArray[np.float64]
    vector: NDArray[np.float64]


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Make torch repeat itself inside the block, and hand the caller's random state back after it."""
    on_gpu = device.type == "cuda"
    with (
        torch.random.fork_rng([torch.cuda.current_device()] if on_gpu else []),
        torch.backends.cudnn.flags(enabled=True, deterministic=True),
    ):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            torch.cuda.manual_seed(seed)
        yield


def _runs(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _batches(lengths: Sequence[int], size: int, chance: random.Random) -> list[list[int]]:
    """Every row once, among rows of much its own length."""
    pools = _runs(chance.sample(range(len(lengths)), len(lengths)), size * math.ceil(_SORTED / size))
    batches = [batch for pool in pools for batch in _runs(sorted(pool, key=lengths.__getitem__), size)]
    return chance.sample(batches, len(batches))


class Neural(Model):
    """A post gets the scores of its highest window, in training and after. A subclass gives `build` and `defaults`."""

    lemmas: ClassVar[bool] = False

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.network = self.build(plan)

    @staticmethod
    @abstractmethod
    def build(plan: Plan) -> Classifier:
        """The network, untrained."""

    @classmethod
    def settings(cls, name: str, run: Run) -> dict[str, Any]:
        settings = super().settings(name, run)
        for key, value in settings.items():
            if key == "dropout" and not 0 <= value < 1:
                raise InputError(f"The setting dropout of {name} is {value}. Give 0 or more, and less than 1.")
            if key not in ("dropout", "vectors") and not isinstance(value, bool) and not 0 < value < math.inf:
                raise InputError(f"The setting {key} of {name} is {value}. Give a number above 0.")
        if settings.setdefault("vectors", RANDOM) != RANDOM:
            if "embedding" in run.settings:
                raise InputError(f"The vectors set the embedding of {name}. Give vectors={RANDOM} to choose its width.")
            settings["embedding"] = vector_width(settings["vectors"])
        return settings

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        device_of(run)
        # The first optimiser imports much of torch, and those seconds are no model's training time.
        torch.optim.Adam([torch.zeros(1)])
        super().check(name, examples, run)

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        settings, device = cls.settings(name, run), device_of(run)
        # A path on the trainer's disk has no place in a model that others may be sent.
        source = settings.pop("vectors")
        vocabulary = Vocabulary.fit(
            train.texts,
            size=settings["vocabulary"],
            # Words seen once teach the network what an unknown word is worth, unless they bring a vector.
            least=2 if source == RANDOM else 1,
            length=settings["length"],
            lemmas=cls.lemmas,
        )
        if not vocabulary.words:
            raise InputError(f"No word occurs twice in the texts, so {name} has nothing to learn. Check the column.")
        classes = len(train.classes)
        harmless = list(map(train.classes.index, train.harmless))
        with seeded(run.seed, device):
            model = cls(Plan(name, settings, vocabulary, classes, harmless))
            if source != RANDOM:
                model.network.start_from(source, vocabulary)
            # From the classes' shares, so that the first steps are not spent on learning them.
            model.network.output.bias.data[:] = torch.tensor(np.bincount(train.labels, minlength=classes) + 1).log()
            model._learn(train, validation, run)
        # In 32 bits, the size of a batch moves a score in its sixth place.
        model.network.double()
        return model

    def _learn(self, train: Examples, validation: Examples, run: Run) -> None:
        settings, device, chance = self.plan.settings, device_of(run), random.Random(run.seed)
        network = self.network.to(device)
        posts, checks = (
            [list(self.plan.vocabulary.windows(text)) for text in rows.texts] for rows in (train, validation)
        )
        labels, lengths = torch.tensor(train.labels, device=device), [len(post[0].ids) for post in posts]
        size = settings["batch"] if "batch" in run.settings else batch_on(device, settings["batch"], len(posts))
        steps = math.ceil(len(posts) / size)
        passes = math.ceil(_FEWEST_STEPS / steps)

        # Half precision gains nothing on networks this small, and their gradients underflow in it.
        @torch.autocast(device.type, enabled=False)  # type: ignore[untyped-decorator]
        def loss(rows: list[int]) -> Tensor:
            windows = {row: posts[row][0] for row in rows}
            if long := [row for row in rows if len(posts[row]) > 1]:
                network.eval()
                windows.update(
                    zip(long, (best.window for best in self._highest(posts[row] for row in long)), strict=True)
                )
                network.train()
            return nn.functional.cross_entropy(network(Batch.of(list(windows.values()), device))[0], labels[rows])

        def judge() -> float:
            logits = torch.from_numpy(np.stack([best.logits for best in self._highest(checks)]))
            return float(nn.functional.cross_entropy(logits, torch.tensor(validation.labels)))

        descend(
            network,
            torch.optim.Adam(network.parameters(), settings["rate"], fused=True),
            lambda _: (loss(rows) for _ in range(passes) for rows in _batches(lengths, size, chance)),
            run,
            step=f"Training {self.plan.name}",
            epochs=settings["epochs"],
            batches=passes * steps,
            judge=judge if checks else None,
        )

    def _score(self, windows: list[Window]) -> Iterator[Scored]:
        with torch.no_grad():
            logits, vectors = self.network(Batch.of(windows, self.network.output.weight.device))
        logs, harmless = logits.log_softmax(1), self.plan.harmless
        heights = -logs[:, harmless].logsumexp(1) if harmless else logs.amax(1)
        return map(Scored, windows, heights.tolist(), logits.cpu().numpy(), vectors.cpu().numpy())

    def _highest(self, posts: Iterable[Iterable[Window]]) -> list[Scored]:
        """Each post's least harmless window or, where no class is harmless, its surest. Of equals, the first."""
        best: dict[int, Scored] = {}
        waiting = ((post, window) for post, windows in enumerate(posts) for window in windows)
        while pool := sorted(islice(waiting, _SORTED), key=lambda item: -len(item[1].ids)):
            while pool:
                size = math.ceil(_WORDS_AT_ONCE / len(pool[0][1].ids))
                batch, pool = pool[:size], pool[size:]
                for (post, _), scored in zip(batch, self._score([window for _, window in batch]), strict=True):
                    if post not in best or scored.height > best[post].height + 1e-12:
                        best[post] = scored
        return [best[post] for post in range(len(best))]

    def highest(self, texts: Sequence[str]) -> list[Scored]:
        return self._highest(map(self.plan.vocabulary.windows, texts))

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        logits = np.array([best.logits for best in self.highest(texts)]).reshape(-1, self.plan.classes)
        return np.asarray(torch.from_numpy(logits).softmax(1).numpy())

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # With no texts, an empty one gives the width.
        return np.array([best.vector for best in self.highest(texts if len(texts) else [""])], np.float32)[: len(texts)]

    def save(self, folder: Path) -> None:
        (folder / _PLAN).write_bytes(msgspec.json.encode(self.plan))
        weights = {name: part.float() for name, part in self.network.state_dict().items()}
        (folder / _WEIGHTS).write_bytes(safetensors.torch.save(weights))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with torch.random.fork_rng([]):
            model = cls(msgspec.json.decode((folder / _PLAN).read_bytes(), type=Plan))
        model.network.load_state_dict(safetensors.torch.load((folder / _WEIGHTS).read_bytes()))
        model.network.double().eval()
        return model
