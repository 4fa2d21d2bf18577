from dataclasses import replace

import numpy as np
import pytest
import torch

from graphkit.errors import InputError, ModelError
from graphkit.models.contract import Run
from graphkit.threads import model as model_module
from graphkit.threads.folds import Folds, compare
from graphkit.threads.fusion import Fusion
from graphkit.threads.gnn import Gnn
from graphkit.threads.lessons import labelled
from graphkit.threads.linear import Linear
from graphkit.threads.model import RumourModel
from graphkit.threads.recipes import Recipe
from graphkit.threads.scoring import thread_rumours
from tests.threads.invented import graph_of, post, threads

WORDS = Recipe((Linear(words=True),))


def alone(member):
    return Recipe((member,), learned=False)


@pytest.fixture(scope="module")
def shaped():
    return labelled(*threads("shape"))


@pytest.fixture(scope="module")
def gnn(shaped):
    return RumourModel.fit(alone(Gnn(units=8)), shaped, Run())


def test_the_gnn_learns_what_only_the_edges_show(gnn, shaped):
    assert gnn.predict(shaped.threads, Run())["flagged"].to_list() == shaped.labels.astype(bool).tolist()
    blind = RumourModel.fit(alone(Gnn(units=8, layers=0)), shaped, Run()).predict(shaped.threads, Run())
    assert np.ptp(blind["thread_rumour"].to_numpy()) < 1e-5


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu(shaped):
    model = RumourModel.fit(alone(Gnn(units=8)), shaped, Run(device="cuda"))
    gpu, cpu = (model.predict(shaped.threads, Run(device=device)) for device in ("cuda", "cpu"))
    assert gpu["flagged"].to_list() == shaped.labels.astype(bool).tolist()
    np.testing.assert_allclose(gpu["thread_rumour"], cpu["thread_rumour"], atol=1e-4)


def test_a_score_depends_on_its_own_thread_alone(gnn, shaped, monkeypatch):
    together = gnn.predict(shaped.threads, Run())
    monkeypatch.setattr(model_module, "_POSTS_AT_ONCE", 10)
    apart = gnn.predict(shaped.threads.take(np.arange(7)[::-1]), Run()).reverse()
    np.testing.assert_allclose(apart["thread_rumour"], together["thread_rumour"][:7], atol=1e-5)


def test_a_sequence_model_gives_the_vectors_and_is_saved_too(tmp_path):
    data = labelled(*threads("text"))
    model = RumourModel.fit(alone(Gnn(nodes="lstm-cnn", blocks=(), layers=1)), data, Run())
    model.save(tmp_path / "model")
    found = RumourModel.load(tmp_path / "model").predict(data.threads, Run())
    assert found.equals(model.predict(data.threads, Run()))
    assert found["flagged"].to_list() == data.labels.astype(bool).tolist()


def test_saving_replaces_only_a_model(gnn, tmp_path, write):
    for _ in range(2):
        gnn.save(tmp_path / "model")
    with pytest.raises(InputError, match="will not be overwritten"):
        gnn.save(write("notes.txt", "mine"))
    for path in (tmp_path / "absent", tmp_path, write("cut", (tmp_path / "model").read_bytes()[:-9])):
        with pytest.raises(ModelError, match="rumour model"):
            RumourModel.load(path)


def test_no_label_of_a_left_out_event_shapes_its_scores():
    data = labelled(*threads("text"))
    out = data.folds == "a"
    flipped = replace(data, labels=np.where(out, 1 - data.labels, data.labels))
    (chances, flags), (others, other_flags) = (Folds(one, Run()).verdicts(WORDS) for one in (data, flipped))
    assert (chances[out].tolist(), flags[out].tolist()) == (others[out].tolist(), other_flags[out].tolist())
    assert not np.allclose(chances[~out], others[~out])


def test_a_comparison_tells_a_model_that_sees_the_sign_from_one_that_cannot():
    table = compare([WORDS, Recipe((Linear(blocks=("profile",)),))], labelled(*threads("text")), Run())
    assert table["roc_auc"].to_list() == [1, 0.5]
    assert table["macro_f1"][0] == table["macro_f1 b"][0] == 1


