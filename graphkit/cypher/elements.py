"""Nodes and relationships in a query's result. Each is a dict of its properties that also knows its place."""

from collections.abc import Iterator, Mapping
from typing import Any

LABELS = ("Account", "Post", "Hashtag", "Url", "Term", "Burst", "Community", "Network")
"""Those of docs/schema.md."""


class Node(dict[str, Any]):
    """A node's properties. Its `label` and the property `id` identify it.

    A node that an analyst added to Neo4j may lack the id, and its label may be any, or empty.
    """

    def __init__(self, label: str, properties: Mapping[str, Any]) -> None:
        super().__init__(properties)
        self.label = label


class Relationship(dict[str, Any]):
    """A relationship's properties, with its `type` and the `id`s of its ends, whichever way the query walked it.

    `graph.schema.RELATIONS` gives the labels of the ends.
    """

    def __init__(self, kind: str, source: str | None, target: str | None, properties: Mapping[str, Any]) -> None:
        super().__init__(properties)
        self.type = kind
        self.source = source
        self.target = target


def elements(value: Any) -> Iterator[Node | Relationship]:
    """The nodes and relationships anywhere in some rows, paths, lists or maps, as often as they occur."""
    if isinstance(value, Node | Relationship):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from elements(item)
