"""Values on their way between Python and ArcadeDB. The JVM must be running."""

from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any

import jpype

from graphkit.cypher.elements import Node, Relationship

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_java(value: Any) -> Any:
    """A parameter that has passed `checked_parameters`, as a Java object."""
    match value:
        case bool():
            return jpype.JClass("java.lang.Boolean").valueOf(value)
        case datetime():
            return jpype.JClass("java.time.ZonedDateTime").parse(value.isoformat())
        case date():
            return jpype.JClass("java.time.LocalDate").parse(value.isoformat())
        case list():
            items = jpype.JClass("java.util.ArrayList")()
            for item in value:
                items.add(to_java(item))
            return items
        case Mapping():
            entries = jpype.JClass("java.util.LinkedHashMap")()
            for key, item in value.items():
                entries.put(key, to_java(item))
            return entries
    return value


def to_python(value: Any) -> Any:
    """A value of a result row, in the form that `Engine.query` promises."""
    kind: type = type(value)
    return None if value is None else _converter(kind)(value)


@cache
def _converter(kind: Any) -> Callable[[Any], Any]:
    converters: dict[str, Callable[[Any], Any]] = {
        "java.lang.String": str,
        "java.lang.Boolean": bool,
        "java.lang.Double": float,
        "java.lang.Float": float,
        "java.math.BigDecimal": lambda number: float(number.doubleValue()),
        "java.lang.Number": lambda number: int(number.longValue()),
        "java.time.ZonedDateTime": lambda moment: _instant(moment.toInstant()),
        "java.time.OffsetDateTime": lambda moment: _instant(moment.toInstant()),
        "java.time.Instant": _instant,
        "java.time.LocalDateTime": lambda moment: datetime.fromisoformat(str(moment)).replace(tzinfo=UTC),
        "java.time.LocalDate": lambda day: date.fromisoformat(str(day)),
        "java.time.LocalTime": lambda clock: time.fromisoformat(str(clock)),
        "java.time.OffsetTime": lambda clock: time.fromisoformat(str(clock)),
        "com.arcadedb.query.opencypher.temporal.CypherDuration": str,
        "com.arcadedb.query.opencypher.temporal.CypherTemporalValue": lambda v: to_python(v.getValue()),
        "com.arcadedb.query.opencypher.traversal.TraversalPath": lambda path: _list(path.toAlternatingList()),
        "com.arcadedb.graph.Vertex": lambda node: Node(str(node.getTypeName()), _dict(node.toMap(False))),
        "com.arcadedb.graph.Edge": _relationship,
        "com.arcadedb.database.Document": lambda record: _dict(record.toMap(False)),
        "com.arcadedb.query.sql.executor.Result": lambda result: _dict(result.toMap()),
        "java.util.Map": _dict,
        "java.lang.Iterable": _list,
    }
    if issubclass(kind, jpype.JArray):
        return _list
    return next((convert for name, convert in converters.items() if issubclass(kind, jpype.JClass(name))), str)


def _instant(moment: Any) -> datetime:
    return _EPOCH + timedelta(seconds=moment.getEpochSecond(), microseconds=moment.getNano() // 1000)


def _relationship(edge: Any) -> Relationship:
    source, target = (str(end.get("id")) for end in (edge.getOutVertex(), edge.getInVertex()))
    return Relationship(str(edge.getTypeName()), source, target, _dict(edge.toMap(False)))


def _list(items: Any) -> list[Any]:
    return [to_python(item) for item in items]


def _dict(entries: Any) -> dict[str, Any]:
    keys, values = entries.keySet().toArray(), entries.values().toArray()
    return dict(sorted(zip(map(str, keys), map(to_python, values), strict=True)))
