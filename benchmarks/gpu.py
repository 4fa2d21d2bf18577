"""Whether a GPU agrees with the CPU, and how much faster it is: `python -m benchmarks.gpu [MODEL...]`.

Each model is trained and then scores other rows, once on each device. Only validation rows are scored.
"""

import argparse
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from benchmarks.accounts import generated
from benchmarks.tweet_gnn import labelled
from graphkit.embedding.fitting import fit_labels
from graphkit.errors import GraphkitError
from graphkit.models.catalogue import model_class
from graphkit.models.contract import Examples, Run
from graphkit.models.descent import device_of
from graphkit.models.post_vectors import post_vectors
from graphkit.threads.canardeep import TextBranch
from graphkit.threads.gnn import Gnn
from graphkit.threads.lessons import Member
from training.threads import pheme

TEXT_MODELS = ("default", "lstm-cnn", "cnn", "lstm", "gru", "fasttext", "han", "canardeep", "tweet-gnn")
_FEW = 200  # Rows for a first run, which pays for imports and for starting the card.
_ACCOUNTS, _TIES = 10, 50  # For each row.


class Found(NamedTuple):
    scores: NDArray[Any]
    truth: NDArray[Any] | None = None


Job = Callable[[Run], Found]
"""The work that is timed. Its data is read before."""

_threads = cache(pheme)


def _some(total: int, rows: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).permutation(total)[:rows]


def _posts(part: str, rows: int) -> Examples:
    posts = labelled("threat", part)
    return posts.take(_some(len(posts), rows))


def text(name: str, rows: int) -> Job:
    train, test = _posts("train", rows), _posts("validation", rows // 2)
    stop, test = test.take(range(0, len(test), 2)), test.take(range(1, len(test), 2))
    return lambda run: Found(model_class(name).fit(name, train, stop, run).predict(test.texts)[:, 1], test.labels)


def sentences(rows: int) -> Job:
    texts = _posts("train", rows).texts
    return lambda run: Found(post_vectors(texts, run).astype(np.float32).ravel())


def threads(member: Member, rows: int) -> Job:
    """The threads are split at random, so the figure is no measure of the model."""
    halves = np.array_split(_some(len(_threads().labels), rows), 2)
    train, test = (_threads().take(np.sort(half)) for half in halves)
    return lambda run: Found(
        1 / (1 + np.exp(-member.logits(member.fit(train, run), test.threads, run))), np.asarray(test.labels)
    )


def accounts(rows: int) -> Job:
    """Half of the accounts tell which of two topics they write on."""
    graph = generated(_ACCOUNTS * rows, _TIES * rows, topics=2)
    truth = np.arange(len(graph)) % 2
    hidden = np.arange(len(graph)) >= len(graph) // 2
    return lambda run: Found(fit_labels(graph, np.where(hidden, -1, truth), run, epochs=2)[1][hidden, 1], truth[hidden])


JOBS: dict[str, Callable[[int], Job]] = {name: partial(text, name) for name in TEXT_MODELS} | {
    "sentence-vectors": sentences,
    "thread-gnn": partial(threads, Gnn()),
    "canardeep-threads": partial(threads, TextBranch()),
    "account-gnn": accounts,
}


def timed(job: Job, device: str, seed: int = 0) -> tuple[Found, float]:
    """A job ends with its scores on the CPU, so the card has finished."""
    start = time.perf_counter()
    return job(Run(seed, device, settings={"epochs": 2})), time.perf_counter() - start


def cells(prepare: Callable[[int], Job], rows: int, device: str) -> list[str]:
    timed(prepare(_FEW), device)
    job = prepare(rows)
    (cpu, slow), (other, fast), (reseeded, _) = timed(job, "cpu"), timed(job, device), timed(job, "cpu", seed=1)
    merits = (
        "" if one.truth is None else f"{average_precision_score(one.truth, one.scores):.3f}" for one in (cpu, other)
    )
    gaps = (f"{np.abs(cpu.scores - one.scores).mean():.1e}" for one in (other, reseeded))
    return [f"{slow:.1f}", f"{fast:.1f}", f"{slow / fast:.1f}", *merits, *gaps]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"Of {', '.join(JOBS)}. By default, all.")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="What the CPU is compared with.")
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    if unknown := set(options.models) - set(JOBS):
        parser.error(f"There is no model {unknown.pop()!r}. Choose from: {', '.join(JOBS)}.")
    try:
        device = device_of(Run(device=options.device))
    except GraphkitError as error:
        parser.error(str(error))
    card = torch.cuda.get_device_name() if device.type == "cuda" else "the CPU again"
    print(f"{card}, torch {torch.__version__}, {torch.get_num_threads()} threads, {options.rows:,} rows")
    print("| Model | CPU, s | GPU, s | Times faster | CPU, AP | GPU, AP | Mean gap | Mean gap between CPU seeds |")
    print("|---" * 8 + "|")
    for name in options.models or JOBS:
        try:
            row = cells(JOBS[name], options.rows, options.device)
        except GraphkitError as error:
            row = [f"Not run: {str(error).splitlines()[0]}"]
        print("|", " | ".join([name, *row]), "|", flush=True)


if __name__ == "__main__":
    main()
