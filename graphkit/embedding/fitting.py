"""Training the account GNN, on the ties alone or on labels."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from graphkit.embedding.accounts import Accounts
from graphkit.embedding.labels import FEWEST
from graphkit.embedding.model import AccountModel, inputs_of, with_degrees
from graphkit.embedding.network import WIDTH, LinkHead
from graphkit.embedding.sampling import Neighbours
from graphkit.models.contract import Run
from graphkit.models.descent import descend, device_of
from graphkit.models.neural import seeded

_ROUNDS = 5  # An epoch hides a fifth of the ties at a time, and predicts them from the rest.
_RIVALS = 128  # Of each of two sorts, shared by a batch.
_LARGEST_BATCH = {"cpu": 1024, "cuda": 16_384}
_RATE = 0.01
# On PHEME's validation replies, twice the fanouts or 1,500 steps gained nothing, and 250 steps lost a little.
_LINK_FANOUTS, _LINK_STEPS = (5, 3), 600
# The first values tried on tolokers' validation accounts.
_LABEL_FANOUTS, _LABEL_STEPS, _LABEL_BATCHES, _LABEL_DROPOUT = (10, 10), 400, 12, 0.1
_MOST_EPOCHS = 30


def _batches(rows: int, fewest: int, device: torch.device) -> int:
    """Few rows are cut into `fewest` batches, so only a large graph is trained differently on a GPU."""
    return max(min(rows, fewest), math.ceil(rows / _LARGEST_BATCH[device.type]))


def _epochs(steps: int, batches: int) -> int:
    return min(math.ceil(steps / batches), _MOST_EPOCHS)


def _train(
    model: AccountModel, head: nn.Module, losses: Callable[[int], Iterator[Tensor]], run: Run, epochs: int, batches: int
) -> None:
    both = nn.ModuleList([model.network, head])
    optimizer = torch.optim.AdamW(both.parameters(), _RATE)
    descend(
        both, optimizer, losses, run, step="Training the account model", epochs=epochs, batches=batches, anneal=True
    )


def fit_links(accounts: Accounts, run: Run, *, epochs: int | None = None) -> tuple[AccountModel, LinkHead]:
    """Learn to tell the account that a post addresses from others. An epoch predicts every tie once."""
    with seeded(run.seed, device := device_of(run)):
        model, head = AccountModel.untrained(accounts, labelled=False), LinkHead()
        whole = Neighbours.of(accounts, device)
        inputs, count = inputs_of(accounts, model.scaling, whole), len(whole.ties)
        if not count:
            return model, head
        rounds = min(_ROUNDS, count)
        batches = _batches(count // rounds, 2, device)
        # Rivals are drawn from all accounts and from the ties' targets. Taking off the log of each one's chance makes
        # the softmax over them stand for that over everyone.
        chances = (whole.ties[:, 1].bincount(minlength=len(accounts)) / count + 1 / len(accounts)).log()

        def loss(graph: Neighbours, rows: Tensor) -> Tensor:
            sources, targets, _ = whole.ties[rows].T
            anyone = torch.randint(len(accounts), (_RIVALS,), device=device)
            rivals = torch.cat([anyone, whole.ties[torch.randint(count, (_RIVALS,), device=device), 1]])
            states = model.network(inputs, graph, torch.cat([sources, targets, rivals]), _LINK_FANOUTS)
            source, target, rival = states.split([len(rows), len(rows), len(rivals)])
            right = head(source[:, None], target[:, None])[:, 0] - chances[targets, None]
            no_rival = (rivals == targets[:, None]) | (rivals == sources[:, None])
            wrong = (head(source, rival) - chances[rivals]).masked_fill(no_rival, -math.inf)
            return cross_entropy(torch.cat([right, wrong], 1), torch.zeros_like(rows))

        def losses(epoch: int) -> Iterator[Tensor]:
            for hidden in torch.randperm(count, device=device).tensor_split(rounds):
                with_degrees(inputs, graph := whole.without(hidden))
                yield from (loss(graph, rows) for rows in hidden.tensor_split(batches))

        _train(model, head, losses, run, epochs or _epochs(_LINK_STEPS, rounds * batches), rounds * batches)
    return model, head


def fit_labels(
    accounts: Accounts, labels: NDArray[np.int64], run: Run, *, epochs: int | None = None
) -> tuple[AccountModel, NDArray[np.float32]]:
    """Learn the classes of the accounts whose label is not -1. Returns the model, and each account's probabilities."""
    with seeded(run.seed, device := device_of(run)):
        model = AccountModel.untrained(accounts, labelled=True, dropout=_LABEL_DROPOUT)
        head = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, int(labels.max()) + 1))
        graph = Neighbours.of(accounts, device)
        inputs, truth = inputs_of(accounts, model.scaling, graph), torch.as_tensor(labels, device=device)
        known = (truth >= 0).nonzero()[:, 0]
        batches = _batches(len(known), _LABEL_BATCHES, device)

        def losses(epoch: int) -> Iterator[Tensor]:
            for rows in known[torch.randperm(len(known), device=device)].tensor_split(batches):
                yield cross_entropy(head(model.network(inputs, graph, rows, _LABEL_FANOUTS)), truth[rows])

        _train(model, head, losses, run, epochs or _epochs(_LABEL_STEPS, batches), batches)
    with torch.no_grad():
        return model, head(model.states(accounts, run)).softmax(1).numpy()


def held_back_auc(accounts: Accounts, labels: NDArray[np.int64], run: Run, *, epochs: int | None = None) -> float:
    """ROC-AUC on a fifth of each class, of a model that learned from the rest. The mean over the classes."""
    known = np.flatnonzero(labels >= 0)
    held = known[next(StratifiedKFold(FEWEST, shuffle=True, random_state=run.seed).split(known, labels[known]))[1]]
    shown = labels.copy()
    shown[held] = -1
    scores = fit_labels(accounts, shown, run, epochs=epochs)[1][held]
    return float(roc_auc_score(np.eye(scores.shape[1])[labels[held]], scores))