def test_fusion_is_calibrated_and_gives_a_misleading_member_no_say():
    chance = np.random.default_rng(0)
    odds = chance.normal(0, 2, 900)
    labels = (chance.random(900) < 1 / (1 + np.exp(1 - odds))).astype(int)
    data = replace(labelled(*threads("text")), labels=labels, folds=np.full(900, "all"))
    fusion = Fusion.fit(np.c_[odds * 2, chance.normal(size=900) - labels], data)
    assert fusion.threshold == labels.mean()
    assert (*fusion.slopes, fusion.shift) == pytest.approx((0.5, 0, -1), abs=0.15)
    assert (Fusion().chances(np.array([[-1, 1], [1, -1], [-1, -1]])) >= 0.5).tolist() == [True, True, False]


def test_many_events_are_dealt_whole_into_five_folds():
    graph, vectors, labels, _ = threads("text")
    events = {root: number // 4 for number, root in enumerate(labels)}
    data = labelled(graph, vectors, labels, events)
    pairs = {(events[root], fold) for root, fold in zip(data.threads.roots.posts["id"], data.folds, strict=True)}
    assert (len(pairs), len(data.fold_names)) == (9, 5)
    assert len(labelled(graph, vectors, labels).fold_names) == 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda labels, events: (labels | {"7": True}, None), "no post '7'"),
        (lambda labels, events: (labels | {"t0": "rumour"}, None), "A label is 'rumour'"),
        (lambda labels, events: (dict.fromkeys(labels, True), None), "36 of the 36"),
        (lambda labels, events: (labels, {}), "has no event"),
        (lambda labels, events: (labels, labels), "3 or more events"),
    ],
)
def test_unusable_labels_are_explained(change, message):
    graph, vectors, *given = threads("text")
    with pytest.raises(InputError, match=message):
        labelled(graph, vectors, *change(*given))


def test_a_wrong_name_or_device_is_explained(shaped, monkeypatch):
    with pytest.raises(InputError, match="Choose from: canardeep"):
        compare(["gnn"], shaped, Run())
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no GPU"):
        RumourModel.fit("thread-gnn", shaped, Run(device="cuda"))


def test_the_shipped_model_scores_every_root_whatever_is_missing():
    posts = [post("lone", text=""), post("orphan", "gone", author="unknown"), post("a", "b", 1), post("b", "a", 2)]
    posts += [post("full", None, 5, author="new", likes=-1), post("early", "full", 0, "🙂", author="old")]
    found = thread_rumours(*graph_of(posts), Run())
    assert found.columns == ["id", "thread_rumour"]
    assert sorted(found["id"]) == ["a", "full", "lone", "orphan"]
    assert found["thread_rumour"].is_between(0, 1).all()


def test_the_shipped_model_goes_by_wording_and_not_by_counts():
    rumour = "BREAKING: unconfirmed reports say at least 9 trapped in the mill"
    posts = [post("a", text=rumour), post("b", text=rumour, likes=9000, reposts=9000), post("c", text="I love you all")]
    graph = graph_of([*posts, *(post(f"{name}1", name) for name in "abc")])
    scores = dict(thread_rumours(*graph, Run()).iter_rows())
    assert scores["a"] == pytest.approx(scores["b"], abs=1e-5)
    assert scores["a"] > scores["c"] + 0.3


def test_a_graph_with_no_replies_has_no_threads():
    assert thread_rumours(*graph_of([post("a")]), Run()).shape == (0, 2)


def test_vectors_of_another_model_are_refused():
    graph, vectors = graph_of([post("a"), post("b", "a")])
    with pytest.raises(InputError, match="8 wide"):
        thread_rumours(graph, vectors[:, :8], Run())


def test_a_projects_graph_can_be_scored_with_ones_own_model(gnn, example, tmp_path):
    graph = example.graph()
    gnn.save(tmp_path / "model")
    found = thread_rumours(graph, np.ones((len(graph.nodes["Post"]), 384)), Run(), tmp_path / "model")
    replies = graph.edges["REPLIES_TO"]
    assert set() < set(replies["target"]) - set(replies["source"]) <= set(found["id"])
    assert not set(found["id"]) & set(replies["source"])
