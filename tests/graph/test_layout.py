import math
import random
from itertools import combinations

import igraph
import pytest

from graphkit.graph.communities import leiden
from graphkit.graph.layout import layout

BOX = (10.0, 10.0)


def communities(count, ties, seed=0):
    return leiden(igraph.Graph(count, list(ties)), list(ties.values()), seed)


def cliques(*groups):
    return {pair: 1.0 for group in groups for pair in combinations(group, 2)}


def test_communities_are_numbered_by_size():
    ties = cliques(range(1, 5), range(5, 11)) | {(4, 5): 1.0}
    assert communities(11, ties) == [2] + [1] * 4 + [0] * 6


def test_weights_decide_between_communities():
    assert communities(4, {(0, 1): 1.0, (1, 2): 9.0, (2, 3): 1.0, (0, 3): 9.0}) == [0, 1, 1, 0]


def test_communities_follow_their_seed_and_leave_the_callers_generator_alone():
    ring = {(node, (node + 1) % 60): 1.0 for node in range(60)}
    random.seed(1)
    expected = igraph.Graph.Erdos_Renyi(20, 0.3).get_edgelist()
    random.seed(1)
    first = communities(60, ring)
    assert igraph.Graph.Erdos_Renyi(20, 0.3).get_edgelist() == expected
    assert communities(60, ring) == first != communities(60, ring, seed=1)


def test_ties_alone_pull_nodes_together():
    points = layout([BOX] * 20, cliques(range(10), range(10, 20)) | {(0, 10): 1.0}, [0] * 20)
    inside = [math.dist(points[a], points[b]) for a, b in combinations(range(10), 2)]
    across = [math.dist(points[a], points[b]) for a in range(10) for b in range(10, 20)]
    assert 2 * sum(inside) / len(inside) < sum(across) / len(across)


def test_no_boxes_overlap_even_around_a_hub():
    draw = random.Random(0)
    boxes = [(draw.uniform(10, 200), draw.uniform(10, 40)) for _ in range(200)]
    points = layout(boxes, {(0, node): 5.0 for node in range(1, 200)}, [0] * 200)
    for a, b in combinations(range(200), 2):
        assert any(abs(points[a][axis] - points[b][axis]) >= boxes[a][axis] + boxes[b][axis] for axis in (0, 1))


def test_small_components_stay_near():
    ties = cliques(range(40), [40, 41], [42, 43])
    reach = [math.hypot(*point) for point in layout([BOX] * 46, ties, communities(46, ties))]
    assert max(reach[40:]) < 1.5 * max(reach[:40])


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_graphs_without_ties(count):
    points = layout([BOX] * count, {}, communities(count, {}))
    assert len(set(points)) == count
    assert all(math.isfinite(x + y) for x, y in points)
