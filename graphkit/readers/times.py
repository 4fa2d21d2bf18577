"""A post's time, in UTC."""

import re
import warnings
from datetime import UTC, datetime, timedelta

from graphkit.errors import InputError
from graphkit.readers.problems import OptionError
from graphkit.readers.values import MISSING

_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_MONTHS = {name: f"{n:02}" for n, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}
_EPOCH = re.compile(r"(\d{9,10})((?:\d{3}){0,3})(?:\.(\d+))?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d\d")
# What spreadsheets write. dateutil reads it too, in twenty times as long.
_NUMBERS = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?:,? (\d\d?):(\d\d)(?::(\d\d))?(?: ([AP])M)?)?")
# dateutil reads GMT+2 as POSIX does, two hours behind. JavaScript adds the zone's name in brackets.
_AROUND_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)| \([\w ]+\)$")
# Not CST, BST or IST, each of which names several zones.
_HOURS_AHEAD = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_ZONES = {name: hours * 3600 for name, hours in _HOURS_AHEAD.items()}
# A spreadsheet's date that lost its format: the days since its day 0. These are the years 1998 to 2036.
_DAYS = re.compile(r"(?:3[6-9]|4\d)\d{3}(?:[.,]\d+)?")
_DAY_0 = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST_TIME = 100  # JavaScript's form, the longest, has about 70 characters.


class AmbiguousDateError(OptionError):
    """The day and the month could be either way round. It stops the file: the other rows share the doubt."""


def _day_is_first(one: int, other: int) -> bool | None:
    if 1 <= other <= 12 < one <= 31:
        return True
    return False if 1 <= one <= 12 < other <= 31 else None


def shows_day_first(text: str) -> bool | None:
    """Whether a date such as 25/02/2024 has its day first, if only one order makes a date of it."""
    numbers = _DAY_AND_MONTH.search(text)
    return _day_is_first(int(numbers[1]), int(numbers[2])) if numbers else None


def _spelled_out(text: str, day_first: bool) -> datetime:
    from dateutil import parser

    with warnings.catch_warnings():
        # dateutil would drop a zone that it does not know, and the time would be hours off.
        warnings.simplefilter("error")
        # It also fills what is missing from a default, so two defaults show whether a whole date is there.
        time, again = (
            parser.parse(_AROUND_OFFSET.sub("", text), default=default, dayfirst=day_first, tzinfos=_ZONES)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if time != again:
        raise ValueError(text)
    return time


class Clock:
    """Reads the times of one file, whose dates must all have the day and the month in one order."""

    def __init__(self, day_first: bool | None = None) -> None:
        self.day_first = day_first
        self.failure: InputError | None = None
        """Why the last time that was there could not be read. Whoever reports it clears it."""

    def read(self, value: object) -> datetime | None:
        """Read ISO 8601, Twitter's form, Unix time, a spreadsheet's day or a written date. No zone means UTC."""
        text = str(value).strip()
        if text in MISSING:
            return None
        try:
            time = self._parse(text)
            if time.tzinfo is UTC:
                return time
            return time.astimezone(UTC) if time.tzinfo else datetime.combine(time, time.time(), UTC)
        except ValueError, ArithmeticError, Warning:
            self.failure = InputError(
                f"The time {text[:60]!r} cannot be read. Write it as 2024-03-31T14:05:00Z, or leave it empty."
            )
            return None

    def _parse(self, text: str) -> datetime:
        if text[4:5] != "-":
            if twitter := _TWITTER.fullmatch(text):
                # Not strptime, which is slow and reads month names in the user's locale.
                name, date, clock, zone, whole_year = twitter.groups()
                return datetime.fromisoformat(f"{whole_year}-{_MONTHS.get(name.title())}-{date}T{clock}{zone}")
            if epoch := _EPOCH.fullmatch(text):
                return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2]}{epoch[3] or 0}"), UTC)
            if numbers := _NUMBERS.fullmatch(text):
                one, other, year, hour, minute, second = map(int, numbers.groups("0")[:6])
                if numbers[7] and hour <= 12:
                    hour = hour % 12 + (12 if numbers[7] == "P" else 0)
                month, day = (other, one) if self._order(one, other, text) else (one, other)
                return datetime(year, month, day, hour, minute, second, 0, UTC)
            if _DAYS.fullmatch(text):
                return _DAY_0 + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        try:
            return datetime.fromisoformat(text.removesuffix(" UTC"))
        except ValueError:
            if len(text) > _LONGEST_TIME:
                raise
        numbers = _DAY_AND_MONTH.search(text)
        return _spelled_out(text, numbers is not None and self._order(int(numbers[1]), int(numbers[2]), text))

    def _order(self, one: int, other: int, text: str) -> bool:
        if (shown := _day_is_first(one, other)) is not None:
            if self.day_first not in (None, shown):
                this, others = ("day", "month") if shown else ("month", "day")
                raise OptionError(
                    f"The date {text!r} has the {this} first, but the file is being read with the {others} first. "
                    "Write every date in one order, and give no option that says otherwise."
                )
            self.day_first = shown
        elif self.day_first is None and one != other and 0 < one <= 12 and 0 < other <= 12:
            raise AmbiguousDateError(
                f"The date {text!r} could be day first or month first. Give --day-first or --month-first."
            )
        return bool(self.day_first)


class StoppedClock(Clock):
    """For when only the text is wanted."""

    def read(self, value: object) -> None:
        """No time, and no failure."""


def plain_time(value: object) -> datetime | None:
    """A time that is not worth a report or a stop, such as when an account was made."""
    try:
        return Clock().read(value)
    except AmbiguousDateError:
        return None
