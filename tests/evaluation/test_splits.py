import random
from itertools import combinations, product

import numpy as np
import pytest

from graphkit.errors import InputError
from graphkit.evaluation.labelled import read_labelled
from graphkit.evaluation.labels import Notes
from graphkit.evaluation.plan import Plan
from graphkit.evaluation.splits import Splitter
from graphkit.readers.fields import Options
from tests.evaluation.invented import WORDS, changed, posts


def splitter(rows, split=None, *, seed=0, near=True, **sizes):
    notes, plan = Notes(lambda message: None), Plan.of(split, None, None, near, seed, **sizes)
    return Splitter(read_labelled(rows, "threat", None, plan, Options(), notes), plan, notes), notes.kept


def sides(rows, fold, column):
    return [[rows[row][column] for row in side] for side in (fold.train, fold.validation, fold.test)]


def test_a_stratified_split_keeps_the_shares_and_follows_its_seed():
    rows = posts(400)
    first, again, other = (splitter(rows, seed=seed)[0].folds()[0] for seed in (1, 1, 2))
    assert [(side.count("yes"), len(side)) for side in sides(rows, first, "threat")] == [(68, 272), (12, 48), (20, 80)]
    assert first.test.tolist() == again.test.tolist() != other.test.tolist()


@pytest.mark.parametrize(
    ("split", "folds"), [*product(("stratified", "by-author", "by-event", "by-time"), (None, 3)), ("by-column", None)]
)
def test_no_copy_stands_on_two_sides(split, folds):
    chance, rows = random.Random(0), posts(300)
    for row, source in zip(rows[200:], chance.choices(rows[:200], k=100), strict=True):
        row.update(id=source["id"], threat=source["threat"], text=f"RT @a: {changed(chance, source['text'], 2)}")
    made, notes = splitter(rows, split, folds=folds)
    found = made.folds()
    for fold in found:
        assert all(set(one).isdisjoint(other) for one, other in combinations(sides(rows, fold, "id"), 2))
    assert any(fold.dropped for fold in found) == any("with a copy" in note for note in notes)
    assert any(fold.dropped for fold in found) == (split != "stratified")
    whole = made.whole()
    assert set(sides(rows, whole, "id")[0]).isdisjoint(sides(rows, whole, "id")[1])


@pytest.mark.parametrize(("column", "folds", "count"), [("author", 4, 4), ("event", None, 5), ("event", 2, 2)])
def test_groups_stay_whole_and_each_row_is_tested_once(column, folds, count):
    rows = posts()
    found = splitter(rows, f"by-{column}", folds=folds)[0].folds()
    assert len(found) == count
    assert sorted(np.concatenate([fold.test for fold in found])) == list(range(200))
    for fold in found:
        train, validation, test = map(set, sides(rows, fold, column))
        assert test.isdisjoint(train | validation)
        assert train.isdisjoint(validation) or count == 2


def test_by_time_learns_only_from_the_past():
    rows = posts()
    random.Random(0).shuffle(rows)
    for fold in splitter(rows, "by-time", folds=2)[0].folds():
        train, validation, test = sides(rows, fold, "created_at")
        assert max(train) < min(validation) <= max(validation) < min(test)


def test_the_users_marks_are_followed_and_training_leaves_their_test_rows_out():
    rows = posts()
    made, _ = splitter(rows, "by-column")
    for fold in (*made.folds(), made.whole()):
        assert list(map(set, sides(rows, fold, "split"))) == [{"train", "Train"}, {"dev"}, {"TEST"}]


def test_one_much_copied_text_or_busy_author_does_not_unbalance_the_split():
    rows = posts()
    assert 35 <= len(set(sides(many := rows + [rows[1]] * 5000, splitter(many)[0].folds()[0], "id")[2])) <= 45
    busy = rows + [row | {"author": "busy"} for row in posts(1000, seed=1)]
    train, _, test = map(set, sides(busy, splitter(busy, "by-author")[0].folds()[0], "author"))
    assert len(train) > 2 * len(test) > 2


def test_a_chain_can_be_split_and_no_link_crosses():
    rows = [{"text": " ".join(WORDS[2 * at : 2 * at + 12]), "threat": at // 50 % 2} for at in range(400)]
    [fold] = splitter(rows)[0].folds()
    assert 60 < len(fold.test) < 100
    assert len(fold.train) > 150
    assert np.abs(fold.test[:, None] - np.r_[fold.train, fold.validation]).min() > 1


def test_three_rows_of_a_class_are_enough_for_three_sides():
    rows = [row | {"threat": number < 3} for number, row in enumerate(posts())]
    made, notes = splitter(rows)
    assert [side.count(True) for side in sides(rows, made.folds()[0], "threat")] == [1, 1, 1]
    assert "hold 1 of 'yes'" in notes[0]


def test_a_class_of_near_copies_is_tested_only_when_asked():
    chance, rows = random.Random(0), posts()
    text = rows[0]["text"]
    for row in rows[::4]:
        row["text"] = changed(chance, text, 1)
    with pytest.raises(InputError, match=r"has 50, which are copies or near-copies of 1.*--split-near-copies"):
        splitter(rows)[0].folds()
    assert sides(rows, splitter(rows, near=False)[0].folds()[0], "threat")[2].count("yes") == 10
    made, notes = splitter(rows)
    assert "yes" in sides(rows, made.whole(), "threat")[1]
    assert "too sure" in notes[0]


@pytest.mark.parametrize(
    ("change", "split", "sizes", "message"),
    [
        (lambda row: {"threat": row["id"] < 2}, None, {}, "'yes' is too small to split"),
        (lambda row: {"threat": row["id"] < 4}, None, {"folds": 5}, "lower --folds"),
        (lambda row: {"author": None}, "by-author", {}, "--author-column"),
        (lambda row: {"author": "one"}, "by-author", {}, "needs 2 different authors"),
        (lambda row: {"created_at": "soon"}, "by-time", {}, "--time-column"),
        (lambda row: {"threat": row["id"] < 20}, "by-time", {}, "Every test row"),
        (lambda row: {"threat": row["event"] == "event1"}, "by-event", {}, "no row of 'yes' to learn from when"),
        (lambda row: {"split": "train"}, "by-column", {}, "marked 'test'"),
        (lambda row: {}, "by-column", {"folds": 2}, "Leave out --folds"),
        (lambda row: {}, "by-mood", {}, "no split 'by-mood'"),
        (lambda row: {}, None, {"folds": 1}, "2 or more"),
        (lambda row: {}, None, {"test_share": 20.0}, "between 0 and 1"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(change, split, sizes, message):
    with pytest.raises(InputError, match=message):
        splitter([row | change(row) for row in posts()], split, **sizes)[0].folds()
