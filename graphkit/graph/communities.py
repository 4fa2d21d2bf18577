"""Communities by the Leiden method (Traag, Waltman and van Eck, 2019)."""

import random
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_ITERATIONS = 4  # Twice igraph's default. Running until nothing improves has no bound on its time.
_GENERATOR_LOCK = threading.Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """igraph takes no seed: it has one generator for the process, by default the `random` module."""
    # Here and elsewhere igraph is imported late, because it loads matplotlib where that is installed.
    import igraph

    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


def leiden(graph: Any, weights: Sequence[float], seed: int) -> list[int]:
    """The community of each vertex of an undirected igraph Graph, by modularity. The largest is number 0."""
    with seeded(seed):
        membership = graph.community_leiden("modularity", weights, n_iterations=_ITERATIONS).membership
    numbers = {old: new for new, (old, _) in enumerate(Counter(membership).most_common())}
    return [numbers[old] for old in membership]
