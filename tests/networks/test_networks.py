import itertools
import random
from collections import Counter

import pytest

from graphkit.networks.counting import count_network, pair_table, pairs
from graphkit.networks.detthr import detthr
from graphkit.networks.lookup import Lookup
from graphkit.networks.network import Network, Stats

P = "PRONOUNS"


def network(*edges, synonyms=None):
    pairs = {tuple(edge.split()): Stats(3, 3.0) for edge in edges}
    return Network("test", {term: Stats(3, 3.0) for pair in pairs for term in pair}, pairs, synonyms or {})


def test_a_window_holds_five_terms():
    edges = count_network("test", [list("abcdef")], min_count=1).edges
    assert [second for first, second in sorted(edges) if first == "a"] == list("bcde")
    assert len(edges) == 4 + 4 + 3 + 2 + 1


def test_windows_end_with_the_post_and_rare_things_go():
    counted = count_network("test", [["kill", P]] * 3 + [["hurt", P]] * 2)
    assert counted.terms == {"kill": Stats(3, 3.0), P: Stats(5, 5.0)}
    assert counted.edges == {("kill", P): Stats(3, 3.0)}


def test_a_saved_network_is_the_same_network():
    original = network("kill PRONOUNS", "go kill", synonyms={"slay": ("kill",)})
    loaded = Network.from_bytes(original.to_bytes())
    assert loaded == original
    assert loaded.digest == original.digest != network("kill PRONOUNS").digest


@pytest.mark.parametrize(
    ("edges", "tokens", "as_printed", "verb_first"),
    [
        (["PRONOUNS go", "go punch"], "PRONOUNS go punch", True, True),
        (["PRONOUNS punch", "punch go"], "PRONOUNS go punch", True, True),
        (["PRONOUNS go"], "PRONOUNS go punch", False, False),
        (["go punch"], "PRONOUNS go punch", False, False),
        (["go PRONOUNS", "go punch"], "PRONOUNS go punch", False, False),
        (["PRONOUNS die"], "PRONOUNS die", True, True),
        (["PRONOUNS die"], "today PRONOUNS die", False, False),
        (["hope PRONOUNS", "PRONOUNS die"], "hope PRONOUNS die", True, True),
        (["kill MEMBERS"], "kill MEMBERS please", False, True),
        (["cat go", "go punch"], "cat go punch", False, False),
        (["PRONOUNS go", "go punch"], "PRONOUNS go slug", True, True),
        (["PRONOUNS go", "punch PRONOUNS"], "slug PRONOUNS go", True, True),
        (["PRONOUNS punch", "punch face"], "PRONOUNS slug face", False, False),
        (["punch PRONOUNS"], "slug PRONOUNS hard", False, False),
        (["PRONOUNS go"], "", False, False),
    ],
)
def test_the_rule_on_small_networks(edges, tokens, as_printed, verb_first):
    small = network(*edges, synonyms={"slug": ("punch",)})
    assert detthr(small, tokens.split(), verb_first=False) is as_printed
    assert detthr(small, tokens.split(), verb_first=True) is verb_first


WEIGHTED = Lookup(
    Network(
        "test",
        {"kill": Stats(9, 2.0), P: Stats(9, 0.25), "time": Stats(9, -0.5)},
        {("kill", P): Stats(5, 1.0), ("kill", "time"): Stats(5, -3.0)},
        {"slay": ("kill", "time"), "time": ("kill",)},
    )
)


@pytest.mark.parametrize(
    ("terms", "weight"),
    [
        (["kill", P], 3.25),
        ([P, "kill"], 2.25),
        (["kill", "time"], -1.5),
        (["kill", P, "kill", P], 3.25),
        (["slay", P], 3.25),
        (["kill", "a", "b", "c", P], 3.25),
        (["kill", "a", "b", "c", "d", P], 2.25),
        ([], 0),
    ],
)
def test_lookup_sums_distinct_terms_and_edges(terms, weight):
    assert WEIGHTED.find([terms]).sums.tolist() == [[weight]]


def test_lookup_gives_the_edges_that_raise_the_sum():
    assert WEIGHTED.find([[P], ["kill", *"abcd", "slay", "time", P]], 5).edges(1) == [[(1.0, ("kill", P), 5, 7)]]


def test_no_term_is_taken_for_the_room_between_posts():
    odd = Network("test", {"": Stats(1, 1.0), "a": Stats(1, 2.0)}, {("a", "a"): Stats(1, 4.0)})
    assert Lookup(odd).find([["a"], ["a"], [], ["a", "a"]]).sums.tolist() == [[2.0], [2.0], [0.0], [6.0]]


def random_posts(chance, count):
    return [chance.choices("abcdefghij", k=chance.randrange(12)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(5))
def test_a_batch_in_several_networks_agrees_with_the_plain_sums(seed):
    chance = random.Random(seed)

    def weighed(keys):
        return {key: Stats(1, chance.uniform(-1, 1)) for key in keys}

    networks = [Network("n", weighed("abcdefgh"), weighed(pairs(chance.choices("abcdefghi", k=12)))) for _ in "123"]
    posts = random_posts(chance, 40)
    found = Lookup(*networks).find(posts, 3)
    for (row, post), (place, one) in itertools.product(enumerate(posts), enumerate(networks)):
        edges = [one.edges[pair].weight for pair in set(pairs(post)) & one.edges.keys()]
        expected = sum(edges) + sum(one.terms[term].weight for term in set(post) & one.terms.keys())
        assert found.sums[row, place] == pytest.approx(expected)
        shown = found.edges(row)[place]
        assert [edge[0] for edge in shown] == sorted((weight for weight in edges if weight > 0), reverse=True)[:3]
        for weight, nodes, a, b in shown:
            spots = [(i, j) for i, j in itertools.combinations(range(len(post)), 2) if (post[i], post[j]) == nodes]
            assert (weight, (a, b)) == (one.edges[nodes].weight, min((i, j) for i, j in spots if j - i < 5))


@pytest.mark.parametrize(("count", "window", "least"), [(0, 5, 1), (1, 50, 1), (60, 2, 3), (60, 5, 9)])
def test_counting_agrees_with_a_plain_counter(count, window, least):
    posts = random_posts(random.Random(window), count)
    seen = Counter((row, *pair) for row, post in enumerate(posts) for pair in pairs(post, window))
    assert Counter(pair_table(posts, window).rows()) == seen
    terms, edges = Counter(itertools.chain(*posts)), Counter(found[1:] for found in seen.elements())
    counted = count_network("n", posts, window=window, min_count=least)
    assert counted.terms == {term: (times, times) for term, times in terms.items() if times >= least}
    assert counted.edges == {pair: (times, times) for pair, times in edges.items() if times >= least}
