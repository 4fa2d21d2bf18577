import random

import numpy as np
import pytest

from graphkit.errors import InputError, ModelError
from graphkit.models import cleaning, saving
from graphkit.models.catalogue import GROUPS, NAMES
from graphkit.models.classical_table import CLASSICAL
from graphkit.models.contract import Examples, Run
from graphkit.models.estimator import Rows
from graphkit.models.trained import Trained

pytest.importorskip("sklearn")

TOPICS = {
    "none": "garden picnic bicycle violin pancake".split(),
    "threat": "stab strangle murder torture behead".split(),
    "scam": "lottery wallet invoice voucher refund".split(),
}
FILLER = "today people time window ladder yellow river table".split()


def examples(rows, classes=2, seed=0):
    chance, names = random.Random(seed), tuple(TOPICS)[:classes]
    labels = np.arange(rows) % classes
    texts = [" ".join(chance.sample(FILLER, 3) + chance.sample(TOPICS[names[label]], 3)) for label in labels]
    return Examples("kind", names, texts, labels)


def fit(name, classes=2, **settings):
    return Trained.fit(name, examples(90, classes), examples(30, classes, 1), Run(settings=settings))


def accuracy(model):
    test = examples(60, len(model.classes), 2)
    return (model.decide(model.predict(test.texts)) == test.labels).mean()


def test_the_groups_hold_the_papers_line_ups():
    assert [len(GROUPS[name]) for name in ("thesis", "miws", "thrnet")] == [16, 4, 8]
    assert {name for group in GROUPS.values() for name in group} == set(NAMES) - {"cascade"}
    assert not GROUPS.keys() & set(NAMES)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", CLASSICAL)
def test_each_learns_and_reloads_to_the_same_scores(name, classes, tmp_path):
    model = fit(name, classes, columns=60)
    assert accuracy(model) > 0.85 if name != "dummy" else accuracy(model) == 1 / classes
    model.save(tmp_path / "model")
    loaded = Trained.load(tmp_path / "model")
    texts = ["", "unseen \ud83d", "garden murder wallet", *examples(5, classes, 3).texts]
    scores = model.predict(texts)
    assert np.allclose(scores.sum(1), 1, atol=1e-5)
    assert (loaded.predict(texts) == scores).all()
    assert (loaded.predict(texts[2:3]) == scores[2]).all()
    assert loaded.version == model.version


@pytest.mark.parametrize("name", ["random-forest", "sgd"])
def test_the_seed_decides_the_result(name):
    first, again, other = (
        Trained.fit(name, examples(30), examples(10), Run(seed))
        .predict(["garden murder", "stab violin today"])
        .tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_comparison_reads_each_text_once_a_level(monkeypatch):
    read, words = [], cleaning.words
    monkeypatch.setattr(cleaning, "words", lambda text, *rest: read.append(text) or words(text, *rest))
    train, validation, shared = examples(60), examples(20, seed=1), {}
    train.texts[-1], validation.texts[-1] = "stab trainee", "stab validator"
    for level in cleaning.LEVELS:
        for name in ("linear-svc", "multinomial-nb", "decision-tree"):
            Trained.fit(name, train, validation, Run(settings={"cleaning": level}, shared=shared)).predict(["tester"])
    assert [read.count(text) for text in ("stab trainee", "stab validator", "tester")] == [3, 3, 3]


def test_features_come_from_the_training_rows_alone():
    run, validation, other = Run(), examples(20, seed=1), examples(60)
    validation.texts[0] = other.texts[0] = "walrus"
    assert "walrus" not in Trained.fit("ridge", examples(60), validation, run).model.features.terms
    assert "walrus" in Trained.fit("ridge", other, validation, run).model.features.terms


def test_tfidf_is_scikit_learns():
    from sklearn.feature_extraction.text import TfidfVectorizer

    features, texts = fit("ridge", cleaning="raw").model.features, ["Stab stab the garden today", "river table"]
    theirs = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, vocabulary=features.terms).fit(examples(90).texts)
    assert np.allclose(features.matrix(texts).toarray(), theirs.transform(texts).toarray())


@pytest.mark.parametrize(("kind", "longest"), [("bag-of-words", 1), ("n-grams", 3)])
def test_counted_features(kind, longest):
    features = fit("multinomial-nb", features=kind, ngrams=3).model.features
    assert max(len(term.split()) for term in features.terms) == longest
    assert features.matrix(["stab stabbed"])[0, features.terms.index("stab")] == 2


