"""A batch of posts as one graph of words, joined to co-occurrence networks. All of it is array operations."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphkit.models.layers import Batch
from graphkit.models.windows import UNKNOWN
from graphkit.networks.network import WINDOW, Network, Stats
from graphkit.text.targets import CLASS_OF, term_of
from graphkit.text.tokens import MENTION

GAPS = WINDOW - 1
FACTS = 3
"""What a network says of a term or an edge: its weight, that it is there, and its count. All are 0 if it is not."""

_LOG_COUNT = 10  # About the logarithm of the commonest term's count, so that the facts are of one size.


class WordGraph(NamedTuple):
    """A node for each word of a `Batch`, in its order. No edge leaves a window."""

    owners: Tensor
    """Shape (words,): each one's window."""
    edges: Tensor
    """Shape (2, edges): from a word to each of the next `GAPS`."""
    terms: Tensor
    """Shape (words, networks): the number of the term that a word is looked up as, or UNKNOWN."""
    term_facts: Tensor
    """Shape (words, networks, FACTS)."""
    edge_facts: Tensor
    """Shape (edges, networks, FACTS)."""
    synonyms: Tensor
    """Shape (2, links): a term's number, and the place of a word that shares a sense with it."""


def with_terms(words: Sequence[str], networks: Collection[Network]) -> tuple[str, ...]:
    """The lemmas, and after them any other that leads into a network."""
    reached = {*CLASS_OF, MENTION} if networks else set()
    for network in networks:
        reached.update(network.terms, network.synonyms, *network.edges, *network.synonyms.values())
    return (*words, *sorted(reached.difference(words)))


def _facts(rows: Iterable[Stats]) -> Tensor:
    counts, weights = torch.tensor(list(rows), dtype=torch.float32).reshape(-1, 2).T
    return torch.stack([weights, torch.ones_like(weights), counts.log1p() / _LOG_COUNT], 1)


def _heaviest(network: Network, terms: Iterable[str]) -> list[str]:
    return sorted(terms, key=lambda term: (-network.terms.get(term, Stats(0, 0.0)).weight, term))


class WordGraphs(nn.Module):  # type: ignore[misc]
    """Networks as tables that follow a model to its device. They are not among its weights.

    `words` come from `with_terms`, and are numbered from 1. One that a network lacks is joined to its synonyms there,
    and takes the facts and edges of the heaviest.
    """

    def __init__(self, words: Sequence[str], networks: Sequence[Network]) -> None:
        super().__init__()
        ids, size = {word: number for number, word in enumerate(words, 1)}, len(words) + 1
        terms = torch.full((size, len(networks)), UNKNOWN)
        term_facts = torch.zeros(size, len(networks), FACTS)
        # The last code is above any pair's, so a search always ends on a row. It has no facts.
        codes, edge_facts = [torch.tensor([len(networks) * size**2])], [torch.zeros(1, FACTS)]
        synonyms: dict[int, dict[int, None]] = {}
        for at, network in enumerate(networks):
            known = {*network.terms, *chain.from_iterable(network.edges)}
            found = [UNKNOWN] * size
            for word, number in ids.items():
                term = "MENTIONS" if word == MENTION else term_of(word)
                if term in known:
                    found[number] = ids[term]
                elif alike := [ids[other] for other in _heaviest(network, network.synonyms.get(term, ()))]:
                    found[number] = alike[0]
                    synonyms.setdefault(number, {}).update(dict.fromkeys(alike))
            terms[:, at] = torch.tensor(found)
            term_facts[[ids[term] for term in network.terms], at] = _facts(network.terms.values())
            pairs = [(at * size + ids[first]) * size + ids[second] for first, second in network.edges]
            codes.append(torch.tensor(pairs, dtype=torch.long))
            edge_facts.append(_facts(network.edges.values()))
        links = torch.full((size, max(map(len, synonyms.values()), default=0)), UNKNOWN)
        for number, linked in synonyms.items():
            links[number, : len(linked)] = torch.tensor(list(linked))
        ordered, order = torch.cat(codes).sort()
        tables = {"terms": terms, "term_facts": term_facts, "links": links, "codes": ordered}
        for name, table in (tables | {"edge_facts": torch.cat(edge_facts)[order]}).items():
            self.register_buffer(name, table, persistent=False)

    def forward(self, batch: Batch) -> WordGraph:
        device, (size, count) = batch.ids.device, self.terms.shape
        owners, networks = torch.repeat_interleave(batch.lengths), torch.arange(count, device=device)
        left = batch.lengths.cumsum(0)[owners] - torch.arange(len(owners), device=device)
        first, skipped = (torch.arange(1, WINDOW, device=device) < left[:, None]).nonzero(as_tuple=True)
        second, terms = first + skipped + 1, self.terms[batch.ids]
        codes = (networks * size + terms[first]) * size + terms[second]  # (edges, networks)
        rows = torch.searchsorted(self.codes, codes)
        links = self.links[batch.ids]
        linked = links != UNKNOWN
        return WordGraph(
            owners,
            torch.stack([first, second]),
            terms,
            self.term_facts[terms, networks],
            self.edge_facts[rows.where(self.codes[rows] == codes, -1)],
            torch.stack([links[linked], linked.nonzero()[:, 0]]),
        )
