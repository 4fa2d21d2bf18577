"""A graph neural network over each post's words, joined to the threat and extremism networks."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import torch
from torch import Tensor, nn

from graphkit.detection.heads import HARMS, network_of
from graphkit.detection.loading import load_cascade
from graphkit.detection.results import Evidence, Span
from graphkit.geometric import torch_geometric
from graphkit.models.contract import Examples, Run
from graphkit.models.han import largest
from graphkit.models.layers import Batch, Classifier, Settings
from graphkit.models.neural import USUAL, Neural, Plan
from graphkit.models.windows import UNKNOWN, PlacedWord, placed_words
from graphkit.models.word_graphs import FACTS, GAPS, WordGraph, WordGraphs, with_terms
from graphkit.models.word_vectors import ENCODER
from graphkit.networks.network import Network

_MOST = 5  # Of each kind of evidence, as many as the default detector gives.
_JOINED = "joined.json"


class _Joined(msgspec.Struct):
    task: str
    networks: int


class _Layer(nn.Module):  # type: ignore[misc]
    """GINE (Hu and others, 2020) once each way, since "kill you" is not "you kill"."""

    def __init__(self, units: int, edge_width: int) -> None:
        super().__init__()
        self.ways = nn.ModuleList(
            torch_geometric.nn.GINEConv(nn.Linear(units, units), aggr="mean", edge_dim=edge_width) for _ in range(2)
        )
        self.norm = nn.LayerNorm(units)

    def forward(self, states: Tensor, edges: Tensor, features: Tensor) -> Tensor:
        onward, back = self.ways
        return self.norm(states + (onward(states, edges, features) + back(states, edges.flip(0), features)).relu())


class _Read(NamedTuple):
    graph: WordGraph
    attention: Tensor
    """Shape (words,); it sums to 1 in each window."""
    vectors: Tensor
    """Shape (windows, units + networks): the words' states by their attention, then each network's summed weights."""


class _Network(Classifier):
    graphs: WordGraphs

    def __init__(self, plan: Plan) -> None:
        settings = plan.settings
        units, networks = settings["units"], len(HARMS) * settings["networks"]
        embedded = min(len(plan.vocabulary), settings["vocabulary"] + 1)
        super().__init__(settings, embedded, units + networks, plan.classes)
        # It has no weights, because training seldom meets the words that need a synonym.
        self.synonyms = torch_geometric.nn.SimpleConv("mean")
        self.start = nn.Linear(settings["embedding"] + networks * FACTS, units)
        self.layers = nn.ModuleList(_Layer(units, GAPS + networks * FACTS) for _ in range(settings["layers"]))
        self.heed = nn.Linear(units, 1, bias=False)

    def _embedded(self, ids: Tensor) -> Tensor:
        return self.embedding(ids.where(ids < self.embedding.num_embeddings, UNKNOWN))

    def read(self, batch: Batch) -> _Read:
        graph: WordGraph = self.graphs(batch)
        (first, second), (terms, places), windows = graph.edges, graph.synonyms, len(batch.lengths)
        words, alike = self._embedded(torch.cat([batch.ids, terms])).split([len(batch.ids), len(terms)])
        links = torch.stack([torch.arange(len(terms), device=terms.device), places])
        words = words + self.synonyms((alike, words), links)
        states = self.start(torch.cat([self.dropout(words), graph.term_facts.flatten(1)], 1))  # (words, units)
        gaps = nn.functional.one_hot(second - first - 1, GAPS)
        features = torch.cat([gaps, graph.edge_facts.flatten(1)], 1)  # (edges, GAPS + networks * FACTS)
        for layer in self.layers:
            states = layer(states, graph.edges, features)
        attention = torch_geometric.utils.softmax(self.heed(states), graph.owners, num_nodes=windows)
        weights = graph.term_facts[..., 0].index_add(0, first, graph.edge_facts[..., 0])  # (words, networks)
        shares = torch.cat([states * attention, weights], 1)
        return _Read(graph, attention[:, 0], torch_geometric.nn.global_add_pool(shares, graph.owners, windows))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        vectors = self.read(batch).vectors
        return self.output(vectors), vectors


class TweetGnn(Neural):
    """It keeps the networks that it was trained with, whatever ships later."""

    lemmas = True

    @classmethod
    def defaults(cls, name: str) -> Settings:
        """Two layers let a word hear from eight on each side, which is most of a tweet."""
        return {**USUAL, "vectors": ENCODER, "batch": 64, "units": 64, "layers": 2, "networks": True}

    @staticmethod
    def build(plan: Plan) -> Classifier:
        return _Network(plan)

    def _join(self, task: str, networks: list[Network]) -> None:
        """Number the networks' words too. They come after those that have an embedding."""
        self._task, self._networks = task, networks
        words = with_terms(self.plan.vocabulary.words, networks)
        self.plan = replace(
            self.plan,
            settings=self.plan.settings | {"vocabulary": self.network.embedding.num_embeddings - 1},
            vocabulary=replace(self.plan.vocabulary, words=words),
        )
        self.network.graphs = WordGraphs(words, networks).to(self.network.output.weight)

    def _learn(self, train: Examples, validation: Examples, run: Run) -> None:
        shipped = load_cascade().networks if self.plan.settings["networks"] else None
        self._join(train.task, [shipped[network_of(task)] for task in HARMS] if shipped else [])
        super()._learn(train, validation, run)

    @property
    def networks(self) -> dict[str, Network]:
        """Only its own task's. The other would take the place of the one that the default's evidence points into."""
        return {network.name: network for network in self._networks if network.name == network_of(self._task)}

    def evidence(self, text: str) -> list[Evidence]:
        """The edges of its task's network and the words that it attended to most, in the window that gave the score."""
        window = self.highest([text])[0].window
        words = placed_words(text, self.lemmas)[window.start : window.start + len(window.ids)]
        if not words:
            return []
        with torch.no_grad():
            read = self.network.read(Batch.of([window], self.network.output.weight.device))
        own = next((at for at, network in enumerate(self._networks) if network.name in self.networks), None)
        if own is None:
            return _attended(text, words, [""] * len(words), read)
        names = ("", *self.plan.vocabulary.words)
        terms = [names[number] for number in read.graph.terms[:, own].tolist()]
        return [*_edges(text, words, terms, read, own), *_attended(text, words, terms, read)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / _JOINED).write_bytes(msgspec.json.encode(_Joined(self._task, len(self._networks))))
        for number, network in enumerate(self._networks):
            _path(folder, number).write_bytes(network.to_bytes())

    @classmethod
    def load(cls, folder: Path) -> Self:
        model, joined = super().load(folder), msgspec.json.decode((folder / _JOINED).read_bytes(), type=_Joined)
        model._join(joined.task, [Network.from_bytes(_path(folder, at).read_bytes()) for at in range(joined.networks)])
        return model


