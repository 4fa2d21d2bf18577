from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the train extra is not installed")

from graphkit.embedding.accounts import Accounts, unit  # noqa: E402
from graphkit.embedding.fitting import fit_labels, fit_links, held_back_auc  # noqa: E402
from graphkit.embedding.model import AccountModel  # noqa: E402
from graphkit.embedding.sampling import Neighbours  # noqa: E402
from graphkit.models.contract import Run  # noqa: E402

CPU = Run(device="cpu")


def tied(count, ties):
    return Accounts(np.zeros((count, 0), np.float16), np.ones((count, 1), np.float32), np.array(ties))


def camps(seed, count=120):
    """Two camps, of even and of odd rows, that address only their own. Only the first 20 accounts' words tell which."""
    draw = np.random.default_rng(seed)
    words = np.zeros((count, 4), np.float32)
    words[:20] = unit(np.eye(4)[np.arange(20) % 2] + draw.normal(0, 0.1, (20, 4)))
    sources = np.arange(20, count).repeat(4)
    ties = np.stack([sources, 2 * draw.integers(10, size=len(sources)) + sources % 2, 0 * sources], 1)
    return replace(tied(count, ties), words=words.astype(np.float16))


@pytest.fixture(scope="module")
def linked():
    return fit_links(camps(0), CPU, epochs=3)


def test_a_hub_gives_no_more_neighbours_than_any_account_and_each_has_its_chance():
    accounts = tied(100_002, [(fan, 0, 0) for fan in range(1, 100_001)] + [(0, 1, 2), (2, 1, 1)])
    graph, asked = Neighbours.of(accounts, "cpu"), torch.tensor([0, 1, 100_001])
    torch.manual_seed(0)
    (out, into), (_, again) = (graph.sample(asked, 4, at_random=True) for _ in range(2))
    assert out.tolist() == [[1, 0], [0, 1]]
    assert into[1].tolist() == [0, 0, 0, 0, 1, 1]
    assert into[0, 4:].tolist() == [0, 2]
    assert len({*into[0, :4].tolist(), *again[0, :4].tolist()}) == 8
    seven = Neighbours.of(tied(8, [(0, other, 0) for other in range(1, 8)]), "cpu")
    drawn = seven.sample(torch.zeros(7000, dtype=int), 3, at_random=True)[0][0]
    assert drawn.bincount()[1:].tolist() == pytest.approx([3000] * 7, rel=0.05)


def test_a_hidden_tie_shows_in_no_sample_and_no_degree():
    graph = Neighbours.of(tied(3, [(0, 1, 0), (0, 2, 2), (2, 1, 1)]), "cpu").without(torch.tensor([0]))
    out, into = graph.sample(torch.arange(3), 5, at_random=False)
    assert (out.T.tolist(), into.T.tolist()) == ([[2, 0], [1, 2]], [[2, 1], [0, 2]])
    assert graph.degrees().tolist() == [[0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 1, 0], [0, 1, 0, 0, 0, 1]]


def test_links_are_predicted_among_accounts_that_were_never_seen(linked):
    model, head = linked
    states = model.states(camps(1, 200), CPU)
    best = head(states[20:], states).argmax(1)
    assert (best < 20).all()
    assert (best % 2 == torch.arange(20, 200) % 2).float().mean() > 0.95


def test_the_seed_settles_the_model_and_saving_keeps_it(linked):
    first, again, other = (fit_links(camps(0), Run(seed, "cpu"), epochs=1)[0].to_bytes() for seed in (0, 0, 1))
    assert first == again != other
    vectors = linked[0].vectors(camps(1), CPU)
    assert np.array_equal(AccountModel.from_bytes(linked[0].to_bytes()).vectors(camps(1), CPU), vectors)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_labels_are_learned_through_the_ties_and_not_without_them():
    accounts, truth = camps(0), np.arange(120) % 2
    labels = np.where(np.arange(120) >= 60, truth, -1)
    assert (fit_labels(accounts, labels, CPU, epochs=2)[1].argmax(1) == truth)[20:60].all()
    assert held_back_auc(replace(accounts, ties=accounts.ties[:0]), labels, CPU, epochs=1) == 0.5


def test_the_held_back_labels_are_not_learned():
    draw = np.random.default_rng(0)
    words = unit(draw.standard_normal((100, 64), np.float32)).astype(np.float16)
    accounts = replace(tied(100, np.zeros((0, 3), int)), words=words)
    assert held_back_auc(accounts, draw.integers(2, size=100), CPU, epochs=5) < 0.8


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu(linked):
    gpu = Run(device="cuda")
    assert linked[0].vectors(camps(1), gpu) == pytest.approx(linked[0].vectors(camps(1), CPU), abs=1e-3)
    model, head = fit_links(camps(0), gpu, epochs=3)
    states = model.states(camps(1), gpu)
    assert (head(states[20:], states).argmax(1) % 2 == torch.arange(20, 120) % 2).float().mean() > 0.95
