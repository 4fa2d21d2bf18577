"""scikit-learn's and XGBoost's classifiers, as one table. Reading it imports neither."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Classifier:
    path: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Those that differ from the library's own."""
    grid: Sequence[Mapping[str, Sequence[Any]]] = ()
    columns: int | None = None
    """It sees only so many terms, the best by chi-square, because its cost grows with each."""
    rows: int | None = None
    """It learns from a sample of a larger table, because its cost grows with the square of the rows."""
    slow: bool = False
    """Its grid is searched on a sample of the training rows."""
    dense: bool = False
    positive: bool = False
    """It cannot take a negative feature."""


_MANY = 10_000  # On validation rows, a forest's average precision was 0.68 with these, and 0.64 with `_FEW`.
_FEW = 2000  # As dense rows, 160 MB for 20,000 posts.
_BALANCED = {"class_weight": "balanced"}
_STRENGTHS = [0.03, 0.1, 0.3, 1, 3, 10]

# The grids of multinomial-nb, svm, random-forest and xgboost are Table 12 of the MIWS paper.
CLASSICAL = {
    "decision-tree": Classifier(
        "sklearn.tree.DecisionTreeClassifier", grid=[{"min_samples_leaf": [1, 3, 10]}], columns=_MANY
    ),
    "random-forest": Classifier(
        "sklearn.ensemble.RandomForestClassifier",
        grid=[{"max_depth": [300, 350, 400], "n_estimators": [80, 90, 100]}],
        columns=_MANY,
        slow=True,
    ),
    "extra-trees": Classifier("sklearn.ensemble.ExtraTreesClassifier", columns=_MANY),
    "mlp": Classifier("sklearn.neural_network.MLPClassifier", columns=_MANY),
    "dummy": Classifier("sklearn.dummy.DummyClassifier"),
    "adaboost": Classifier("sklearn.ensemble.AdaBoostClassifier", columns=_MANY),
    "sgd": Classifier("sklearn.linear_model.SGDClassifier", _BALANCED, [{"alpha": [1e-5, 1e-4, 1e-3]}]),
    "gradient-boosting": Classifier("sklearn.ensemble.GradientBoostingClassifier", columns=_MANY),
    "bagging": Classifier("sklearn.ensemble.BaggingClassifier", columns=_MANY),
    "linear-svc": Classifier("sklearn.svm.LinearSVC", _BALANCED | {"C": 0.3}, [{"C": _STRENGTHS}]),
    "gaussian-nb": Classifier("sklearn.naive_bayes.GaussianNB", {"var_smoothing": 0.01}, columns=_FEW, dense=True),
    "bernoulli-nb": Classifier("sklearn.naive_bayes.BernoulliNB", {"alpha": 0.1}, [{"alpha": [0.1, 0.5, 1]}]),
    "multinomial-nb": Classifier(
        "sklearn.naive_bayes.MultinomialNB", {"alpha": 0.1}, [{"alpha": [0.1, 0.5, 1]}], positive=True
    ),
    "ridge": Classifier("sklearn.linear_model.RidgeClassifier", _BALANCED, [{"alpha": _STRENGTHS}]),
    # scikit-learn has the algorithm only as a setting of SGD.
    "passive-aggressive": Classifier(
        "sklearn.linear_model.SGDClassifier", {"penalty": None, "learning_rate": "pa1", "eta0": 1.0}
    ),
    "k-neighbors": Classifier("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 5, "metric": "cosine"}),
    "logistic-regression": Classifier(
        "sklearn.linear_model.LogisticRegression",
        _BALANCED | {"alpha": 1 / 3, "max_iter": 1000},
        [{"alpha": [30, 10, 3, 1, 0.3, 0.1]}],
    ),
    "svm": Classifier(
        "sklearn.svm.SVC",
        _BALANCED,
        [
            {"kernel": ["linear"], "C": [1, 2, 3]},
            {"kernel": ["poly", "rbf"], "C": [1, 2, 3], "gamma": [1e-3, 1e-4, 1e-5]},
        ],
        rows=10_000,
        slow=True,
    ),
    "xgboost": Classifier(
        "xgboost.XGBClassifier",
        {"n_estimators": 600, "learning_rate": 0.1, "max_bin": 32},
        [{"learning_rate": [0.1, 0.01, 0.001], "max_depth": [4, 5, 6]}],
        columns=_FEW,
        slow=True,
    ),
}

THESIS = tuple(CLASSICAL)[:16]
"""The first sixteen above are Table 5.3 of the thesis, in its order."""
