from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("sklearn")

from graphkit.errors import InputError
from graphkit.models.contract import Examples, Run
from graphkit.models.dictionaries import Dictionaries
from graphkit.models.trained import Trained

# Both traditions are invented.
ROWS = {
    "political": ["destroy the parliament", "burn every ballot", "crush the senate"],
    "religious/tide": ["destroy heretics for the Salt Mother", "burn heretics in holy brine", "crush heretics, brine"],
    "none": ["a picnic in the garden", "we thank the Salt Mother for the picnic", "a lantern in the garden"],
    "religious/ember": [
        "destroy heretics for the First Spark",
        "burn heretics by the lantern",
        "crush heretics, lantern",
    ],
}


def examples(classes=tuple(ROWS)):
    texts = [text for name in classes for text in ROWS[name] * 4]
    return Examples("extremism", classes, texts, np.repeat(range(len(classes)), 12))


@pytest.fixture
def folder(write):
    write("words/ember.txt", "# Invented.\nFirst Spark\nlantern\nash vigil\n")
    return write("words/tide.txt", "the salt mother\nbrine\nebb hymn\n").parent


def fit(folder, train=None, **settings):
    train = train or examples()
    return Trained.fit("cascade", train, train, Run(settings={"dictionaries": str(folder), **settings}))


def test_term_frequencies(folder):
    row = Dictionaries.read(folder).matrix(["Lanterns, a lantern and salt"]).toarray()[0]
    assert row[:4].tolist() == [1, 2 / 5, 0, 0]
    assert row[4:].sum() == 1


@pytest.mark.parametrize("classes", [tuple(ROWS), tuple(ROWS)[1:]])
def test_each_stage_decides_and_the_dictionaries_are_saved(classes, folder, tmp_path):
    model = fit(folder, examples(classes))
    model.save(tmp_path / "model")
    for path in folder.iterdir():
        path.unlink()
    loaded = Trained.load(tmp_path / "model")
    # No training row holds the last two phrases: only their dictionaries tell them apart.
    wanted = {
        "garden picnic": "none",
        "burn the senate ballot": "political",
        "crush heretics at the ash vigil": "religious/ember",
        "crush heretics at the ebb hymn": "religious/tide",
    }
    wanted = {text: label for text, label in wanted.items() if label in classes}
    assert {text: loaded.detect(text).extremism.label for text in wanted} == wanted
    assert (loaded.predict(list(wanted)) == model.predict(list(wanted))).all()


@pytest.mark.parametrize("text", ["we thank the Salt Mother in the garden", "burn every ballot of the senate, brine"])
def test_other_texts_are_given_no_tradition(text, folder):
    found = fit(folder).detect(text).extremism
    assert not found.label.startswith("religious")
    assert found.classes["religious/tide"] == found.classes["religious/ember"]


def test_doubt_about_the_type_does_not_clear_a_flagged_text(folder):
    first, second = (SimpleNamespace(predict=lambda texts, p=p: np.array([p])) for p in ([0.4, 0.6], [0.55, 0.45]))
    chances = replace(fit(folder).model, detector=first, types=second).predict(["anything"])
    assert tuple(ROWS)[chances.argmax()] == "political"
    assert chances.sum() == pytest.approx(1)


def test_what_it_cannot_use_is_refused(folder, write):
    with pytest.raises(InputError, match="religious/TRADITION"):
        fit(folder, examples(("none", "political")))
    with pytest.raises(InputError, match="needs your dictionaries"):
        fit("")
    with pytest.raises(InputError, match="holds no dictionary"):
        fit(folder / "absent")
    with pytest.raises(InputError, match="No religious text holds"):
        fit(write("other/a.txt", "walrus").parent)
    with pytest.raises(InputError, match="is empty"):
        fit(write("other/b.txt", "# Nothing yet.").parent)
    with pytest.raises(InputError, match="Choose from: decision-tree"):
        fit(folder, classifier="han")
