"""The three models whose joint verdict the student learns. Each errs in its own way."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from graphkit.detection.heads import COLUMNS, HARMS
from training.corpora import WORK
from training.examples import DISPUTABLE
from training.verdicts import with_logits

FIRST, LARGE, STUDENT, NARROW = (WORK / name for name in ("first", "large", "student", "narrow"))
# For the two tasks, chosen on validation rows. The other outputs are the mean of the two encoders'.
_LARGE, _FIRST, _WORDS = 0.4, 0.3, 0.35


def with_word_logits(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `<task>_words`, from a TF-IDF model that prefers people's labels, and has not seen the row's own."""
    taught = rows.select(pl.col("read") | pl.col("set").is_in(DISPUTABLE)).to_series().to_numpy()
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True).fit(rows.filter(taught)["text"])
    present, model = words.transform(rows["text"]), LogisticRegression(alpha=0.25, solver="liblinear", random_state=0)
    for task in HARMS:
        label = pl.coalesce(pl.when(pl.col("set").is_in(DISPUTABLE)).then(f"public_{task}"), task)
        labels = rows.select(label).to_series()
        known = taught & labels.is_not_null().to_numpy()
        seen = (present[known], labels.filter(known))
        logits = model.fit(*seen).decision_function(present)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        logits[known] = cross_val_predict(model, *seen, cv=folds, method="decision_function")
        rows = rows.with_columns(pl.Series(f"{task}_words", logits))
    return rows


def joint_logits(rows: pl.DataFrame) -> NDArray[np.float32]:
    """Shape (rows, COLUMNS), for rows that `with_word_logits` gave."""
    large, first = (
        with_logits(rows, folder).select(f"{column}_logit" for column in COLUMNS).to_numpy()
        for folder in (LARGE, FIRST)
    )
    joint, tasks = (large + first) / 2, slice(len(HARMS))
    words = rows.select(f"{task}_words" for task in HARMS).to_numpy()
    joint[:, tasks] = _LARGE * large[:, tasks] + _FIRST * first[:, tasks] + _WORDS * words
    return np.asarray(joint, np.float32)
