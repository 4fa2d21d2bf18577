"""The numbers that describe a post, its author and its place in a thread."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.models.meta_features import META_FEATURES

_FORGOTTEN = 0.2  # The share of threads. Enough to learn from, and most keep what they have.
_FARTHEST = 4  # Standard deviations. Another platform's counts must not outweigh everything else.

# Wording that belongs to no one event. The lists are ours, and were written before any was measured.
_PHRASES = {
    "breaking": "breaking|urgent|just in|developing|update|alert|happening now",
    "hedge": "reportedly|allegedly|alleged|apparently|possibly|possible|appears?|believed|suspected|may|might|could",
    "hearsay": "reports?|reported|reporting|sources?|unconfirmed|rumou?r(?:s|ed)?|hearing|heard|claims?|witness(?:es)?",
    "attribution": "says?|said|according to|tells?|told|via",
    "official": "confirms?|confirmed|officials?|statement|announce[sd]?|press conference",
    "estimate": "at least|up to|as many as|several|multiple",
    "doubt": "is (?:this|that|it) (?:true|real|confirmed)|really|are you sure|source|proof|evidence|verif(?:y|ied)",
    "denial": "fake|false|hoax|not true|untrue|lies?|lying|wrong|debunked|incorrect|speculat(?:e|ion|ing)",
    "shock": "omg|oh no|oh my|wtf|wow|holy|horrible|terrible|awful|scary",
    "sympathy": "thoughts|prayers?|praying|rip|condolences|solidarity|tributes?|hearts?|stay safe",
    "opinion": "should|must|think|always|never|why|because|people",
    "agreement": "agreed?|exactly|well said|thanks?|love|great|lol",
    "first_person": "i|me|my|we|our|us",
    "second_person": "you|your|u",
    "negation": r"no|not|\w+n['’]t",
}
_text = pl.col("text")


def _log(count: pl.Expr) -> pl.Expr:
    return count.cast(pl.Float64).clip(0).log1p()


_STYLE = {
    **{name: _text.str.contains(rf"(?i)(?-u:\b)(?:{phrases})(?-u:\b)") for name, phrases in _PHRASES.items()},
    "link": _text.str.contains("https?://"),
    "hashtags": _log(_text.str.count_matches(r"#\w")),
    "number": _text.str.contains(r"(?:^|\s)[0-9]"),
    "quotation": _text.str.contains('["“]'),
}

BLOCKS: Mapping[str, Mapping[str, pl.Expr]] = {
    "post": {**META_FEATURES, **_STYLE},
    # CanarDeep's five.
    "profile": {
        "total_posts": _log(pl.col("total_posts")),
        "listed": _log(pl.col("listed")),
        "follow_ratio": _log(pl.col("followers")) - _log(pl.col("following")),
        "verified": pl.col("verified"),
        "account_age": _log((pl.col("created_at") - pl.col("joined")).dt.total_days()),
    },
    "place": {
        "delay": _log(pl.col("minutes")),
        "by_root_author": pl.col("author") == pl.col("root_author"),
    },
    "counts": {"reposts": _log(pl.col("reposts")), "likes": _log(pl.col("likes"))},
}


def with_features(posts: pl.DataFrame, *kept: str) -> pl.DataFrame:
    """The `kept` columns, and a column for each feature."""
    return posts.select(
        *kept, **{name: value.cast(pl.Float32) for block in BLOCKS.values() for name, value in block.items()}
    )


def scale_of(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Shape (2, features): each one's mean and spread. One that never varied is given no say."""
    known = np.ma.masked_invalid(features.astype(np.float64))
    spread = known.std(0).filled(0)
    return np.stack([known.mean(0).filled(0), np.where(spread > 1e-6, spread, np.inf)]).astype(np.float32)


def scaled(features: NDArray[np.float32], scale: NDArray[np.float32]) -> NDArray[np.float32]:
    """In standard deviations from the mean. An unknown value is taken for the mean."""
    found: NDArray[np.float32] = np.nan_to_num((features - scale[0]) / scale[1]).clip(-_FARTHEST, _FARTHEST)
    return found


def forgetting(blocks: tuple[str, ...], threads: int, chance: np.random.Generator) -> NDArray[np.float32]:
    """Shape (threads, features): 0 in the blocks that a thread is to be learned without, as many sources lack them."""
    kept = (chance.random((threads, len(blocks))) > _FORGOTTEN) | np.isin(blocks, ["post"])
    return np.repeat(kept, [len(BLOCKS[block]) for block in blocks], 1).astype(np.float32)
