"""The account GNN as a whole: its inputs, its vectors and its saved form."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphkit.embedding.accounts import KINDS, Accounts, unit
from graphkit.embedding.network import Network
from graphkit.embedding.sampling import Neighbours
from graphkit.embedding.scaling import Scaling
from graphkit.models.contract import Run
from graphkit.models.descent import device_of

_DEGREES = 2 * len(KINDS)
_FEW_TIES = 100  # A judgement, not a measurement: 30 ties then weigh a quarter, and 1,000 nearly in full.
_WORD_SCALE = 4.0  # Better than 1.5 on PHEME's validation replies.


def inputs_of(accounts: Accounts, scaling: Scaling, graph: Neighbours) -> Tensor:
    """Shape (accounts, features), on the graph's device."""
    parts = (
        np.zeros((len(accounts), _DEGREES), np.float32),
        scaling.ranks(accounts),
        scaling.words(accounts) * _WORD_SCALE,
    )
    return with_degrees(torch.as_tensor(np.hstack(parts), device=graph.ties.device), graph)


def with_degrees(inputs: Tensor, graph: Neighbours) -> Tensor:
    """The inputs, changed in place to count this graph's ties. A mean over neighbours cannot tell how many they are."""
    inputs[:, :_DEGREES] = graph.degrees().log1p() / 2
    return inputs


@dataclass(frozen=True)
class AccountModel:
    """It holds no account's id, no class and nothing that predicts one."""

    scaling: Scaling
    network: Network
    accounts: int
    ties: int
    """How many of each it was trained on."""
    labelled: bool

    @classmethod
    def untrained(cls, accounts: Accounts, *, labelled: bool, dropout: float = 0.0) -> Self:
        scaling = Scaling.fit(accounts)
        return cls(scaling, _network(scaling, dropout), len(accounts), len(accounts.ties), labelled)

    def states(self, accounts: Accounts, run: Run) -> Tensor:
        """The network's output for each account, on the CPU."""
        graph = Neighbours.of(accounts, device := device_of(run))
        found = self.network.to(device).eval().states(inputs_of(accounts, self.scaling, graph), graph)
        self.network.cpu()
        return found.cpu()

    def vectors(self, accounts: Accounts, run: Run) -> NDArray[np.float32]:
        """A row of length 1 for each account: the network's output, and beside it its own words.

        The two count alike, unless the network had so few ties to learn from that it has mostly memorised them.
        """
        trust = 1 if self.labelled else self.ties / (self.ties + _FEW_TIES)
        states = unit(self.states(accounts, run).numpy()) * np.float32(trust**0.5)
        return unit(np.hstack([states, unit(self.scaling.words(accounts))]))

    def to_bytes(self) -> bytes:
        facts = {"accounts": self.accounts, "ties": self.ties, "labelled": self.labelled, **vars(self.scaling)}
        tensors = self.network.state_dict() | {name: torch.as_tensor(value) for name, value in facts.items()}
        return safetensors.torch.save(tensors)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors = safetensors.torch.load(data)
        scaling = Scaling(tensors.pop("axes").numpy(), tensors.pop("quantiles").numpy())
        facts = {name: tensors.pop(name).item() for name in ("accounts", "ties", "labelled")}
        model = cls(scaling, _network(scaling), **facts)
        model.network.load_state_dict(tensors)
        return model


def _network(scaling: Scaling, dropout: float = 0.0) -> Network:
    return Network(_DEGREES + len(scaling.quantiles) + scaling.axes.shape[1], dropout)