def _path(folder: Path, number: int) -> Path:
    return folder / f"network-{number}.json.gz"


def _edges(text: str, words: list[PlacedWord], terms: list[str], read: _Read, network: int) -> list[Evidence]:
    """The edges that raise the network's sum, by their weight times the attention on their two words."""
    edges, weights = read.graph.edges, read.graph.edge_facts[:, network, 0]
    order = (weights * read.attention[edges].sum(0)).argsort(descending=True, stable=True)
    found: dict[tuple[str, str], Evidence] = {}
    for (a, b), weight in zip(edges.T[order].tolist(), weights[order].tolist(), strict=True):
        if weight > 0:
            spans, pair = (words[a].span, words[b].span), (terms[a], terms[b])
            written = tuple(text[start:end] for start, end in spans)
            found.setdefault(pair, Evidence("edge", written, round(weight, 4), spans, pair))
    return list(found.values())[:_MOST]


def _attended(text: str, words: list[PlacedWord], terms: list[str], read: _Read) -> list[Evidence]:
    """The words with at least a quarter of the first one's attention. Those of one hashtag or emoji count as one."""
    shares: defaultdict[Span, float] = defaultdict(float)
    named: defaultdict[Span, list[str]] = defaultdict(list)
    for word, term, share in zip(words, terms, read.attention.tolist(), strict=True):
        shares[word.span] += share
        named[word.span] += filter(None, [term])
    return [replace(item, terms=tuple(named[item.spans[0]])) for item in largest("attention", text, shares, _MOST)]
