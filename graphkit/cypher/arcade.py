"""ArcadeDB, driven inside the child process that `worker.py` starts."""

import os
import pickle
import queue
import re
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import jpype
from arcadedb_embedded.jvm import start_jvm

from graphkit.cypher.engine import OUT_OF_RANGE, READ_ONLY, Row
from graphkit.cypher.java_values import to_java, to_python
from graphkit.errors import QueryError

_JVM_ARGUMENTS = (
    "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
    "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
    "-Darcadedb.polyglotEngineEnabled=false",
    f"-Djava.util.logging.config.file={Path(__file__).with_name('logging.properties')}",
    "-Djava.io.tmpdir=.",
    "-Duser.timezone=UTC",
    "-Duser.language=en",  # A Turkish locale would change what toLower() does.
    "-XX:-UsePerfData",  # It would write to the system's temporary folder.
    "-XX:+UseSerialGC",
)
_ROWS_PER_CALL = 1000


class Arcade:
    """One database, either being loaded or open for reading."""

    def __init__(self, jvm_arguments: Sequence[str]) -> None:
        start_jvm(jvm_args=[*_JVM_ARGUMENTS, *jvm_arguments])
        # eval() runs ArcadeDB's SQL, which the Cypher settings above do not govern.
        _java("function.sql.DefaultSQLFunctionFactory").getInstance().unregister("eval")
        self._database: Any = None
        self._batch: Any = None

    def create(self, path: str, schema: Sequence[str]) -> None:
        """Start loading a new database, whose types the SQL statements of `schema` declare."""
        self._database = _java("database.DatabaseFactory")(path).create()
        self._run(schema)
        self._batch = (
            self._database.batch()
            .withWAL(False)  # A build that is cut off is thrown away, not recovered.
            .withLightEdges(False)
            .withPreAllocateEdgeChunks(False)
            .withEdgeListInitialSize(64)  # In bytes: most nodes have a handful of edges.
            .withBatchSize(1_000_000)
            .withParallelFlush(False)
            .build()
        )

    def add_nodes(self, label: str, rows: str) -> list[str]:
        """Add a JSON list of nodes, and return their record ids."""
        return str(_java("python.VertexBatcher").createVerticesJson(self._batch, label, rows)).split(";")

    def add_edges(self, relation: str, rows: str) -> None:
        """Add a JSON list of edges, each with the record ids `_src` and `_dst`."""
        _java("python.EdgeBatcher").newEdgesJson(self._batch, relation, rows)

    def finish(self, indexes: Sequence[str]) -> None:
        """Index what was loaded, and close the database."""
        self._batch.close()
        self._run(indexes)
        self._database.close()

    def open(self, path: str) -> None:
        """Open a finished database, read-only."""
        mode = _java("engine.ComponentFile$MODE").READ_ONLY
        self._database = _java("database.DatabaseFactory")(path).open(mode)

    def query(self, text: str, parameters: Mapping[str, Any]) -> list[Row]:
        """Run Cypher that only reads."""
        results = self._database.query("opencypher", text, to_java(parameters))
        next_rows = _java("python.RowAccess").nextRows
        rows: list[Row] = []
        try:
            while batch := next_rows(results, _ROWS_PER_CALL):
                rows += (dict(zip(map(str, names), map(to_python, row), strict=True)) for names, row in batch)
        except ValueError, OverflowError:
            raise QueryError(OUT_OF_RANGE) from None
        finally:
            results.close()
        return rows

    def _run(self, statements: Sequence[str]) -> None:
        for statement in statements:
            self._database.command("sql", statement).close()


def _java(name: str) -> Any:
    return jpype.JClass(f"com.arcadedb.{name}")


def _explain(error: Any) -> str:
    """The engine's own words, from the outermost exception to its root cause."""
    messages: list[str] = []
    while error is not None:
        message = str(error.getMessage() or ("" if messages else error.getClass().getSimpleName()))
        if message.endswith("is not idempotent"):
            # ArcadeDB says the same of a function or procedure that it does not know.
            return f"{READ_ONLY} If it has none, check the names of the functions and procedures it calls."
        if message.startswith("LOAD CSV") and "disabled" in message:
            return "LOAD CSV is disabled: a query cannot read files or URLs. Pass the values as a parameter."
        if not any(message in earlier for earlier in messages):
            messages.append(message)
        error = error.getCause()
    return re.sub(r"\b(?:java|com\.arcadedb)(?:\.\w+)+(?:Exception|Error): ", "", ": ".join(messages))


def _listen(pipe: IO[bytes], requests: queue.SimpleQueue[Any]) -> None:
    # The pipe closes when the parent dies, however it dies, and then even a running query must end.
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _serve() -> None:
    # Replies get a descriptor of their own, so that nothing the JVM prints can land among them.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()
    arcade = Arcade(sys.argv[1:])
    while True:
        method, arguments = requests.get()
        try:
            reply = getattr(arcade, method)(*arguments)
        except jpype.JException as error:
            reply = QueryError(_explain(error))
        except QueryError as error:
            reply = error
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
