"""A query's rows as a table, or as the graph that they hold."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any

import polars as pl

from graphkit.cypher.elements import Node, Relationship, elements
from graphkit.cypher.engine import Row
from graphkit.errors import InputError
from graphkit.graph.measures import MEASURES, measured
from graphkit.graph.schema import RELATIONS
from graphkit.graph.view import EDGE, View
from graphkit.graph.whole import as_view
from graphkit.graph.words import DRAWN_WEIGHT

_ENDS = EDGE[:2]
_TIME = pl.Datetime("us", "UTC")
_TYPES = {(bool,): pl.Boolean(), (int,): pl.Int64(), (float,): pl.Float64(), (float, int): pl.Float64()}
_TYPES |= {(datetime,): _TIME}
_NOT_PROPERTIES = ("id", "label", *EDGE, "weight", "first_at", "last_at")


def table_of(rows: Sequence[Row]) -> pl.DataFrame:
    """A column of lists, of maps or of mixed types becomes text."""
    columns = []
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        kinds = sorted({type(value) for value in values if value is not None}, key=str)
        dtype = _TYPES.get(tuple(kinds))
        columns.append(pl.Series(name, values if dtype else list(map(_text, values)), dtype or pl.String, strict=False))
    return pl.DataFrame(columns)


def _text(value: Any) -> str | None:
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=_text)


def as_ties(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows with a `source` and a `target`, where they hold a pair as the library's queries write one."""
    if {"account_id", "target_id"} <= rows[0].keys():
        return [_between_accounts(dict(row)) for row in rows]
    if {"term", "next_term"} <= rows[0].keys():
        return [_between_terms(dict(row)) for row in rows]
    return rows


def _between_accounts(row: Row) -> Row:
    def account(side: str) -> Node | None:
        columns = {"id": f"{side}_id", "name": side, "flagged_posts": f"{side}_flagged", "posts": f"{side}_posts"}
        found = {name: row.pop(column) for name, column in columns.items() if column in row}
        return None if found["id"] is None else Node("Account", found)

    return {"source": account("account"), "target": account("target"), "weight": row.get("threats")} | row


def _between_terms(row: Row) -> Row:
    return {"source": row.pop("term"), "target": row.pop("next_term"), "weight": row.get("count")} | row


def view_of(rows: Sequence[Row], description: str) -> View | None:
    """The rows' nodes, relationships and paths, and an edge for each `source` and `target`. None for a plain table."""
    tied = all(end in rows[0] for end in _ENDS)
    nodes, edges = _tables(rows, tied)
    if not nodes and not tied:
        return None
    view = as_view(
        f"{description} Size shows a node's ties, and colour shows community: neither judges it.", nodes, edges
    )
    if tied:
        view = _with_ties(view, rows)
    # These are about to be measured again, on the result alone.
    whole = {name: f"whole_{name}" for name in MEASURES}
    return measured(replace(view, nodes=view.nodes.rename(whole, strict=False)))


def _plain(row: Row) -> Row:
    return {name: value for name, value in row.items() if next(elements(value), None) is None}


def _id(node: Node) -> str:
    if not isinstance(node.get("id"), str):
        raise InputError(
            "The result holds a node with no id, which graphkit did not write. Give it one, or leave it out."
        )
    return str(node["id"])


def _tables(rows: Sequence[Row], tied: bool) -> tuple[dict[str, pl.DataFrame], dict[str, pl.DataFrame]]:
    """By label and by relation. A row's other columns go to its one relationship, or else to its one node."""
    nodes, edges = defaultdict[str, dict[Any, Row]](dict), defaultdict[str, dict[Any, Row]](dict)

    def keep_node(node: Node, beside: Row) -> None:
        nodes[node.label].setdefault(_id(node), {}).update(beside | node)

    for row in rows:
        found = list(elements(row))
        links = [one for one in found if isinstance(one, Relationship)]
        others = {} if tied or len(links or found) != 1 else _plain(row)
        others = {f"{name}_" if name in _NOT_PROPERTIES else name: value for name, value in others.items()}
        for node in (one for one in found if isinstance(one, Node)):
            keep_node(node, {} if links else others)
        for link in links:
            if link.type not in RELATIONS:
                raise InputError(f"graphkit's schema has no {link.type}. Return its ends AS source and AS target.")
            ends = {"source": link.source, "target": link.target}
            for label, key in zip(RELATIONS[link.type], ends.values(), strict=True):
                keep_node(Node(label, {"id": key}), {})
            edges[link.type].setdefault((link.source, link.target), ends).update(others | link)
    node_tables, edge_tables = (
        {name: table_of(list(kept[name].values())) for name in sorted(kept)} for kept in (nodes, edges)
    )
    return node_tables, edge_tables


def _with_ties(view: View, rows: Sequence[Row]) -> View:
    def key(end: Any) -> str | None:
        return f"{end.label}:{_id(end)}" if isinstance(end, Node) else _text(end) or None

    ties = table_of([_plain(row) | {end: key(row[end]) for end in _ENDS} for row in rows])
    if "weight" in ties and ties["weight"].count() and not ties["weight"].dtype.is_numeric():
        raise InputError("The column weight does not hold numbers. Return a number there, or give it another name.")
    defaults = {"kind": pl.lit("TIE"), "weight": pl.lit(1.0)}
    ties = ties.with_columns(**{name: value for name, value in defaults.items() if name not in ties})
    weight, times = pl.col("weight").cast(pl.Float64), {}
    ties = ties.with_columns(
        kind=pl.col("kind").cast(pl.String).fill_null(defaults["kind"]),
        weight=pl.when(weight.is_finite()).then(weight).otherwise(defaults["weight"]),
    )
    if ties.schema.get("first_at") == _TIME:
        ties = ties if ties.schema.get("last_at") == _TIME else ties.with_columns(last_at="first_at")
        times = {"first_at": pl.col("first_at").min(), "last_at": pl.col("last_at").max()}
    ties = ties.rename({name: f"{name}_" for name in ("first_at", "last_at") if name not in times}, strict=False)

    seen = [
        view.nodes.select("id", *times),
        *(ties.select(pl.col(end).alias("id"), *times).drop_nulls("id") for end in _ENDS),
    ]
    ends = pl.concat(seen).group_by("id").agg(**times)
    nodes = ends.join(view.nodes.drop(times), on="id", how="left").with_columns(label=pl.coalesce("label", "id"))
    # Rows of one tie add up. Of their other columns, only a value that they agree on is true of the edge.
    others = pl.exclude(*EDGE, "weight", "signed_weight", *times)
    agreed = pl.when(others.n_unique() == 1).then(others.first())
    edges = ties.drop_nulls(_ENDS).group_by(EDGE).agg(agreed, signed_weight=weight.sum(), **times)
    edges = edges.with_columns(weight=DRAWN_WEIGHT)
    if view.edges.height:
        edges = pl.concat([edges, view.edges], how="diagonal_relaxed").unique(EDGE, keep="first")
    return replace(view, nodes=nodes, edges=edges)
