import random
from functools import cache

import numpy as np
import pytest

from graphkit.errors import InputError, ModelError
from graphkit.models.catalogue import model_class
from graphkit.models.contract import Examples, Run
from graphkit.models.trained import Trained
from graphkit.models.windows import Vocabulary, placed_words

torch = pytest.importorskip("torch")

NAMES = ["lstm-cnn", "cnn", "lstm", "gru", "fasttext", "han"]
FILLER = "garden river bread window music coffee train paper yellow morning table cloud".split()
CUES = {"none": FILLER, "threat": ["stab", "shoot"], "scam": ["wire", "invest"]}
BINARY = ("none", "threat")
SMALL = {"epochs": 1, "units": 12, "rate": 0.02, "buckets": 500}
ODD = [
    "",
    "  ",
    "the",
    "stab",
    "😀🔪",
    "Я тебя найду",
    "我会找到你",
    "\ud800 river",
    "...",
    "river. " * 7,
    "cloud " * 90,
]


def filler(count, chance):
    return chance.choices(FILLER, k=count)


def examples(count, seed, classes=BINARY):
    chance, labels, texts = random.Random(seed), np.arange(count) % len(classes), []
    for label in labels:
        words = [*filler(chance.randint(2, 9), chance), chance.choice(CUES[classes[label]]), "."]
        texts.append(" ".join(chance.sample(words, len(words))))
    return Examples("harm", classes, texts, labels)


def fit(name, classes=BINARY, seed=0, **settings):
    if "vectors" not in settings:
        settings |= {"vectors": "random", "embedding": 16}
    run = Run(seed, "cpu", settings=SMALL | settings)
    return Trained.fit(name, examples(100, 1, classes), examples(20, 2, classes), run)


@cache
def usual(name):
    return Trained.fit(name, examples(100, 1), examples(20, 2), Run(device="cpu"))


def accuracy(trained):
    fresh = examples(90, 3, trained.classes)
    return (trained.decide(trained.predict(fresh.texts)) == fresh.labels).mean()


@pytest.mark.parametrize("name", NAMES)
class TestEveryModel:
    def test_the_defaults_learn_from_a_hundred_rows(self, name):
        assert accuracy(usual(name)) > 0.9

    def test_it_learns_three_classes(self, name):
        assert accuracy(fit(name, tuple(CUES), epochs=3)) > 0.9

    def test_a_text_scores_the_same_alone_and_among_others(self, name):
        model, texts = usual(name).model, [*ODD, *examples(10, 4).texts]
        together = model.predict(texts)
        assert together.sum(1) == pytest.approx(1)
        assert np.abs(together - [model.predict([text])[0] for text in texts]).max() < 1e-12
        assert np.abs(model.vectors(texts) - [model.vectors([text])[0] for text in texts]).max() < 1e-6
        assert model.vectors([]).shape == (0, model.vectors(texts).shape[1])

    def test_it_reloads_to_identical_scores(self, name, tmp_path):
        trained, state = usual(name), torch.get_rng_state()
        trained.save(tmp_path / "model")
        loaded = Trained.load(tmp_path / "model")
        assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}
        assert np.array_equal(loaded.model.predict(ODD), trained.model.predict(ODD))
        assert list(loaded.detect_many(ODD)) == list(trained.detect_many(ODD))
        assert torch.equal(state, torch.get_rng_state())

    def test_the_seed_alone_decides_the_model(self, name):
        first = fit(name).model.predict(ODD)
        torch.rand(1)
        state = torch.get_rng_state()
        assert np.array_equal(first, fit(name).model.predict(ODD))
        assert torch.equal(state, torch.get_rng_state())
        assert not np.array_equal(first, fit(name, seed=1).model.predict(ODD))

    def test_a_threat_is_found_anywhere_in_a_long_post(self, name):
        words = filler(200, random.Random(0))
        posts = [" ".join([*words[:at], "stab and shoot", *words[at:]]) for at in (0, 101, 200)]
        calm, *threats = usual(name).model.predict([" ".join(words), *posts])[:, 1]
        assert min(threats) > max(calm, 0.5)


@pytest.mark.parametrize("name", ["lstm-cnn", "han"])
def test_a_huge_post_is_read_to_its_end_a_part_at_a_time(name):
    model, sizes = fit(name).model, []
    model.network.register_forward_pre_hook(lambda _, given: sizes.append(len(given[0].ids)))
    assert (
        model.predict(["window river " * 20_000 + "garden bread music coffee table cloud paper train stab"])[0, 1] > 0.5
    )
    assert max(sizes) < 5000 < 40_000 < sum(sizes)


def test_training_learns_from_the_ends_of_long_posts():
    chance, labels = random.Random(0), np.arange(240) % 2
    rows = Examples("harm", BINARY, [" ".join(filler(30, chance) + ["stab"] * label) for label in labels], labels)
    run = Run(device="cpu", settings=SMALL | {"length": 8, "epochs": 2})
    trained = Trained.fit("lstm-cnn", rows.take(range(160)), rows.take(range(160, 200)), run)
    assert (trained.decide(trained.predict(rows.texts[200:])) == labels[200:]).mean() > 0.9


def test_of_three_classes_the_least_harmless_window_counts():
    assert fit("cnn", tuple(CUES)).detect("window river " * 30 + "garden " * 12 + "invest").harm.label == "scam"


