"""What the embedded engine and Neo4j have in common."""

import math
import queue
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from numbers import Integral, Real
from typing import Any, Protocol

from graphkit.errors import QueryError

Row = dict[str, Any]

DEFAULT_TIMEOUT = 60.0  # Seconds.
_POLL_SECONDS = 0.2  # On Windows, Ctrl-C is seen only between waits.

CLOSED = "The engine is closed. Open the project again."
READ_ONLY = "Queries are read-only, and this one would write. Remove its CREATE, MERGE, SET or DELETE."
OUT_OF_RANGE = "The result holds a time that Python cannot represent. Return it through toString()."

LOOKUPS = (("Post", "id"), ("Post", "thread"), ("Account", "name"), ("Term", "text"))
"""The labels and properties that queries start from, which both engines index."""


class Engine(Protocol):
    """Answers read-only Cypher."""

    def query(
        self, text: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> list[Row]:
        """The rows of a query as plain values, with the columns in the order of its RETURN.

        A `Node` or `Relationship` is a dict of its properties, a path a list of those, and a time is in UTC.
        Raises `QueryError` if the query is wrong, would write, or takes more than `timeout` seconds.
        """

    def close(self) -> None:
        """Release the engine. Closing twice does no harm."""


def too_slow(timeout: float) -> QueryError:
    """The error for a query that ran out of time."""
    return QueryError(f"The query timed out after {timeout:g} s. Narrow it, add a LIMIT, or raise the time-out.")


def wait_for[T](outcomes: queue.SimpleQueue[T], timeout: float) -> T:
    """The next item of a queue that another thread fills, or the error of `too_slow`."""
    deadline = time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > 0:
        with suppress(queue.Empty):
            return outcomes.get(timeout=min(left, _POLL_SECONDS))
    raise too_slow(timeout)


def checked_parameters(text: str, parameters: Mapping[str, Any] | None, timeout: float) -> dict[str, Any]:
    """Check the arguments of `Engine.query`, and return the parameters in types that both engines take."""
    if not text.strip():
        raise QueryError("The query is empty. Give Cypher text, such as MATCH (p:Post) RETURN count(p).")
    if not 0 < timeout < math.inf:
        raise QueryError(f"The time-out is {timeout}. Give a number of seconds above 0.")
    _plain(text, "The query")
    return {name: _plain(value, f"The parameter ${name}") for name, value in (parameters or {}).items()}


def _plain(value: Any, where: str) -> Any:
    match value:
        case None | bool():
            return value
        case str():
            try:
                return value.encode().decode()
            except UnicodeEncodeError:
                raise QueryError(f"{where} is not valid Unicode. Check the text's encoding.") from None
        case Integral():
            if int(value) not in range(-(2**63), 2**63):
                raise QueryError(f"{where} is too large for a 64-bit integer. Pass it as text.")
            return int(value)
        case Real():
            return float(value)
        case datetime():
            # Stored times are in UTC, and Neo4j compares one without a zone to none of them.
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        case date():
            return value
        case list() | tuple() | set() | frozenset():
            return [_plain(item, where) for item in value]
        case Mapping():
            return {_plain(str(key), where): _plain(item, where) for key, item in value.items()}
    raise QueryError(f"{where} holds a {type(value).__name__}. Pass text, numbers, booleans, times, lists or dicts.")
