import numpy as np
import pytest

pytest.importorskip("sklearn")

from graphkit.models.contract import Examples, Run
from graphkit.models.sentiment import opinion
from graphkit.models.trained import Trained

KIND = ["a wonderful happy day", "what a great friend", "lovely and beautiful work"]
CRUEL = ["a horrible disgusting day", "what an evil friend", "awful and stupid work"]


def test_polarity_and_subjectivity():
    assert opinion("The neighbours are unhappy") == (-0.6, 0.9)
    assert opinion("The bus leaves at noon") == (0, 0)


@pytest.mark.parametrize("name", ["vader", "textblob"])
@pytest.mark.parametrize("labels", [[0, 1], [1, 0]])
def test_it_learns_which_way_sentiment_points_and_reloads(name, labels, tmp_path):
    train = Examples("extremism", ("no", "yes"), (KIND + CRUEL) * 2, np.tile(np.repeat(labels, 3), 2))
    model, unseen = Trained.fit(name, train, train, Run()), ["the best, excellent", "terrible, nasty", "\ud83d"]
    assert model.decide(model.predict(unseen)).tolist()[:2] == labels
    model.save(tmp_path)
    assert (Trained.load(tmp_path).predict(unseen) == model.predict(unseen)).all()