@pytest.mark.parametrize("length", [1, 2, 7, 8])
def test_windows_leave_no_word_out(length):
    vocabulary = Vocabulary(("river",), length, False)
    for count in range(1, 30):
        windows = list(vocabulary.windows("river river. " * (count // 2) + "river" * (count % 2)))
        assert {window.start + at for window in windows for at in range(len(window.ids))} == set(range(count))
        assert all(0 < len(window.ids) == sum(window.sentences) <= length for window in windows)


def test_sentences_end_at_stops_and_new_lines():
    text = "The dogs ran, barking! Cats sat\nIt rained"
    assert [(word.text, text[slice(*word.sentence)]) for word in placed_words(text, False)] == [
        *((word, "The dogs ran, barking!") for word in ("dogs", "ran", "barking")),
        *((word, "Cats sat") for word in ("cats", "sat")),
        ("rained", "It rained"),
    ]


def test_training_shows_progress_and_stops_when_validation_gets_worse():
    steps, validation = [], examples(20, 2)
    contrary = Examples("harm", BINARY, validation.texts, 1 - validation.labels)
    run = Run(device="cpu", progress=lambda *step: steps.append(step), settings=SMALL | {"epochs": 20})
    model_class("cnn").fit("cnn", examples(100, 1), contrary, run)
    name, done, total = steps[-1]
    assert (name, done) == ("Training cnn", total)
    assert 50 < len(steps) < total / 4


@pytest.mark.parametrize(("filters", "kernel", "pool"), [(2, 1, 1), (6, 3, 4), (9, 20, 20)])
def test_the_sweep_shapes_the_network(filters, kernel, pool):
    model = fit("lstm-cnn", filters=filters, kernel=kernel, pool=pool).model
    assert model.network.convolution.weight.shape == (filters, SMALL["units"], kernel)
    assert model.vectors(ODD).shape == (len(ODD), filters)


def test_fasttext_tells_word_order_by_its_ngrams():
    rows = Examples("harm", BINARY, ["dog bites man", "man bites dog"] * 20, np.arange(40) % 2)
    words, pairs = (
        model_class("fasttext").fit(
            "fasttext", rows, rows.take([]), Run(settings=SMALL | {"ngrams": ngrams, "epochs": 2})
        )
        for ngrams in (1, 2)
    )
    assert np.ptp(words.predict(rows.texts)[:, 1]) < 1e-9
    assert np.ptp(pairs.predict(rows.texts)[:, 1]) > 0.8


@pytest.mark.parametrize("before", ["", "Music morning table. " * 40], ids=["short", "long"])
def test_attention_points_into_the_original_text(before):
    text = f"{before}Yellow  coffee 🙂.\nThe garden ST4B river! Cloud paper."
    *words, sentence = usual("han").detect(text).harm.evidence
    assert (words[0].kind, words[0].words) == ("attention", ("ST4B",))
    assert (sentence.kind, sentence.words) == ("span", ("The garden ST4B river!",))
    assert all(item.words == (text[slice(*item.spans[0])],) for item in (*words, sentence))
    assert sum(item.weight for item in words) < 1.001
    assert usual("han").model.evidence("") == []


def test_the_hierarchy_takes_any_vectors_and_keeps_posts_apart():
    from graphkit.models.han import Hierarchy

    torch.manual_seed(0)
    hierarchy, words = Hierarchy(5, 3), torch.randn(9, 5)
    both = hierarchy(words, torch.tensor([2, 4, 3]), torch.tensor([2, 1]))
    assert [part.sum().item() for part in both.words.split([2, 4, 3])] == pytest.approx([1, 1, 1])
    assert [part.sum().item() for part in both.sentences.split([2, 1])] == pytest.approx([1, 1])
    states = hierarchy.words.gru(words[6:])[0]
    sentence = hierarchy.words.context(hierarchy.words.hidden(states).tanh()).softmax(0).T @ states
    assert torch.allclose(both.vectors[1], hierarchy.sentences.gru(sentence)[0][0], atol=1e-6)


def test_a_file_of_vectors_starts_the_embedding_and_is_not_needed_again(write, tmp_path):
    path = write("private-name.txt", "stab 1 -1 1\nriver -1 1 1\n")
    trained = fit("cnn", vectors=str(path), rate=1e-9)
    path.unlink()
    trained.save(tmp_path / "model")
    model = Trained.load(tmp_path / "model").model
    assert model.network.embedding.weight[model.plan.vocabulary.ids["stab"]].sign().tolist() == [1, -1, 1]
    assert "private-name" not in (tmp_path / "model" / "network.json").read_text()
    with pytest.raises(InputError, match="none of the posts' words"):
        fit("cnn", vectors=str(write("other.txt", "fleuve 1 2 3\n")))


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (Run(settings={"filters": 0}), "filters.*above 0"),
        (Run(settings={"filters": 2.5}), "filters.*like 16"),
        (Run(settings={"rate": float("nan")}), "rate.*above 0"),
        (Run(settings={"dropout": 1}), "less than 1"),
        (Run(settings={"vectors": "absent.bin"}), "Cannot read"),
        (Run(settings={"vectors": "encoder", "embedding": 8}), "vectors set the embedding"),
    ],
)
def test_check_refuses_a_bad_run(run, cause):
    with pytest.raises(InputError, match=cause):
        model_class("lstm-cnn").check("lstm-cnn", examples(10, 0), run)


def test_texts_without_words_are_refused():
    rows = Examples("harm", BINARY, ["", "the", "https://example.org", "!"], np.arange(4) % 2)
    with pytest.raises(InputError, match="nothing to learn"):
        Trained.fit("gru", rows, rows, Run())


def test_damaged_weights_are_refused(tmp_path):
    usual("cnn").save(tmp_path / "model")
    (tmp_path / "model" / "weights.safetensors").write_bytes(b"other")
    with pytest.raises(ModelError, match="damaged"):
        Trained.load(tmp_path / "model")
