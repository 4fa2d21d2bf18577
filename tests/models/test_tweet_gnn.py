from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from graphkit import load_detector
from graphkit.errors import InputError
from graphkit.models import tweet_gnn
from graphkit.models.contract import Examples, Run
from graphkit.models.layers import Batch
from graphkit.models.trained import Trained
from graphkit.models.windows import Vocabulary
from graphkit.models.word_graphs import WordGraphs, with_terms
from graphkit.networks.counting import pairs
from graphkit.networks.network import Network, Stats
from tests.models.test_neural import CUES, ODD, accuracy, examples

THRNET = Network(
    "thrnet",
    {"stab": Stats(9, 3.0), "shoot": Stats(9, 3.0), "strangle": Stats(9, 3.0), "PRONOUNS": Stats(99, 0.1)}
    | {"MENTIONS": Stats(50, 0.0), "poke": Stats(4, 0.4)},
    {("stab", "PRONOUNS"): Stats(5, 0.7), ("MENTIONS", "stab"): Stats(3, -0.2)},
    {"knife": ("poke", "stab"), "shoot": ("poke",)},
)
EXTNET = Network(
    "extnet", {"vermin": Stats(7, 2.0), "PRONOUNS": Stats(99, 0.3)}, {("PRONOUNS", "vermin"): Stats(3, 0.5)}
)
SMALL = {"epochs": 1, "units": 12, "layers": 1, "rate": 0.02, "vectors": "random", "embedding": 16}


def fit(train, validation, seed=0, **settings):
    shipped = SimpleNamespace(networks={"thrnet": THRNET, "extnet": EXTNET})
    with patch.object(tweet_gnn, "load_cascade", lambda: shipped):
        return Trained.fit("tweet-gnn", train, validation, Run(seed, "cpu", settings=SMALL | settings))


def threats(**settings):
    return fit(*(replace(rows, task="threat") for rows in (examples(100, 1), examples(20, 2))), **settings)


@pytest.fixture(scope="module")
def joined():
    return threats()


@pytest.fixture(scope="module")
def alone():
    return threats(networks=False)


def graph_of(*texts):
    words = with_terms(["river"], [THRNET, EXTNET])
    windows = [window for text in texts for window in Vocabulary(words, 100, True).windows(text)]
    return WordGraphs(words, [THRNET, EXTNET])(Batch.of(windows, torch.device("cpu"))), (None, *words)


def test_words_are_joined_within_the_window_and_never_across_posts():
    graph, _ = graph_of("river " * 7, "", "river river")
    assert sorted(map(tuple, graph.edges.T.tolist())) == sorted([*pairs(range(7)), (8, 9)])
    assert graph.owners.tolist() == [0] * 7 + [1, 2, 2]


def test_each_network_gives_its_weights_to_terms_and_to_edges_in_their_direction():
    graph, _ = graph_of("@ann stabbed him, river vermin", "vermin you stab")
    weights = dict(zip(map(tuple, graph.edges.T.tolist()), graph.edge_facts[..., 0].double().tolist(), strict=True))
    found = {edge: np.round(both, 3).tolist() for edge, both in weights.items() if any(both)}
    assert found == {(0, 1): [-0.2, 0], (1, 2): [0.7, 0], (2, 4): [0, 0.5]}
    assert np.allclose(graph.term_facts[:5, :, 0], [[0, 0], [3, 0], [0.1, 0.3], [0, 0], [0, 2]])
    assert graph.term_facts[:5, 0, 1].tolist() == [1, 1, 1, 0, 0]


def test_only_a_word_that_a_network_lacks_is_joined_to_its_synonyms():
    graph, names = graph_of("shoot", "knife you")
    assert [(names[term], place) for term, place in graph.synonyms.T.tolist()] == [("stab", 1), ("poke", 1)]
    assert [names[term] for term in graph.terms[:, 0]] == ["shoot", "stab", "PRONOUNS"]
    assert graph.edge_facts[0, 0, 0] == pytest.approx(0.7)


def test_the_networks_reach_words_that_training_never_saw(joined, alone):
    texts = [f"garden {word} river" for word in ("zebra", "strangle", "knife")]
    unknown, term, synonym = joined.model.predict(texts)[:, 1]
    assert min(term, synonym) > max(unknown, 0.5)
    assert np.ptp(alone.model.predict(texts)[:, 1]) < 1e-12
    assert min(accuracy(joined), accuracy(alone)) > 0.9


def test_it_learns_word_order():
    rows = Examples("harm", ("no", "yes"), ["dog bites man", "man bites dog"] * 20, np.arange(40) % 2)
    first, second = fit(rows, rows.take([]), networks=False).predict(rows.texts[:2])[:, 1]
    assert first < 0.2 < 0.8 < second


def test_another_task_of_three_classes_has_no_network_to_point_into():
    trained = fit(examples(100, 1, tuple(CUES)), examples(20, 2, tuple(CUES)))
    found = trained.detect("garden invest river you stab them").harm
    assert accuracy(trained) > 0.9
    assert {(item.kind, item.terms) for item in found.evidence} == {("attention", ())}
    assert trained.networks == {}


def test_a_post_scores_the_same_alone_and_in_a_batch(joined, alone):
    texts = [*ODD, "knife you", "you", "vermin", "stab", "them"]
    for model, width in ((joined.model, 14), (alone.model, 12)):
        assert np.abs(model.predict(texts) - [model.predict([text])[0] for text in texts]).max() < 1e-12
        assert np.abs(model.vectors(texts) - [model.vectors([text])[0] for text in texts]).max() < 1e-6
        assert (model.vectors(texts).shape, model.vectors([]).shape) == ((len(texts), width), (0, width))


@pytest.mark.parametrize("before", ["", "Music morning table. " * 40], ids=["short", "long"])
def test_evidence_points_into_the_text_and_the_network(joined, before):
    text = f"{before}Yellow  coffee 🙂 @ann ST4B them!"
    edge, *words = joined.detect(text).threat.evidence
    assert (edge.kind, edge.words, edge.terms, edge.weight) == ("edge", ("ST4B", "them"), ("stab", "PRONOUNS"), 0.7)
    assert {item.kind for item in words} == {"attention"}
    assert (("ST4B",), ("stab",)) in [(item.words, item.terms) for item in words]
    assert all(item.words == tuple(text[slice(*span)] for span in item.spans) for item in (edge, *words))
    assert joined.model.evidence("") == []


def test_it_reloads_with_the_networks_that_it_used(joined, alone, tmp_path):
    texts = [*ODD, "knife you vermin"]
    for trained, networks in ((alone, {}), (joined, {"thrnet": THRNET})):
        trained.save(tmp_path / "model")
        loaded = Trained.load(tmp_path / "model")
        assert np.array_equal(loaded.model.predict(texts), trained.model.predict(texts))
        assert list(loaded.detect_many(texts)) == list(trained.detect_many(texts))
        assert loaded.networks == networks
    beside = load_detector(tmp_path / "model").networks
    assert (beside["thrnet"], beside["extnet"] == EXTNET) == (THRNET, False)


def test_the_seed_decides_the_model(joined):
    assert np.array_equal(threats().model.predict(ODD), joined.model.predict(ODD))


@pytest.mark.parametrize(("settings", "cause"), [({"networks": 0}, "like True"), ({"layers": 0}, "above 0")])
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        threats(**settings)
