"""Centralities of an undirected igraph Graph, within a fixed amount of work."""

import random
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkit.graph.communities import seeded

Values = NDArray[np.float64]
"""One for each vertex. NaN means unknown."""

# Nodes and ties visited, once for the exact part and once for the estimate. Each takes about a second.
WORK = 10_000_000
_FEWEST_SOURCES = 15  # Five for each of the three estimates.
# Steps. On a chain of 3,000 the eigenvector solver gives up after 3,000 rounds, and igraph ignores a lower limit.
_LONGEST_CHAIN = 500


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
    """From the paths that start at a random few (Brandes and Pich, 2007). A component with too few is unknown.

    Betweenness is the median of three estimates. In any one, the neighbours of the sources pass for bridges.
    """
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
    with np.errstate(invalid="ignore", divide="ignore"):
        estimates = [
            np.array(graph.betweenness(sources=some)) * (sizes / np.bincount(parts[some], minlength=sizes.size))[parts]
            for some in (sources[start::3] for start in range(3))
        ]
        return np.median(estimates, axis=0), others / steps


def eigenvector(graph: Any, parts: NDArray[np.int64], seed: int) -> Values:
    """Within the largest component, where alone it has a meaning, and 0 outside. The highest is 1."""
    values, largest = np.zeros(graph.vcount()), np.flatnonzero(parts == np.bincount(parts, minlength=1).argmax())
    if largest.size > 1:
        part = graph.induced_subgraph(largest.tolist(), "copy_and_delete")
        if part.eccentricity(0) > _LONGEST_CHAIN:
            return np.full_like(values, np.nan)
        # igraph takes the tiny values of far nodes for a sign that the graph is in pieces.
        with seeded(seed), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            values[largest] = part.eigenvector_centrality(weights="weight")
    return values
