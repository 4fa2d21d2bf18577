"""One table of the property graph as it lies in Neo4j: reading it, comparing it, changing it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from graphkit.cypher.ledger import KEY, MARK, Runner
from graphkit.graph.schema import RELATIONS

Key = tuple[str, ...]
"""A node's id, or the ids of an edge's two ends."""

Rows = dict[Key, tuple[Any, ...]]

_BATCH_ROWS = 10_000
_TWICE = object()
_EPOCH = "datetime('1970-01-01T00:00Z')"


class Batch(NamedTuple):
    """A statement and its rows, which it takes column by column because that is cheapest to send."""

    statement: str
    rows: list[tuple[Any, ...]]

    def run(self, runner: Runner) -> None:
        """Send the batch."""
        columns = {f"c{number}": list(column) for number, column in enumerate(zip(*self.rows, strict=True))}
        runner.run(f"UNWIND range(0, size($c0) - 1) AS i {self.statement}", columns).consume()


@dataclass
class Changes:
    """What it takes to turn the rows that the server holds into those wanted."""

    create: list[tuple[Any, ...]] = field(default_factory=list)
    update: list[tuple[Any, ...]] = field(default_factory=list)
    remove: list[Key] = field(default_factory=list)


def compare(held: Rows, wanted: Rows) -> Changes:
    """The changes from `held` to `wanted`."""
    changes = Changes(remove=[key for key in held if key not in wanted])
    for key, values in wanted.items():
        if key not in held:
            changes.create.append(key + values)
        elif held[key] != values:
            changes.update.append(key + values)
    return changes


class Table:
    """The nodes of a label, or the edges of a relation, that graphkit wrote.

    `retired` names columns that an earlier sync wrote. They are wanted as nulls, which removes them.
    """

    def __init__(self, name: str, frame: pl.DataFrame, retired: Iterable[str] = ()) -> None:
        self.name = name
        self.ends = RELATIONS.get(name)
        self._keys = ["source", "target"] if self.ends else ["id"]
        self.own_columns = [column for column in frame.columns if not (self.ends and column in self._keys)]
        gone = [column for column in retired if column not in self.own_columns]
        self.columns = self.own_columns + gone
        self._times = {column for column, dtype in frame.schema.items() if dtype == pl.Datetime}
        self._frame = frame.with_columns(
            pl.col(pl.Datetime).dt.epoch("us"), *(pl.lit(None).alias(column) for column in gone)
        )

    def wanted(self) -> Rows:
        """The project's rows."""
        keys = self._frame.select(self._keys).rows()
        values = self._frame.select(self.columns).rows() if self.columns else [()] * len(keys)
        return dict(zip(keys, values, strict=True))

    def held(self, runner: Runner) -> Rows:
        """The server's rows. An edge that is there twice equals no row, so that an update repairs it."""
        if self.ends:
            start, end = self.ends
            # The ends' labels are not in the pattern, or Neo4j would visit every such node, even for no edge.
            pattern, keys = f"()-[x:`{self.name}`]->()", [f"a.{KEY}", f"b.{KEY}"]
            ours = f"e.{MARK} AND a:`{start}` AND b:`{end}`"
            element = f"[a IN [startNode(e)] | [b IN [endNode(e)] WHERE {ours} | {{}}][0]][0]"
            each = "e IN page"
        else:
            pattern, keys, element = f"(x:`{self.name}`)", [f"e.{KEY}"], "{}"
            # All at once: Neo4j would walk the node's chain of properties again for each column.
            each = "e IN [x IN page | properties(x)]"
        row = f"[{', '.join([*keys, *map(self._read, self.columns)])}]"
        # A page comes back as one record, as the driver spends more on a record than on its values.
        pages = runner.run(
            f"MATCH {pattern} WITH collect(x) AS found UNWIND range(0, size(found) - 1, {_BATCH_ROWS}) AS start "
            f"WITH found[start..start + {_BATCH_ROWS}] AS page RETURN [{each} | {element.format(row)}]"
        )
        rows: Rows = {}
        for (page,) in pages:
            for values in filter(None, page):
                if None not in (key := tuple(values[: len(keys)])):
                    rows[key] = (_TWICE,) if key in rows else tuple(values[len(keys) :])
        return rows

    def removals(self, changes: Changes) -> Iterator[Batch]:
        """The batches that remove rows. A node takes its relationships with it, whoever made them."""
        return _batches(f"{self._match()} {'DELETE' if self.ends else 'DETACH DELETE'} e", changes.remove)

    def writes(self, changes: Changes) -> Iterator[Batch]:
        """The batches that create and update rows."""
        values = {
            f"`{column}`": self._write(column, f"$c{number}[i]")
            for number, column in enumerate(self.columns, start=len(self._keys))
        }
        # A null costs the server nearly as much as a value, and a third of a post's columns often hold nothing else.
        filled = {f"`{column}`": values[f"`{column}`"] for column in self.columns if self._frame[column].count()}
        if self.ends:
            create = f"{self._match_ends()} CREATE (a)-[:`{self.name}` {_map({MARK: 'true'} | filled)}]->(b)"
            only_one = "WITH i, collect(e) AS found FOREACH (twin IN tail(found) | DELETE twin) "
            update = f"{self._match()} {only_one} WITH i, head(found) AS e"
        else:
            create = f"CREATE (:`{self.name}` {_map({KEY: '$c0[i]'} | filled)})"
            update = self._match()
        yield from _batches(create, changes.create)
        yield from _batches(f"{update} SET e += {_map(values)}", changes.update)

    def _match_ends(self) -> str:
        start, end = RELATIONS[self.name]
        return f"MATCH (a:`{start}` {{{KEY}: $c0[i]}}) MATCH (b:`{end}` {{{KEY}: $c1[i]}})"

    def _match(self) -> str:
        if self.ends:
            return f"{self._match_ends()} MATCH (a)-[e:`{self.name}`]->(b) WHERE e.{MARK}"
        return f"MATCH (e:`{self.name}` {{{KEY}: $c0[i]}})"

    # Times travel as microseconds. The driver's own are slow, and would be stored in the zone named UTC,
    # which Neo4j does not hold equal to the Z of a time typed into a query.
    def _read(self, column: str) -> str:
        value = f"e.`{column}`"
        if column not in self._times:
            return value
        micros = f"{value}.epochSeconds * 1000000 + {value}.microsecond"
        return f"CASE WHEN {value} IS :: ZONED DATETIME THEN {micros} ELSE [{value}] END"

    def _write(self, column: str, value: str) -> str:
        if column not in self._times:
            return value
        return f"CASE WHEN {value} IS NOT NULL THEN {_EPOCH} + duration({{microseconds: {value}}}) END"


def _map(entries: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {value}" for key, value in entries.items()) + "}"


def _batches(statement: str, rows: list[tuple[Any, ...]]) -> Iterator[Batch]:
    for start in range(0, len(rows), _BATCH_ROWS):
        yield Batch(statement, rows[start : start + _BATCH_ROWS])
