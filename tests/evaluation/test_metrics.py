import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as reference

from graphkit.evaluation import figures, metrics
from graphkit.evaluation.metrics import Predictions, Truth


def truth_of(labels, units=None, folds=(slice(None),)):
    return Truth(labels, labels.max() + 1, folds, np.arange(len(labels)) if units is None else units)


def guesses(labels, skill, seed):
    """With many tied scores."""
    odds = np.random.default_rng(seed).integers(1, 9, (len(labels), labels.max() + 1))
    odds = odds + skill * np.eye(labels.max() + 1)[labels]
    return Predictions(odds / odds.sum(1, keepdims=True), odds.argmax(1))


def expected(labels, found):
    whole = np.eye(labels.max() + 1)[labels]
    scored = slice(int(labels.max() == 1), None)
    average = "binary" if labels.max() == 1 else "macro"
    return [
        reference.accuracy_score(labels, found.decided),
        *reference.precision_recall_fscore_support(labels, found.decided, average=average, zero_division=0)[:3],
        reference.roc_auc_score(whole[:, scored], found.chances[:, scored]),
        reference.average_precision_score(whole[:, scored], found.chances[:, scored]),
        reference.mean_squared_error(whole, found.chances),
    ]


@pytest.mark.parametrize("classes", [2, 4])
def test_figures_and_a_resample_of_them_agree_with_scikit_learn(classes):
    labels = np.random.default_rng(0).integers(classes, size=300)
    found = guesses(labels, 2, 1)
    assert metrics.scores(truth_of(labels), found) == pytest.approx(expected(labels, found))
    drawn = np.random.default_rng(7).integers(300, size=300)
    first = metrics.bootstrap(truth_of(labels), [found], 7)[0, :, 0]
    assert first == pytest.approx(expected(labels[drawn], Predictions(found.chances[drawn], found.decided[drawn])))
    roc, precision = figures.curves(truth_of(labels), found)
    assert [roc.mean(), precision.mean()] == pytest.approx(expected(labels, found)[4:6], abs=0.01)


def test_rows_are_ranked_within_their_fold_and_a_fold_of_one_class_is_passed_over():
    second = np.array([0.1, 0.2, 0.8, 0.9, 0.95, 0.95])
    truth = truth_of(np.array([0, 1, 0, 1, 0, 0]), folds=[slice(0, 2), slice(2, 4), slice(4, 6)])
    found = Predictions(np.stack([1 - second, second], 1), (second > 0.5).astype(int))
    assert metrics.scores(truth, found)[1:6] == pytest.approx([1 / 4, 1 / 2, 1 / 3, 1, 1])
    assert np.isnan(metrics.fold_scores(truth, found)[2, 1:6]).all()


def test_copies_do_not_narrow_an_interval():
    def width(truth, found):
        low, high = metrics.intervals(metrics.bootstrap(truth, [found], 0))[:, 0, 0]
        return high - low

    labels, units = np.arange(200) % 2, np.repeat(np.arange(200), 9)
    found = guesses(labels, 2, 0)
    right = np.mean(found.decided == labels)
    assert width(truth_of(labels), found) == pytest.approx(3.92 * (right * (1 - right) / 200) ** 0.5, rel=0.12)
    copied = Predictions(found.chances[units], found.decided[units])
    assert width(truth_of(labels[units], units), copied) == pytest.approx(width(truth_of(labels), found))


def test_the_luckiest_of_equal_models_does_not_beat_them_but_a_weak_one_is_beaten():
    labels = np.arange(400) % 2
    models = [guesses(labels, 3, seed) for seed in range(30)] + [guesses(labels, 3, 0), guesses(labels, 0, 0)]
    values = np.array([metrics.scores(truth_of(labels), found) for found in models])
    resampled = metrics.bootstrap(truth_of(labels), models, 0)
    for metric in ("f1", "mse"):
        beaten = metrics.beaten(metrics.merit(values, metric), metrics.merit(resampled, metric))
        assert beaten[-1]
        assert beaten[:-1].sum() <= 3


def test_friedman_agrees_with_scipy_and_takes_two_models_and_ties():
    merits = np.random.default_rng(0).integers(4, size=(6, 4)) + np.arange(4.0)
    assert metrics.friedman(merits)[1:] == pytest.approx(tuple(stats.friedmanchisquare(*merits.T)))
    ranks, statistic, _ = metrics.friedman(np.array([[0.9, 0.1]] * 5))
    assert (ranks.tolist(), statistic) == ([1, 2], 5)
    assert metrics.friedman(np.ones((3, 3)))[1:] == (0, 1)
