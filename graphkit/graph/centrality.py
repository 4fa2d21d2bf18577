"""Centralities of an undirected igraph Graph, within a fixed amount of work."""

import random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkit.graph.communities import seeded

Values = NDArray[np.float64]
"""One for each vertex. NaN means unknown."""

# Nodes and ties visited, once for the exact part and once for the estimate. Each takes about a second.
WORK = 10_000_000
_FEWEST_SOURCES = 16
# Real networks need a few of ARPACK's rounds. A chain of 100,000 replies would use all of the default 3,000.
_ARPACK_ROUNDS, _ARPACK_TOLERANCE = 30, 1e-9


class Paths(NamedTuple):
    """The two centralities that rest on shortest paths. Both count steps, and run from 0 to 1."""

    betweenness: Values
    closeness: Values
    estimated: bool


def path_centralities(graph: Any, parts: NDArray[np.int64], seed: int) -> Paths:
    """Exact for as many components as the work allows, the smallest first. `parts` is each vertex's component.

    Closeness is scaled by the share of the graph that a vertex reaches (Wasserman and Faust, 1994), or the two
    ends of a lone tie would be the closest of all.
    """
    count, sizes = graph.vcount(), np.bincount(parts)
    costs = sizes * (sizes + np.bincount(parts, graph.degree()) / 2) * (sizes > 1)
    cheapest = costs.argsort(kind="stable")
    exact = np.isin(parts, cheapest[costs[cheapest].cumsum() <= WORK])
    betweenness, nearness = np.zeros(count), np.zeros(count)
    if (small := np.flatnonzero(exact & (sizes[parts] > 1))).size:
        part = graph.induced_subgraph(small.tolist(), "copy_and_delete")
        betweenness[small], nearness[small] = part.betweenness(), part.closeness()
    if (large := np.flatnonzero(~exact)).size:
        part = graph.induced_subgraph(large.tolist(), "copy_and_delete")
        betweenness[large], nearness[large] = _sampled(part, parts[large], seed)
    pairs = max((count - 1) * (count - 2) / 2, 1)
    return Paths(betweenness / pairs, nearness * (sizes[parts] - 1) / max(count - 1, 1), bool(large.size))


def _sampled(graph: Any, parts: NDArray[np.int64], seed: int) -> tuple[Values, Values]:
    """From the paths that start at a random few (Brandes and Pich, 2007). A component with none is unknown."""
    count = graph.vcount()
    sources = random.Random(seed).sample(
        range(count), min(count, max(_FEWEST_SOURCES, WORK // (count + graph.ecount())))
    )
    steps, others = np.zeros(count), np.zeros(count)
    for source in sources:
        distances = np.nan_to_num(np.array(graph.distances(source)[0], np.float64), posinf=0)
        steps += distances
        others += distances > 0
    sizes = np.bincount(parts)
    drawn = np.bincount(parts[sources], minlength=sizes.size)[parts]
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.array(graph.betweenness(sources=sources)) * sizes[parts] / drawn, others / steps


def eigenvector(graph: Any, parts: NDArray[np.int64], seed: int) -> Values:
    """Within the largest component, where alone it has a meaning, and 0 outside. The highest is 1."""
    import igraph

    values, largest = np.zeros(graph.vcount()), np.flatnonzero(parts == np.bincount(parts, minlength=1).argmax())
    if largest.size > 1:
        options = igraph.ARPACKOptions()
        options.maxiter, options.tol = _ARPACK_ROUNDS, _ARPACK_TOLERANCE
        part = graph.induced_subgraph(largest.tolist(), "copy_and_delete")
        with seeded(seed):
            try:
                values[largest] = part.eigenvector_centrality(weights="weight", arpack_options=options)
            except igraph.InternalError:  # It did not settle.
                values[:] = np.nan
    return values
