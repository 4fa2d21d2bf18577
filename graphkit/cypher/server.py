"""A Neo4j server: where it is, what can go wrong with it, and Cypher on it."""

import os
import queue
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC
from typing import Any, Self

import neo4j
from neo4j import graph
from neo4j.exceptions import AuthError, BrokenRecordError, ConfigurationError, DriverError, Neo4jError
from neo4j.time import Date, DateTime, Duration, Time

from graphkit.cypher.elements import LABELS, Node, Relationship
from graphkit.cypher.engine import (
    CLOSED,
    DEFAULT_TIMEOUT,
    OUT_OF_RANGE,
    READ_ONLY,
    Row,
    checked_parameters,
    too_slow,
    wait_for,
)
from graphkit.errors import QueryError, ServerError

BOOKKEEPING = "_graphkit"
"""How the names of the properties that `sync` keeps for itself begin."""

_URI = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:(?P<port>\d+))?/?")
_CONNECT_SECONDS = 5.0


@dataclass(frozen=True)
class Server:
    """The address of a Neo4j database and the login for it. `database=None` is the user's default one."""

    uri: str
    user: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None

    def __post_init__(self) -> None:
        # Neither message shows the URI, because a wrong one may hold a password.
        if "@" in self.uri:
            raise ServerError("The Neo4j URI holds credentials. Take them out, and set NEO4J_USER and NEO4J_PASSWORD.")
        parts = _URI.fullmatch(self.uri)
        if not parts or int(parts["port"] or 0) > 65535:
            raise ServerError(
                "The Neo4j URI is not valid. Give one like bolt://127.0.0.1:7687, or neo4j+s://HOST for TLS."
            )

    @classmethod
    def from_environment(cls, uri: str) -> Self:
        """The server at `uri`, with NEO4J_USER, NEO4J_PASSWORD and NEO4J_DATABASE."""
        server = cls(
            uri,
            os.environ.get("NEO4J_USER") or "neo4j",
            os.environ.get("NEO4J_PASSWORD", ""),
            os.environ.get("NEO4J_DATABASE") or None,
        )
        if not server.password:
            raise ServerError(f"NEO4J_PASSWORD is not set. Set it to the password of {server.user} at {uri}.")
        return server


class Connection:
    """A driver that has logged in, whose failures become `ServerError`."""

    def __init__(self, server: Server) -> None:
        self._server = server
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                server.uri,
                auth=(server.user, server.password),
                connection_timeout=_CONNECT_SECONDS,
                connection_acquisition_timeout=_CONNECT_SECONDS,
                max_transaction_retry_time=_CONNECT_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        """A session on the server's database."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with (
            self._explained(),
            self._driver.session(database=self._server.database, default_access_mode=mode) as session,
        ):
            yield session

    def close(self) -> None:
        """Close the driver."""
        self._driver.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        uri, user = self._server.uri, self._server.user
        try:
            yield
        except Neo4jError as error:
            code = error.code or ""
            if code.endswith("AuthenticationRateLimit"):
                message = f"Neo4j at {uri} has locked {user} out after wrong passwords. Wait, then try again."
            elif isinstance(error, AuthError):
                message = f"Neo4j at {uri} refused the password of {user}. Check NEO4J_USER and NEO4J_PASSWORD."
            elif code.endswith("DatabaseNotFound"):
                message = f"Neo4j at {uri} has no database {self._server.database!r}. Check NEO4J_DATABASE."
            else:
                message = f"Neo4j at {uri} refused the request: {error.message}"
            raise ServerError(message) from None
        except ConfigurationError as error:
            raise ServerError(f"The Neo4j URI {uri} cannot be used: {error}") from None
        except DriverError as error:
            cause = str(error).splitlines()[-1]
            raise ServerError(
                f"Cannot reach Neo4j at {uri} ({cause}). Start it, for example with `docker compose up -d`, "
                "and check that the URI names its Bolt port."
            ) from None


class ServerEngine:
    """An `Engine` that asks Neo4j, in read transactions."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._connection: Connection | None = Connection(server)
        self._turn = threading.Lock()
        self._closed = False

    def query(
        self, text: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> list[Row]:
        """See `Engine.query`."""
        values = checked_parameters(text, parameters, timeout)
        with self._turn:
            if self._closed:
                raise QueryError(CLOSED)
            connection = self._connection = self._connection or Connection(self._server)
            outcomes: queue.SimpleQueue[list[Row] | Exception] = queue.SimpleQueue()

            def ask() -> None:
                try:
                    outcomes.put(_rows(connection, text, values, timeout))
                except Exception as error:
                    outcomes.put(error)

            # Neo4j looks at its time-out only now and then, and the driver cannot be interrupted.
            threading.Thread(target=ask, daemon=True).start()
            try:
                outcome = wait_for(outcomes, timeout)
            except BaseException:
                self._hang_up()  # Which makes the server drop the query.
                raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """See `Engine.close`."""
        self._closed = True
        self._hang_up()

    def _hang_up(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()


def _rows(connection: Connection, text: str, parameters: dict[str, Any], timeout: float) -> list[Row]:
    with connection.session() as session:
        try:
            with session.begin_transaction(timeout=timeout) as transaction:
                result = transaction.run(text, parameters)
                columns, rows = result.keys(), result.values()
                ids = _ids(transaction, result.graph())
        except BrokenRecordError:
            raise QueryError(OUT_OF_RANGE) from None
        except Neo4jError as error:
            if (fault := _query_error(error, timeout)) is None:
                raise
            raise fault from None
    return [dict(zip(columns, _to_python(row, ids), strict=True)) for row in rows]


def _ids(transaction: neo4j.Transaction, found: graph.Graph) -> dict[str, Any]:
    """The `id` of each node by Neo4j's own. A relationship arrives with nothing of its ends but that."""
    ids = {node.element_id: node.get("id") for node in found.nodes}
    if bare := [element for element, known in ids.items() if known is None]:
        lookup = "UNWIND $bare AS element MATCH (n) WHERE elementId(n) = element RETURN collect([element, n.id])"
        ids.update(transaction.run(lookup, bare=bare).single(strict=True)[0])
    return ids


def _query_error(error: Neo4jError, timeout: float) -> QueryError | None:
    """What to tell the author of the query, or None where the fault is the server's."""
    code = error.code or ""
    if "TimedOut" in code:
        return too_slow(timeout)
    if code.endswith("AccessMode"):
        return QueryError(READ_ONLY)
    if ".Statement." in code or ".Procedure." in code or code.endswith("Forbidden"):
        return QueryError(error.message)
    return None


def _to_python(value: Any, ids: Mapping[str, Any]) -> Any:
    match value:
        case dict():
            return {key: _to_python(value[key], ids) for key in sorted(value) if not key.startswith(BOOKKEEPING)}
        case graph.Node():
            # An analyst may have given it more labels.
            label = min(value.labels.intersection(LABELS) or value.labels, default="")
            return Node(label, _to_python(dict(value), ids))
        case graph.Relationship():
            source, target = (ids[end.element_id] if end is not None else None for end in value.nodes)
            return Relationship(value.type, source, target, _to_python(dict(value), ids))
        case graph.Path():
            steps = [part for step in zip(value.relationships, value.nodes[1:], strict=True) for part in step]
            return _to_python([value.start_node, *steps], ids)
        case DateTime():
            moment = value.to_native()
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        case Date() | Time():
            return value.to_native()
        case Duration():
            return value.iso_format()
        case list() | tuple():
            return [_to_python(item, ids) for item in value]
    return value
