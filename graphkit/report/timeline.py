"""Posts over time, in bars."""

from datetime import timedelta
from typing import NamedTuple

import polars as pl

from graphkit.graph.schema import PropertyGraph
from graphkit.report.posts import Json, tasks

_MOST_BARS = 120  # Each is then wide enough to click.
_CLOCK, _DAY, _MONTH, _YEAR = "%-d %b %H:%M", "%-d %b %Y", "%b %Y", "%Y"
_STEPS = (
    ("1m", timedelta(minutes=1), "minute", _CLOCK),
    ("10m", timedelta(minutes=10), "ten minutes", _CLOCK),
    ("1h", timedelta(hours=1), "hour", _CLOCK),
    ("6h", timedelta(hours=6), "six hours", _CLOCK),
    ("1d", timedelta(days=1), "day", _DAY),
    ("2d", timedelta(days=2), "two days", _DAY),
    ("1w", timedelta(weeks=1), "week", _DAY),
    ("1mo", timedelta(days=30), "month", _MONTH),
    ("1y", timedelta(days=365), "year", _YEAR),
    ("100y", timedelta(days=36_500), "century", _YEAR),
)
# One post dated 1970 would squeeze all others into one bar. A stray lies far outside the times of the rest.
_TAILS, _LEAST_REACH = 0.005, timedelta(days=365)


class Timeline(NamedTuple):
    step: str
    bars: list[Json]
    """Each with its `label`, and its `start` and `end` in milliseconds."""
    posts: list[int]
    flagged: dict[str, list[int]]
    """These two have a count for each bar."""
    strays: int
    """Posts that are dated too far from the rest to be drawn."""


def timeline(graph: PropertyGraph) -> Timeline | None:
    """None where no post has a time."""
    flags, time = {task: pl.col(f"{task}_flagged") for task in tasks(graph)}, pl.col("created_at")
    dated = graph.nodes["Post"].select(time, *flags.values()).drop_nulls("created_at")
    if dated.is_empty():
        return None
    early, late = time.quantile(_TAILS, "higher"), time.quantile(1 - _TAILS, "lower")
    reach = pl.max_horizontal((late - early).abs(), _LEAST_REACH)
    posts = dated.filter(time.is_between(early - reach, late + reach))
    span = posts.select(time.max() - time.min()).item()
    every, _, step, written = next(one for one in _STEPS if span <= one[1] * _MOST_BARS)

    start = pl.col("start")
    counts = posts.group_by(start=time.dt.truncate(every)).agg(pl.len(), *(flag.sum() for flag in flags.values()))
    bars = counts.select(start=pl.datetime_range(start.min(), start.max(), every))
    counts = bars.join(counts, on="start", how="left", maintain_order="left").fill_null(0)
    bars = bars.select(
        label=start.dt.to_string(written), start=start.dt.epoch("ms"), end=start.dt.offset_by(every).dt.epoch("ms")
    )
    flagged = {task: counts[f"{task}_flagged"].to_list() for task in flags}
    return Timeline(step, bars.to_dicts(), counts["len"].to_list(), flagged, dated.height - posts.height)
