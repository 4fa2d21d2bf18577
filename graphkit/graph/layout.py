"""Positions by ForceAtlas2 (Jacomy and others, 2014), adjusted so that no two nodes overlap."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, product

import crategraph_forceatlas2 as forceatlas2
import numpy as np
from numpy.typing import NDArray

Ties = Mapping[tuple[int, int], float]
"""The positive weight of each pair of tied nodes. Nodes count from 0, and none is tied to itself."""
Point = tuple[float, float]
Box = tuple[float, float]
"""Half the width and half the height of the room that a node needs."""

# These were settled by looking at drawings of term and reply networks.
_GRAVITY = 0.1  # Of the strong kind, which grows with distance and so keeps small components near.
_PULL_WITHIN = 3.0  # How much harder a tie pulls inside a community than between two.
_FILL = 0.33  # The share of the drawing that nodes cover.

# Large graphs get fewer rounds, which bounds the time until the lower limit is reached.
_MOST_ROUNDS, _FEWEST_ROUNDS, _NODE_ROUNDS = 600, 60, 1_000_000
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def layout(boxes: Sequence[Box], ties: Ties, groups: Sequence[int], *, seed: int = 0) -> list[Point]:
    """A position for each node, with tied nodes and the members of a group close together."""
    if len(boxes) < 2:
        return [(0.0, 0.0)] * len(boxes)
    points = _forces(ties, groups, seed)
    points -= points.mean(axis=0)
    # Forces leave a crowded middle and lone nodes far out. Keeping each node's bearing and its rank by
    # distance, but filling a disc evenly, gives labels room and brings small components in.
    distances = np.hypot(*points.T)
    ranks = distances.argsort(kind="stable").argsort() + 0.5
    area = sum(4 * width * height for width, height in boxes) / _FILL
    points *= (np.sqrt(area / math.pi * ranks / len(boxes)) / distances)[:, None]
    return _separate(points.tolist(), boxes)


def _forces(ties: Ties, groups: Sequence[int], seed: int) -> NDArray[np.float64]:
    generator = np.random.default_rng(seed)
    nodes = len(groups)
    # A group that starts in one place does not get caught on both sides of another.
    start = generator.normal(size=(max(groups) + 1, 2))[list(groups)] * 4 + generator.normal(size=(nodes, 2))
    pulls = [
        weight * (_PULL_WITHIN if groups[first] == groups[second] else 1) for (first, second), weight in ties.items()
    ]
    points: NDArray[np.float64] = forceatlas2.layout(
        nodes,
        list(ties),
        init=start * math.sqrt(nodes),
        weights=pulls,
        iterations=min(_MOST_ROUNDS, max(_FEWEST_ROUNDS, _NODE_ROUNDS // nodes)),
        # The library's sequential mode, so that the result does not depend on the number of cores.
        threads=1,
        # 1.2 is Gephi's own tolerance for the approximation that large graphs get.
        **forceatlas2.infer_settings(nodes) | {"gravity": _GRAVITY, "barnesHutTheta": 1.2},
    )
    return points


def _separate(points: Sequence[Point], boxes: Sequence[Box]) -> list[Point]:
    """Put each node, the tallest first, in the nearest free place.

    The library's own `adjustSizes` cannot do this, since it is not told the nodes' sizes.
    """
    step = float(np.median([height for _, height in boxes]))
    taken = _Floor(cell=4 * step)
    placed = list(points)
    for node in sorted(range(len(boxes)), key=lambda node: -boxes[node][1]):
        placed[node] = next(at for at in _spiral(points[node], step) if taken.is_free(at, boxes[node]))
        taken.add(placed[node], boxes[node])
    return placed


def _spiral(centre: Point, step: float) -> Iterator[Point]:
    for turn in count():
        # Tries thin out with distance, so that a node in a crowd of thousands soon gets out of it.
        radius, angle = step * (math.sqrt(turn) + turn / 10) / 2, turn * _GOLDEN_ANGLE
        yield centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


class _Floor:
    """The boxes placed so far, filed under the cells of a grid that they touch."""

    def __init__(self, cell: float) -> None:
        self._cell = cell
        self._boxes: defaultdict[tuple[int, int], list[tuple[Point, Box]]] = defaultdict(list)

    def add(self, at: Point, box: Box) -> None:
        for cell in self._cells(at, box):
            self._boxes[cell].append((at, box))

    def is_free(self, at: Point, box: Box) -> bool:
        return not any(
            abs(at[0] - x) < box[0] + width and abs(at[1] - y) < box[1] + height
            for cell in self._cells(at, box)
            for (x, y), (width, height) in self._boxes.get(cell, ())
        )

    def _cells(self, at: Point, box: Box) -> Iterator[tuple[int, int]]:
        return product(self._span(at[0], box[0]), self._span(at[1], box[1]))

    def _span(self, middle: float, half: float) -> range:
        return range(int((middle - half) // self._cell), int((middle + half) // self._cell) + 1)
