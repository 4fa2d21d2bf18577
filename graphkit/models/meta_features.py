"""The meta-features of CanarDeep that a post's text gives."""

from collections.abc import Mapping

import polars as pl

# Links and handles have capitals and marks that are not the author's.
_written = pl.col("text").str.replace_all(r"https?://\S+|@\w+", "")
_MARKS = {"question_mark": "?", "exclamation_mark": "!", "period": ".", "colon": ":", "comma": ","}

META_FEATURES: Mapping[str, pl.Expr] = {
    "capital_ratio": _written.str.count_matches(r"\p{Lu}") / _written.str.count_matches(r"\p{L}").clip(1),
    "word_count": _written.str.count_matches(r"\S+").log1p(),
    **{name: _written.str.contains(mark, literal=True) for name, mark in _MARKS.items()},
}
