"""GEXF 1.3, the format that Gephi opens."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from graphkit.export.drawing import Colour, draw
from graphkit.export.markup import apart, joined, plain_value, write_rows, xml_id, xml_text, xml_type, xml_value
from graphkit.export.openings import GEXF_OPENING
from graphkit.graph.view import EDGE, View

_NODE_FIELDS = ("id", "label")
_EDGE_FIELDS = (*EDGE, "weight")
_GEPHIS_COLUMNS = ("id", "label", "timeset")
_TIMELINE = 'mode="dynamic" timeformat="dateTime" timerepresentation="interval"'


def write_gexf(view: View, file: BinaryIO) -> None:
    """Write `view`, laid out and coloured. The file holds no date, so the same view gives the same bytes."""
    drawing = draw(view)
    nodes, edges = drawing.nodes, drawing.edges
    direction = "directed" if view.directed else "undirected"
    mode = _TIMELINE if is_timed(nodes) or is_timed(edges) else 'mode="static"'
    node_names = _attributes(nodes, _NODE_FIELDS)
    edge_names = _attributes(edges, _EDGE_FIELDS)
    head = [
        f"    <description>{xml_text(view.description)}</description>",
        "  </meta>",
        f'  <graph defaultedgetype="{direction}" {mode}>',
        *_declarations("node", nodes, node_names),
        *_declarations("edge", edges, edge_names),
        f'    <nodes count="{nodes.height}">\n',
    ]
    file.write(GEXF_OPENING + "\n".join(head).encode())
    places = [f'        <viz:position x="{x:.2f}" y="{y:.2f}"/>\n' for x, y in drawing.positions] or [""] * nodes.height
    looks = [
        f'{colour}{at}        <viz:size value="{size:.2f}"/>\n      </node>\n'
        for colour, at, size in zip(_colours(drawing.node_colours), places, drawing.sizes, strict=True)
    ]
    opening = [joined('      <node id="', xml_id("id"), '"'), joined(' label="', xml_value(nodes, "label"), '"')]
    _write(file, nodes, opening, node_names, looks)

    file.write(f'    </nodes>\n    <edges count="{edges.height}">\n'.encode())
    # Gephi reads `type` as the direction, and merges parallel edges unless they differ in `kind`.
    opening = [
        joined('      <edge id="', pl.col("(number)").cast(pl.String), '"'),
        *(joined(f' {end}="', xml_id(end), '"') for end in EDGE[:2]),
        *(joined(f' {name}="', xml_value(edges, name), '"') for name in _EDGE_FIELDS[2:]),
    ]
    looks = _colours(drawing.edge_colours, "      </edge>\n")
    _write(file, edges.with_columns(pl.int_range(pl.len()).alias("(number)")), opening, edge_names, looks)
    file.write(b"    </edges>\n  </graph>\n</gexf>\n")


def is_timed(table: pl.DataFrame) -> bool:
    """Whether any row says when it was there."""
    return all(table.schema.get(name) == pl.Datetime and table[name].count() for name in ("first_at", "last_at"))


def _attributes(table: pl.DataFrame, fields: tuple[str, ...]) -> dict[str, str]:
    """Each attribute's column, and its name in the file."""
    others = table.drop(fields)
    return dict(zip(others.columns, map(xml_text, apart(others, _GEPHIS_COLUMNS).columns), strict=True))


def _declarations(owner: str, table: pl.DataFrame, names: dict[str, str]) -> Iterator[str]:
    yield f'    <attributes class="{owner}" mode="static">'
    for name, shown in names.items():
        yield f'      <attribute id="{shown}" title="{shown}" type="{xml_type(table.schema[name])}"/>'
    yield "    </attributes>"


def _write(file: BinaryIO, rows: pl.DataFrame, opening: list[pl.Expr], names: dict[str, str], looks: list[str]) -> None:
    if is_timed(rows):
        opening.append(joined(' start="', plain_value(rows, "first_at"), '" end="', plain_value(rows, "last_at"), '"'))
    values = [
        joined(f'          <attvalue for="{shown}" value="', xml_value(rows, name), '"/>\n')
        for name, shown in names.items()
    ]
    parts: list[str | pl.Expr] = [
        *opening,
        ">\n        <attvalues>\n",
        *values,
        "        </attvalues>\n",
        pl.col("(look)"),
    ]
    write_rows(file, rows.with_columns(pl.Series("(look)", looks, pl.String)), parts)


def _colours(colours: list[Colour], after: str = "") -> list[str]:
    lines = {(r, g, b): f'        <viz:color r="{r}" g="{g}" b="{b}"/>\n{after}' for r, g, b in set(colours)}
    return [lines[colour] for colour in colours]
