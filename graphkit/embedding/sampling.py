"""Drawing a bounded number of each account's neighbours, in torch, so that it runs where the model does."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from graphkit.embedding.accounts import KINDS, Accounts


@dataclass(frozen=True)
class Side:
    """The ties as one of their ends sees them, in compressed sparse rows."""

    starts: Tensor
    others: Tensor
    ties: Tensor
    """Each entry's row in `Accounts.ties`."""

    @classmethod
    def of(cls, own: Tensor, other: Tensor, accounts: int) -> Self:
        order = (own * accounts + other).argsort(stable=True)
        return cls(_running(own.bincount(minlength=accounts)), other[order], order)

    def only(self, kept: Tensor) -> "Side":
        keep = kept[self.ties]
        return Side(_running(keep)[self.starts], self.others[keep], self.ties[keep])

    def sample(self, accounts: Tensor, most: int, *, at_random: bool) -> Tensor:
        """Shape (2, edges): a neighbour, and the place in `accounts` of the one that it was drawn for.

        Up to `most` ties are taken at even steps through a row, so none comes twice and a hub costs no more than any
        account. The first step is random, or else half of one.
        """
        starts = self.starts[accounts]
        degrees = self.starts[accounts + 1] - starts
        taken = degrees.clamp(max=most)
        first = torch.randint_like(degrees, 1 << 40) % degrees.clamp(min=1) if at_random else degrees // 2
        places = torch.repeat_interleave(taken)
        steps = torch.arange(len(places), device=places.device) - _running(taken).index_select(0, places)
        starts, first, degrees, taken = torch.stack([starts, first, degrees, taken], 1).index_select(0, places).T
        return torch.stack([self.others.index_select(0, starts + (first + steps * degrees) // taken), places])


def _running(counts: Tensor) -> Tensor:
    return torch.nn.functional.pad(counts.cumsum(0), (1, 0))


@dataclass(frozen=True)
class Neighbours:
    """Whom each account addresses, and who addresses it."""

    ties: Tensor
    """All of `Accounts.ties`, hidden or not."""
    sides: tuple[Side, ...]

    @classmethod
    def of(cls, accounts: Accounts, device: torch.device) -> Self:
        ties = torch.as_tensor(accounts.ties, device=device)
        return cls(ties, tuple(Side.of(ties[:, end], ties[:, 1 - end], len(accounts)) for end in (0, 1)))

    def without(self, hidden: Tensor) -> "Neighbours":
        """The graph that is left without these rows of `ties`."""
        kept = torch.ones_like(self.ties[:, 0], dtype=torch.bool).index_fill_(0, hidden, False)
        return Neighbours(self.ties, tuple(side.only(kept) for side in self.sides))

    def degrees(self) -> Tensor:
        """Shape (accounts, 2 * kinds): how many ties of each kind go out, then how many come in."""
        counts = []
        for side in self.sides:
            cells = torch.repeat_interleave(side.starts.diff()) * len(KINDS) + self.ties[side.ties, 2]
            counts.append(cells.bincount(minlength=(len(side.starts) - 1) * len(KINDS)).view(-1, len(KINDS)))
        return torch.cat(counts, 1)

    def sample(self, accounts: Tensor, most: int, *, at_random: bool) -> list[Tensor]:
        return [side.sample(accounts, most, at_random=at_random) for side in self.sides]
