"""The options of a named graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Self

from graphkit.errors import InputError
from graphkit.networks.network import WINDOW

WEIGHTINGS = ("count", "npmi", "log-odds")
TIES = {"reply": "REPLIES_TO", "repost": "REPOSTS", "quote": "QUOTES", "mention": "MENTIONS"}
REST = "rest"
GROUPS = "account:NAME, source:NAME, hashtag:NAME, thread:POST, flagged:TASK or a period such as 2015-01-07..2015-01-09"

_WIDEST_WINDOW = 50  # Longer than nearly any tweet. The pairs of a long post grow with it.
_RANGES = {"window": (2, _WIDEST_WINDOW), "min_count": (1, 10**9), "within": (0, 10**9), "seed": (0, 2**32 - 1)}


def _option(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True, kw_only=True)
class ViewOptions:
    """Which posts a graph is made from, and how. docs/networks.md says which graph takes which option."""

    since: datetime | str | None = _option(None, "Use the posts from this time on, such as 2015-01-07. UTC by default.")  # noqa: RUF009
    until: datetime | str | None = _option(None, "Use the posts before this time.")  # noqa: RUF009
    only: str | None = _option(None, f"Use the posts of one group: {GROUPS}.")
    compare: str | None = _option(None, "Compare this group or period with another, edge by edge.")
    against: str = _option(REST, "The other side of the comparison. By default, the rest of the posts.")
    window: int = _option(WINDOW, "Join terms that stand within this many, themselves included.")
    min_count: int | None = _option(None, "Leave out what was seen fewer times than this.")
    weighting: str = _option("count", f"The weight of an edge between terms: {', '.join(WEIGHTINGS)}.")
    by: str | None = _option(None, f"Tie accounts only by these, with commas between: {', '.join(TIES)}.")
    # A minute is too short for most people to see a post and copy it by hand.
    within: int = _option(60, "The most seconds between two posts that count as coordinated.")
    seed: int = _option(0, "The seed of samples and communities.")

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if (name, value) != ("min_count", None) and (type(value) is not int or not least <= value <= most):
                raise InputError(f"The option {name} cannot be {value!r}. Give a whole number, {least} to {most:,}.")
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"There is no weighting {self.weighting!r}. Choose one of: {', '.join(WEIGHTINGS)}.")
        if self.by is not None and not set(str(self.by).split(",")) <= set(TIES):
            raise InputError(f"Accounts cannot be tied by {self.by!r}. Choose from: {', '.join(TIES)}.")
        if self.against != REST and self.compare is None:
            raise InputError("The option against gives the second side of a comparison. Give the first as compare.")
        read_period(self.since, self.until)

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """From options by name, where a number may be text, as on a command line."""
        names, given = [one.name for one in fields(cls)], dict[str, Any]()
        for spelled, value in values.items():
            if (name := spelled.replace("-", "_")) not in names:
                raise InputError(f"There is no option {spelled!r}. Choose from: {', '.join(names)}.")
            if value is not None:
                given[name] = int(value) if name in _RANGES and isinstance(value, str) and value.isdecimal() else value
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {one.name: getattr(self, one.name) for one in fields(self) if getattr(self, one.name) != one.default}


def read_period(since: datetime | str | None, until: datetime | str | None) -> tuple[datetime | None, datetime | None]:
    """A period's two ends in UTC. Either may be open."""
    start, end = (_time(value) if value else None for value in (since, until))
    if start and end and start >= end:
        raise InputError(f"The period from {since} to {until} is empty. Its end is not part of it, and must be later.")
    return start, end


def _time(value: datetime | str) -> datetime:
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        raise InputError(f"Cannot read the time {value!r}. Write it as 2015-01-07 or 2015-01-07T11:30.") from None
