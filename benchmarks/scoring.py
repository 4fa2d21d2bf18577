"""Both systems' scores as columns, and paired intervals for comparing them."""

import numpy as np
import polars as pl
from scipy.stats import bootstrap
from sklearn.metrics import average_precision_score

from benchmarks import detoxify
from graphkit.detection.heads import FACETS, TASKS
from graphkit.detection.results import Detector


def with_graphkit(rows: pl.DataFrame, detector: Detector) -> pl.DataFrame:
    """Add the whole default path's `graphkit_<task>`, `graphkit_<task>_flagged` and facets."""
    found = [
        {f"graphkit_{task}": result.tasks[task].score for task in TASKS}
        | {f"graphkit_{task}_flagged": result.tasks[task].flagged for task in TASKS}
        | {f"graphkit_{facet}": getattr(result.extremism, facet) for facet in FACETS}
        | {"graphkit_reported": result.threat.reported}
        for result in detector.detect_many(rows["text"])
    ]
    return rows.hstack(pl.DataFrame(found, infer_schema_length=None))


def with_scores(rows: pl.DataFrame, detector: Detector) -> pl.DataFrame:
    """Add graphkit's columns and Detoxify's. Detoxify flags from 0.5."""
    for task, scores in detoxify.scores(rows["text"].to_list()).items():
        rows = rows.with_columns(
            pl.Series(f"detoxify_{task}", scores), pl.Series(f"detoxify_{task}_flagged", scores >= 0.5)
        )
    return with_graphkit(rows, detector)


def compare(rows: pl.DataFrame, task: str, label: str, peer: str = "detoxify") -> str:
    """Cells of a table: positives, each system's average precision, and the ratio of their errors (1 - AP).

    The intervals are 95% percentile intervals over 1,000 resamples of the rows, the same for both systems.
    """
    rows = rows.filter(pl.col(label).is_not_null())
    data = (
        rows[label].cast(pl.Int8).to_numpy(),
        rows[f"{peer}_{task}"].to_numpy(),
        rows[f"graphkit_{task}"].to_numpy(),
    )

    def figures(truth: np.ndarray, theirs: np.ndarray, ours: np.ndarray) -> list[float]:
        other, own = average_precision_score(truth, theirs), average_precision_score(truth, ours)
        return [other, own, (1 - own) / (1 - other)]

    low, high = bootstrap(data, figures, paired=True, n_resamples=1000, method="percentile", rng=0).confidence_interval
    cells = [f"{value:.3f} ({a:.2f} to {b:.2f})" for value, a, b in zip(figures(*data), low, high, strict=True)]
    return " | ".join([f"{data[0].sum()} of {rows.height:,}", *cells])
