"""A classifier of the table over rows of numbers: fitting, grid search, probabilities and the saved form."""

import copy
import pkgutil
import warnings
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from joblib import parallel_config
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import chi2
from sklearn.metrics import average_precision_score, f1_score, log_loss
from sklearn.model_selection import ParameterGrid

from graphkit.errors import InputError
from graphkit.models.calibration import enough_to_fit
from graphkit.models.classical_table import CLASSICAL
from graphkit.models.contract import Examples, Run
from graphkit.models.features import Matrix

_TRUSTED = [
    "scipy.sparse._csr.csr_matrix",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
]
"""The types that a saved classifier may hold beyond skops's own list. A file never adds to them."""

_BATCH = 500  # Rows at once, which bounds the memory of dense rows and of k-neighbors' distances.
_SEARCH_ROWS = 3000
_RARE = 200  # A sample keeps so many rows of each class that has them.
_EPOCHS, _EPOCH_PATIENCE, _TREE_PATIENCE = 200, 2, 20
_LEAST_STEPS = 500  # Adam's default rate needs about so many, however few the rows.
_NO_VOTE = 0.001  # Trees and neighbours give chances of exactly 0, which have no logarithm.


class Rows(NamedTuple):
    matrix: Matrix
    labels: NDArray[np.int64]

    @classmethod
    def of(cls, examples: Examples, vectorise: Callable[[Sequence[str]], Matrix]) -> Self:
        return cls(vectorise(examples.texts) if len(examples) else None, examples.labels)

    def sample(self, most: int | None, seed: int) -> "Rows":
        """About `most` rows, with the classes in their shares."""
        if most is None or len(self.labels) <= most:
            return self
        order = np.random.default_rng(seed).permutation(len(self.labels))
        classes = (order[self.labels[order] == label] for label in np.unique(self.labels))
        kept = np.sort(np.concatenate([rows[: max(len(rows) * most // len(order), _RARE)] for rows in classes]))
        return Rows(self.matrix[kept], self.labels[kept])


def check_classifier(name: str, examples: Examples) -> None:
    """Raise if its library is missing, or the rows are too few."""
    pkgutil.resolve_name(CLASSICAL[name].path)
    pkgutil.resolve_name("skops")
    counts = np.bincount(examples.labels, minlength=len(examples.classes))
    if not counts.all():
        raise InputError(f"No training row is {examples.classes[counts.argmin()]!r}. Label more rows of that class.")
    if len(examples) < (least := CLASSICAL[name].parameters.get("n_neighbors", 0)):
        raise InputError(f"{name} needs {least} training rows, and has {len(examples)}. Label more rows.")


def _descend(network: Any, train: Rows, validation: Rows) -> Any:
    """MLPClassifier's own early stopping splits the training rows again, and watches accuracy."""
    best, best_epoch, kept, classes = np.inf, 0, network, np.unique(train.labels)
    first = min(_LEAST_STEPS * 200 // len(train.labels), _EPOCHS // 2)
    for epoch in range(_EPOCHS):
        network.partial_fit(*train, classes=classes)
        loss = log_loss(validation.labels, network.predict_proba(validation.matrix), labels=classes)
        if loss < best:
            best, best_epoch, kept = loss, epoch, copy.deepcopy(network)
        elif epoch - best_epoch >= _EPOCH_PATIENCE and epoch >= first:
            break
    return kept


def _fit(name: str, parameters: dict[str, Any], train: Rows, validation: Rows, seed: int) -> Any:
    fitted = pkgutil.resolve_name(CLASSICAL[name].path)(**{**CLASSICAL[name].parameters, **parameters})
    known = fitted.get_params()
    threaded = "n_jobs" in known and "n_estimators" in known
    if "random_state" in known:
        fitted.set_params(random_state=seed % 2**32)
    if threaded:
        fitted.set_params(n_jobs=-1)
    if CLASSICAL[name].dense and sparse.issparse(train.matrix):
        train = Rows(train.matrix.astype(np.float32).toarray(), train.labels)
    # Threads, because each worker process would hold its own copy of the rows.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), parallel_config("threading"):
        if name == "mlp" and len(validation.labels):
            fitted = _descend(fitted, train, validation)
        elif name == "xgboost" and len(validation.labels):
            fitted.set_params(early_stopping_rounds=_TREE_PATIENCE).fit(*train, eval_set=[validation], verbose=False)
        else:
            fitted.fit(*train)
    # Threads add the trees' votes up in any order, which changes the last digit.
    return fitted.set_params(n_jobs=1) if threaded else fitted


def _values(name: str, fitted: Any, matrix: Matrix) -> NDArray[np.float64]:
    """Shape (rows, classes): the classifier's support for each class, on a scale like that of log-odds."""
    batches = []
    for start in range(0, matrix.shape[0], _BATCH):
        rows = matrix[start : start + _BATCH]
        if CLASSICAL[name].dense and sparse.issparse(rows):
            rows = rows.toarray()
        if hasattr(fitted, "decision_function"):
            values = fitted.decision_function(rows)
        elif hasattr(fitted, "predict_joint_log_proba"):
            values = fitted.predict_joint_log_proba(rows)
        else:
            values = np.log(fitted.predict_proba(rows).astype(np.float64) + _NO_VOTE)
        batches.append(np.stack([np.zeros_like(values), values], 1) if values.ndim == 1 else values)
    # Gaussian naive Bayes divides by zero where no feature varies.
    return np.nan_to_num(np.concatenate(batches).astype(np.float64))


def _search(name: str, train: Rows, validation: Rows, run: Run) -> dict[str, Any]:
    """The grid's best point on the validation rows: by average precision for two classes, else by macro F1."""
    points: list[dict[str, Any]] = [{}, *ParameterGrid(list(CLASSICAL[name].grid))]
    train, merits = train.sample(_SEARCH_ROWS if CLASSICAL[name].slow else None, run.seed), []
    for done, point in enumerate(points, 1):
        values = _values(name, _fit(name, point, train, validation, run.seed), validation.matrix)
        if values.shape[1] == 2:
            merits.append(average_precision_score(validation.labels, values[:, 1] - values[:, 0]))
        else:
            merits.append(f1_score(validation.labels, values.argmax(1), average="macro"))
        run.progress(f"Searching {name}", done, len(points))
    return points[int(np.argmax(merits))]


def _sharpness(values: NDArray[np.float64], labels: NDArray[np.int64]) -> float:
    """Temperature scaling (Guo et al., 2017). Softened labels keep a clean split from giving certainty."""
    wanted = (np.eye(values.shape[1])[labels] * len(labels) + 1) / (len(labels) + values.shape[1])
    best = optimize.minimize_scalar(
        lambda power: -(wanted * special.log_softmax(values * 10**power, 1)).sum(), bounds=(-4, 1)
    )
    return float(10**best.x)


def _shaped(name: str, columns: list[int] | None, matrix: Matrix) -> Matrix:
    if columns is not None:
        return matrix[:, columns]
    if CLASSICAL[name].positive and not sparse.issparse(matrix):
        return np.maximum(np.hstack([matrix, -matrix]), 0)
    return matrix


@dataclass(frozen=True, eq=False)
class Estimator:
    name: str
    fitted: Any
    """The library's own object."""
    columns: list[int] | None = field(repr=False)
    chosen: dict[str, Any] | None
    """What the grid search changed, where there was one."""
    sharpness: float = 1.0

    @classmethod
    def fit(
        cls, name: str, train: Rows, validation: Rows, run: Run, *, grid: bool = False, columns: int | None = None
    ) -> Self:
        """`columns` is the most sparse features to keep."""
        kept = None
        if columns and sparse.issparse(train.matrix) and train.matrix.shape[1] > columns:
            kept = sorted(np.argsort(-np.nan_to_num(chi2(*train)[0]), kind="stable")[:columns].tolist())
        train, judged = Rows(_shaped(name, kept, train.matrix), train.labels), len(validation.labels) > 0
        if judged:
            validation = Rows(_shaped(name, kept, validation.matrix), validation.labels)
        chosen = _search(name, train, validation, run) if grid and judged and CLASSICAL[name].grid else None
        found = cls(name, _fit(name, chosen or {}, train, validation, run.seed), kept, chosen)
        if not enough_to_fit(validation.labels):
            return found
        return replace(found, sharpness=_sharpness(_values(name, found.fitted, validation.matrix), validation.labels))

    def predict(self, matrix: Matrix) -> NDArray[np.float64]:
        values = _values(self.name, self.fitted, _shaped(self.name, self.columns, matrix))
        return np.asarray(special.softmax(values * self.sharpness, 1))

    @property
    def is_linear(self) -> bool:
        return "coef_" in vars(self.fitted)

    def pulls(self, row: Matrix) -> dict[int, float]:
        """From a linear classifier, what each column of one sparse row adds to the second or the likeliest class."""
        weights = np.atleast_2d(self.fitted.coef_)
        towards = weights[0 if len(weights) == 1 else self.predict(row).argmax()]
        return dict(zip(row.indices.tolist(), (row.data * towards[row.indices]).tolist(), strict=True))

    @cached_property
    def _archive(self) -> bytes:
        """Kept, because skops never writes the same bytes twice, and a model's version is their digest."""
        import skops.io

        return bytes(skops.io.dumps(self.fitted, compression=zipfile.ZIP_DEFLATED, compresslevel=1))

    def save(self, stem: Path) -> None:
        facts = {key: getattr(self, key) for key in ("name", "columns", "chosen", "sharpness")}
        stem.with_suffix(".json").write_bytes(orjson.dumps(facts))
        if self.name == "xgboost":
            self.fitted.save_model(stem.with_suffix(".ubj"))
        else:
            stem.with_suffix(".skops").write_bytes(self._archive)

    @classmethod
    def load(cls, stem: Path) -> Self:
        import skops.io

        facts = orjson.loads(stem.with_suffix(".json").read_bytes())
        kind = pkgutil.resolve_name(CLASSICAL[facts["name"]].path)
        if facts["name"] == "xgboost":
            fitted = kind()
            fitted.load_model(stem.with_suffix(".ubj"))
        elif type(fitted := skops.io.load(stem.with_suffix(".skops"), trusted=_TRUSTED)) is not kind:
            raise ValueError(f"it holds no {kind.__name__}")
        return cls(fitted=fitted, **facts)
