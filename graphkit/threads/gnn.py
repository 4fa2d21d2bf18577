"""The thread GNN: messages pass down a reply tree and up it."""

import tempfile
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from graphkit.geometric import torch_geometric
from graphkit.models.catalogue import model_class
from graphkit.models.contract import Examples, Run
from graphkit.models.descent import device_of
from graphkit.threads.descending import fitted, restored
from graphkit.threads.features import forgetting, scale_of, scaled
from graphkit.threads.lessons import Floats, Labelled, Member, Weights, part_of, same_width, under
from graphkit.threads.trees import Rows, Threads, ranges

_SAMPLE = 10_000  # Posts that the vectors' principal axes are found from.
_DROPOUT = 0.3  # This and the defaults of `Gnn` are first guesses. None was tuned, so that no event shaped them.
_READER = {"vectors": "random", "embedding": 64, "epochs": 2}  # The shipped encoder's vectors have seen PHEME.


class Forest(NamedTuple):
    """A batch of threads."""

    inputs: Tensor
    """Shape (posts, width)."""
    edges: Tensor
    """Shape (2, replies): parents, and their replies."""
    trees: Tensor
    """Shape (posts,): the thread of each."""
    roots: Tensor
    """Shape (threads,)."""


def _forest(threads: Threads, inputs: Tensor, chosen: Rows, sizes: Rows) -> Forest:
    """The first `sizes` posts of the `chosen` threads."""
    rows, trees = ranges(threads.starts[chosen], sizes), np.repeat(np.arange(len(sizes)), sizes)
    roots, parents = sizes.cumsum() - sizes, threads.parents[rows] - threads.starts[chosen][trees]
    edges = np.stack([roots[trees] + np.where(parents < sizes[trees], parents, 0), np.arange(len(rows))])
    parts = (rows, np.delete(edges, roots, 1), trees, roots)
    taken, *shape = (torch.from_numpy(part).to(inputs.device) for part in parts)
    return Forest(inputs[taken], *shape)


class _Network(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, units: int, layers: int) -> None:
        super().__init__()
        self.root, self.reply = nn.Linear(width, units), nn.Linear(width, units)
        self.down, self.up = (
            nn.ModuleList(torch_geometric.nn.SAGEConv(units, units) for _ in range(layers)) for _ in range(2)
        )
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(4 * units + 1, 1)

    def forward(self, forest: Forest) -> Tensor:
        """Shape (threads,)."""
        inputs, edges, trees, roots = forest
        root = self.root(inputs[roots]).relu()  # (threads, units)
        down = up = self.reply(inputs).relu().index_copy(0, roots, root)  # (posts, units)
        for downward, upward in zip(self.down, self.up, strict=True):
            down, up = downward(down, edges).relu(), upward(up, edges.flip(0)).relu()
        means = [torch_geometric.nn.global_mean_pool(states, trees, len(roots)) for states in (down, up)]
        size = trees.bincount().log()[:, None] / 3
        return self.output(self.dropout(torch.cat([root, up[roots], *means, size], 1)))[:, 0]


class Gnn(Member, frozen=True):
    nodes: Literal["encoder", "han", "lstm-cnn"] = "encoder"
    """What gives each post its vector. The last two first learn from the roots' labels."""
    blocks: tuple[str, ...] = ("post", "profile", "place")
    replies: bool = True
    axes: int = 48
    """How many principal axes of the vectors are kept."""
    units: int = 32
    layers: int = 2
    epochs: int = 8

    def _fit_reader(self, train: Labelled, run: Run) -> Weights:
        """The files of a sequence model, as arrays of bytes."""
        roots = Examples("rumour", ("other", "rumour"), train.threads.roots.texts, train.labels)
        settings = Run(run.seed, run.device, run.progress, _READER)
        with tempfile.TemporaryDirectory() as folder:
            model_class(self.nodes).fit(self.nodes, roots, roots.take([]), settings).save(Path(folder))
            return under("reader", {path.name: np.fromfile(path, np.uint8) for path in Path(folder).iterdir()})

    def _vectors(self, weights: Weights, threads: Threads) -> Tensor:
        if self.nodes == "encoder":
            same_width(threads, int(weights["width"][0]))
            return torch.from_numpy(threads.post_vectors()).float()
        with tempfile.TemporaryDirectory() as folder:
            for name, data in part_of(weights, "reader").items():
                data.tofile(Path(folder, Path(name).name))
            return torch.from_numpy(model_class(self.nodes).load(Path(folder)).vectors(threads.texts))

    def _inputs(self, weights: Weights, threads: Threads, vectors: Tensor, run: Run) -> Tensor:
        """Shape (posts, width): the features, the vector on its axes, and its cosine with the root's."""
        short = (vectors - torch.tensor(weights["centre"])) @ torch.tensor(weights["axes"])
        likeness = torch.cosine_similarity(short, short[np.repeat(threads.starts, threads.sizes)])
        features = torch.from_numpy(scaled(threads.features(*self.blocks), weights["scale"]))
        return torch.cat([features, short, likeness[:, None]], 1).to(device_of(run))

    def fit(self, train: Labelled, run: Run) -> Weights:
        threads, chance = train.threads if self.replies else train.threads.roots, np.random.default_rng(run.seed)
        weights = {"scale": scale_of(threads.features(*self.blocks)), "width": np.array(threads.vectors.shape[1:])}
        if self.nodes != "encoder":
            weights |= self._fit_reader(train, run)
        vectors = self._vectors(weights, threads)
        weights |= _principal(vectors[:: len(vectors) // _SAMPLE + 1], self.axes)
        inputs = self._inputs(weights, threads, vectors, run)

        def logits(network: nn.Module, rows: Rows) -> Tensor:
            # Half of the threads are cut short, so that a young one is scored as well as an old one.
            sizes = np.ceil(threads.sizes[rows] * (2 - 2 * chance.random(len(rows))).clip(max=1)).astype(np.int64)
            forest = _forest(threads, inputs, rows, sizes)
            kept = (chance.random((len(rows), inputs.shape[1])) > _DROPOUT) / np.float32(1 - _DROPOUT)
            known = forgetting(self.blocks, len(rows), chance)
            kept[:, : known.shape[1]] *= known
            # In half precision, a mean over more than 256 posts would be miscounted.
            with torch.autocast(inputs.device.type, enabled=False):
                return network(forest._replace(inputs=forest.inputs * inputs.new_tensor(kept)[forest.trees]))

        return weights | fitted(
            lambda: _Network(inputs.shape[1], self.units, self.layers),
            logits,
            train,
            run,
            step="Training the thread GNN",
            epochs=self.epochs,
            batch=64,
            rate=0.005,
        )

    def logits(self, weights: Weights, threads: Threads, run: Run) -> Floats:
        threads = threads if self.replies else threads.roots
        inputs = self._inputs(weights, threads, self._vectors(weights, threads), run)
        network = restored(lambda: _Network(inputs.shape[1], self.units, self.layers), weights, run)
        return np.asarray(network(_forest(threads, inputs, np.arange(len(threads)), threads.sizes)).cpu(), float)


def _principal(vectors: Tensor, count: int) -> dict[str, NDArray[Any]]:
    """The centre, and the axes of most variance. They share one scale, which gives them a mean spread of a half."""
    variances, axes = (part.flip(-1)[..., :count] for part in torch.linalg.eigh(vectors.T.cov()))
    spread = variances.mean().clamp(min=1e-12).sqrt() if count else 1
    return {"centre": vectors.mean(0).numpy(), "axes": (axes / spread / 2).contiguous().numpy()}
