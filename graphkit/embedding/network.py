"""The account GNN's layers: GraphSAGE (Hamilton et al. 2017), with a mean for each direction of a tie."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from graphkit.embedding.sampling import Neighbours
from graphkit.geometric import torch_geometric

WIDTH = 64
_SHARPNESS = 10.0  # Of 5, 7 and 10, the best at ranking PHEME's validation replies.
_PREDICTING_FANOUT = 64  # Of each direction: all the ties of nearly every account.
_PREDICTING_BATCH = 4096


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, WIDTH)
        self.sides = nn.ModuleList(
            torch_geometric.nn.SAGEConv(inputs, WIDTH, root_weight=False, bias=False) for _ in range(2)
        )
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, others: Tensor, own: Tensor, edges: Sequence[Tensor]) -> Tensor:
        """Shape (own, WIDTH). Each of `edges` runs from a row of `others` to a row of `own`."""
        heard = (side((others, own), part) for side, part in zip(self.sides, edges, strict=True))
        return self.norm(sum(heard, self.own(own))).relu()


class Network(nn.Module):  # type: ignore[misc]
    """It has no weight for any one account, so it takes accounts that it has not seen."""

    def __init__(self, inputs: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.first, self.second = _Layer(inputs), _Layer(WIDTH)
        self.last = nn.Sequential(nn.Dropout(dropout), nn.Linear(WIDTH, WIDTH))
        self.dropout = nn.Dropout(dropout)

    def _first(self, inputs: Tensor, graph: Neighbours, accounts: Tensor, most: int) -> Tensor:
        return self.first(
            inputs, inputs.index_select(0, accounts), graph.sample(accounts, most, at_random=self.training)
        )

    def _second(self, others: Tensor, own: Tensor, edges: Sequence[Tensor]) -> Tensor:
        return self.last(own + self.second(others, own, edges))

    def forward(self, inputs: Tensor, graph: Neighbours, accounts: Tensor, fanouts: tuple[int, int]) -> Tensor:
        """Shape (accounts, WIDTH), from samples of their neighbours and of those neighbours' own."""
        wanted, asked = accounts.unique(return_inverse=True)
        edges = graph.sample(wanted, fanouts[0], at_random=self.training)
        reached, places = torch.cat([wanted, *(part[0] for part in edges)]).unique(return_inverse=True)
        own, *others = places.split([len(wanted), *(part.shape[1] for part in edges)])
        states = self.dropout(self._first(inputs, graph, reached, fanouts[1]))
        edges = [torch.stack([rows, part[1]]) for rows, part in zip(others, edges, strict=True)]
        return self._second(states, states.index_select(0, own), edges).index_select(0, asked)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def states(self, inputs: Tensor, graph: Neighbours) -> Tensor:
        """Shape (all accounts, WIDTH). A layer at a time, so that each is worked out once. Nothing is random."""
        batches = torch.arange(len(inputs), device=inputs.device).split(_PREDICTING_BATCH)
        first = torch.cat([self._first(inputs, graph, batch, _PREDICTING_FANOUT) for batch in batches])
        return torch.cat(
            [
                self._second(first, first[batch], graph.sample(batch, _PREDICTING_FANOUT, at_random=False))
                for batch in batches
            ]
        )


class LinkHead(nn.Module):  # type: ignore[misc]
    """Whom an account will address. The two ends are read differently, so a target need not resemble its source."""

    def __init__(self) -> None:
        super().__init__()
        self.seeks = nn.Linear(WIDTH, WIDTH)
        self.draws = nn.Linear(WIDTH, 1, bias=False)
        nn.init.eye_(self.seeks.weight)

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Shapes (..., sources, WIDTH) and (..., targets, WIDTH) give the logits (..., sources, targets)."""
        seeks, offers = (nn.functional.normalize(part, dim=-1) for part in (self.seeks(sources), targets))
        return _SHARPNESS * seeks @ offers.mT + self.draws(targets).mT