@pytest.mark.parametrize("name", ["multinomial-nb", "xgboost", "gaussian-nb"])
def test_word_vectors_travel_with_the_model(name, write, tmp_path):
    lines = [
        f"{word} {side - 0.5} {0.5 - side} {len(word) / 20}"
        for side, topic in enumerate(("none", "threat"))
        for word in TOPICS[topic]
    ]
    path = write("glove.txt", "\n".join(lines))
    model = fit(name, features="vectors", vectors=str(path))
    model.save(tmp_path / "model")
    path.unlink()
    assert accuracy(Trained.load(tmp_path / "model")) == 1


def test_the_encoders_word_vectors_are_the_default():
    assert accuracy(fit("linear-svc", features="vectors")) > 0.9


def test_padding_is_proposed_or_read_and_then_saved(write, tmp_path):
    assert fit("ridge", cleaning="no-padding").model.features.padding == {"today", "time"}
    fit("ridge", padding=str(write("list.txt", "Rivers  # mine\n"))).save(tmp_path / "model")
    model = Trained.load(tmp_path / "model")
    assert "today" in model.model.features.terms
    pair = next(term for term in model.model.features.terms if " " in term)
    assert (model.predict([pair]) == model.predict([pair.replace(" ", " river ")])).all()


def test_grid_search_takes_the_best_point_on_validation_rows(monkeypatch):
    from dataclasses import replace

    stunted = replace(CLASSICAL["decision-tree"], parameters={"max_depth": 1}, grid=[{"max_depth": [2, 30]}])
    monkeypatch.setitem(CLASSICAL, "decision-tree", stunted)
    assert fit("decision-tree", 3).model.estimator.chosen is None
    assert fit("decision-tree", 3, grid=True).model.estimator.chosen == {"max_depth": 30}


@pytest.mark.parametrize("name", [name for name, row in CLASSICAL.items() if row.grid])
def test_each_grid_runs(name):
    steps = []
    run = Run(settings={"grid": True}, progress=lambda *step: steps.append(step))
    assert accuracy(Trained.fit(name, examples(40), examples(10, seed=1), run)) > 0.7
    assert steps[-1][1] == steps[-1][2] > 3


def test_xgboost_stops_when_validation_rows_gain_nothing():
    validation = examples(30, seed=1)
    validation.labels[:] = 1 - validation.labels
    assert Trained.fit("xgboost", examples(90), validation, Run()).model.estimator.fitted.best_iteration == 0


@pytest.mark.parametrize("name", ["linear-svc", "xgboost"])
def test_no_validation_rows(name):
    assert accuracy(Trained.fit(name, examples(90), examples(0), Run(settings={"grid": True}))) > 0.9


def test_a_sample_keeps_a_rare_class():
    labels = (np.arange(5000) < 50).astype(int)
    assert np.bincount(Rows(np.zeros((5000, 1)), labels).sample(1000, 0).labels).tolist() == [990, 50]


@pytest.mark.parametrize(("name", "classes"), [("linear-svc", 2), ("ridge", 2), ("logistic-regression", 3)])
def test_evidence_points_at_the_words_as_written(name, classes):
    text = "In the garden they were STRANGLING and t0rturing"
    evidence = fit(name, classes, ngrams=1).detect(text).kind.evidence
    assert {item.words for item in evidence} == {("STRANGLING",), ("t0rturing",)}
    assert all(text[slice(*item.spans[0])] == item.words[0] for item in evidence)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "words"}, "Choose from: tfidf"),
        ({"cleaning": "deep"}, "raw, clean, no-padding"),
        ({"ngrams": 0}, "1, 2, 3"),
        ({"columns": 0}, "from 1 up"),
        ({"padding": "absent.txt"}, "Cannot read the list"),
        ({"features": "vectors", "vectors": "absent.txt"}, "absent.txt"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        fit("random-forest", **settings)


@pytest.mark.parametrize(
    ("name", "train", "message"),
    [
        ("ridge", Examples("kind", ("no", "yes"), ["123", "the"], np.arange(2)), "No text has a word"),
        ("ridge", examples(2, 3), "No training row is 'scam'"),
        ("k-neighbors", examples(4), "needs 5 training rows"),
    ],
)
def test_too_little_to_learn_from(name, train, message):
    with pytest.raises(InputError, match=message):
        Trained.fit(name, train, train, Run())


@pytest.mark.parametrize(("foreign", "message"), [(random.Random(), "Untrusted"), ({}, "holds no LinearSVC")])
def test_a_foreign_classifier_is_refused_even_with_a_true_manifest(foreign, message, tmp_path):
    import skops.io

    model = fit("linear-svc")
    with saving.whole_folder(tmp_path / "model", model._facts()) as folder:
        model.model.save(folder)
        skops.io.dump(foreign, folder / "classifier.skops")
    with pytest.raises(ModelError, match=message):
        Trained.load(tmp_path / "model")
