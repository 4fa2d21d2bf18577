"""Fitting and restoring the members that are torch networks."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from graphkit.models.contract import Run
from graphkit.models.descent import batch_on, descend, device_of
from graphkit.models.neural import seeded
from graphkit.threads.lessons import Labelled, Weights, part_of, under
from graphkit.threads.trees import Rows

_FEWEST_STEPS = 100  # A few dozen threads are gone through more often.
_DECAY = 0.05


def fitted(
    build: Callable[[], nn.Module],
    logits: Callable[[nn.Module, Rows], Tensor],
    train: Labelled,
    run: Run,
    *,
    step: str,
    epochs: int,
    batch: int,
    rate: float,
) -> Weights:
    """The weights after a fixed number of epochs. `logits` scores the threads of one batch."""
    device, chance = device_of(run), np.random.default_rng(run.seed)
    labels, shares = (
        torch.tensor(column, dtype=torch.float32, device=device) for column in (train.labels, train.shares)
    )
    batches = math.ceil(len(labels) / batch_on(device, batch, len(labels)))
    with seeded(run.seed, device):
        network = build().to(device)
        descend(
            network,
            torch.optim.AdamW(network.parameters(), rate, weight_decay=_DECAY, fused=True),
            lambda _: (
                nn.functional.binary_cross_entropy_with_logits(logits(network, rows), labels[rows], shares[rows])
                for rows in np.array_split(chance.permutation(len(labels)), batches)
            ),
            run,
            step=step,
            epochs=max(epochs, math.ceil(_FEWEST_STEPS / batches)),
            batches=batches,
            anneal=True,
        )
    return under("network", {name: part.numpy() for name, part in network.state_dict().items()})


def restored(build: Callable[[], nn.Module], weights: Weights, run: Run) -> nn.Module:
    """The network that `fitted` trained, on the run's device and ready to predict."""
    with torch.random.fork_rng([]):
        network = build()
    network.load_state_dict({name: torch.tensor(part) for name, part in part_of(weights, "network").items()})
    return network.to(device_of(run)).eval().requires_grad_(False)
