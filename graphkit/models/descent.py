"""The one training loop of the torch models."""

import copy
import math
from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from torch import Tensor, nn

from graphkit.errors import InputError, ModelError
from graphkit.models.contract import Run


def device_of(run: Run) -> torch.device:
    on_gpu = run.device != "cpu" and torch.cuda.is_available()
    if run.device == "cuda" and not on_gpu:
        raise InputError("torch finds no GPU here. Give --device cpu, or install a torch built for CUDA.")
    return torch.device("cuda" if on_gpu else "cpu")


def batch_on(device: torch.device, usual: int, rows: int) -> int:
    """A card is given up to 512 rows a step, as long as an epoch keeps 200 steps."""
    return max(usual, min(512, rows // 200)) if device.type == "cuda" else usual


def descend(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    losses: Callable[[int], Iterable[Tensor]],
    run: Run,
    *,
    step: str,
    epochs: int,
    batches: int,
    judge: Callable[[], float] | None = None,
    patience: int = 2,
    anneal: bool = False,
    checkpoint: Path | None = None,
) -> None:
    """Follow the loss of each of an epoch's `batches`, which `losses(epoch)` works out one at a time.

    `judge` gives the loss on validation rows. Training ends once `patience` epochs have not lowered it, with the
    best epoch's weights. `anneal` raises the rate over the first twentieth, then lowers it to nothing.
    A stopped run with a `checkpoint` goes on from its last epoch. The model is left on the CPU, ready to predict.
    """
    device, steps = device_of(run), epochs * batches
    warm = steps // 20 + 1
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: max(0, min((done + 1) / warm, (steps - done) / max(steps - warm, 1))) if anneal else 1
    )
    parts, first = (model.to(device), optimizer, schedule), 0
    if checkpoint and checkpoint.exists():
        first, *states = torch.load(checkpoint, device, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    mixed = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    best, best_epoch, best_weights = math.inf, first, None
    for epoch in range(first, epochs):
        model.train()
        waiting = iter(losses(epoch))
        while True:
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
                loss = next(waiting, None)
            if loss is None:
                break
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            run.progress(step, min(schedule.last_epoch, steps), steps)
        if checkpoint:
            torch.save([epoch + 1, *(part.state_dict() for part in parts)], checkpoint)
        if judge:
            model.eval()
            with torch.no_grad():
                found = judge()
            if found < best:
                best, best_epoch, best_weights = found, epoch, copy.deepcopy(model.state_dict())
            elif epoch - best_epoch >= patience:
                break
    if best_weights:
        model.load_state_dict(best_weights)
    model.cpu().eval()
    if not all(weights.isfinite().all() for weights in model.parameters()):
        raise ModelError(f"{step} diverged. Lower its rate, for instance with --set rate=0.0001.")
    run.progress(step, steps, steps)
