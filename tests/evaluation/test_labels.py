import numpy as np
import pytest

from graphkit.errors import InputError
from graphkit.evaluation.labels import class_names, ordered_classes


def read(values, task="threat", positive=None):
    notes = []
    names = class_names(task, values, notes.append)
    return names, ordered_classes(task, [name for name in names if name], positive, notes.append), notes


def test_every_spelling_of_yes_and_no_is_one_class():
    yes, no = ["Yes", "yes", " Y ", 1, 1.0, "1.0", True, "TRUE", np.True_], ["No", "n", 0, 0.0, False]
    gaps = [None, "", " ", "NA", float("nan"), "None", "n/a"]
    names, classes, notes = read(yes + no + gaps)
    assert names == ["yes"] * len(yes) + ["no"] * len(no) + [None] * len(gaps)
    assert classes == ("no", "yes")
    assert "as the one class 'yes'" in notes[0]


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (["Hate speech", "hate  speech", "Hate speech", "HateSpeech", "none", "Spam"], ("Hate speech", "none", "Spam")),
        ([0, 1, 1.0, "2.0", 2], ("0", "1", "2")),
        (["f", "T", "true"], ("no", "yes")),
        (["N", "F", "T"], ("F", "N", "T")),
        (["yes", "Y", "no", "maybe"], ("maybe", "no", "yes")),
    ],
)
def test_other_classes_keep_their_names(values, classes):
    assert read(values)[1] == classes


@pytest.mark.parametrize(
    ("values", "positive", "wanted"),
    [
        (["abuse", "abuse", "normal"], None, "abuse"),
        (["extremist", "extremist", "Non-extremist"], None, "extremist"),
        (["Threat", "Threat", "joke"], None, "Threat"),
        ([1, 1, -1], None, "1"),
        (["rumour", "rumour", "false"], None, "rumour"),
        (["abuse", "normal"], " NORMAL", "normal"),
        (["yes", "no"], 0, "no"),
    ],
)
def test_the_class_to_find_comes_second(values, positive, wanted):
    _, classes, notes = read(values, positive=positive)
    assert (classes[1], notes) == (wanted, [])


def test_with_no_other_clue_the_rarer_class_is_chosen_aloud():
    _, classes, notes = read(["cat", "dog", "dog"])
    assert classes == ("dog", "cat")
    assert "--positive" in notes[0]


@pytest.mark.parametrize(
    ("values", "positive", "message"),
    [
        (["Yes", "yes", 1, None], None, "only the class 'Yes'"),
        ([None, "NA"], None, "no labels"),
        (list(range(40)), None, "like ids"),
        ([number / 10 for number in range(10)] * 9, None, "continuous numbers"),
        ([["a", "b"], "a"], None, "one label"),
        (["a", "b"], "c", "no class 'c'"),
        (["a", "b", "c"], "a", "for two classes"),
    ],
)
def test_a_column_that_holds_no_classes_is_refused(values, positive, message):
    with pytest.raises(InputError, match=message):
        read(values, positive=positive)
