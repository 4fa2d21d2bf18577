"""GraphML, which igraph, networkx, Cytoscape and yEd read."""

from typing import BinaryIO

import polars as pl

from graphkit.export.drawing import ordered
from graphkit.export.markup import apart, joined, write_rows, xml_id, xml_text, xml_type, xml_value
from graphkit.export.openings import GRAPHML_OPENING
from graphkit.graph.view import EDGE, View

# Gephi takes these for an element's look, and networkx and igraph put its id under the first.
_TAKEN = ("id", "x", "y", "z", "size", "color", "r", "g", "b")


def write_graphml(view: View, file: BinaryIO) -> None:
    """Write the tables of `view`, with no drawing."""
    view = ordered(view)
    nodes, edges = view.nodes, view.edges
    node_keys, node_data = _data("node", nodes, ("id",))
    edge_keys, edge_data = _data("edge", edges, EDGE[:2])
    direction = "directed" if view.directed else "undirected"
    head = [
        *node_keys,
        *edge_keys,
        f'  <graph edgedefault="{direction}">',
        f"    <desc>{xml_text(view.description)}</desc>\n",
    ]
    file.write(GRAPHML_OPENING + "\n".join(head).encode())
    write_rows(file, nodes, ['    <node id="', xml_id("id"), '">\n', *node_data, "    </node>\n"])
    ends = [joined(f' {end}="', xml_id(end), '"') for end in EDGE[:2]]
    # The standard has no `label` here, but Gephi merges parallel edges unless they differ in it.
    kind = joined(' label="', xml_value(edges, "kind"), '">\n')
    write_rows(file, edges, ["    <edge", *ends, kind, *edge_data, "    </edge>\n"])
    file.write(b"  </graph>\n</graphml>\n")


def _data(owner: str, table: pl.DataFrame, fields: tuple[str, ...]) -> tuple[list[str], list[pl.Expr]]:
    """The declaration of each other column, and its element in each row."""
    others, keys, data = table.drop(fields), [], []
    for number, (name, shown) in enumerate(zip(others.columns, apart(others, _TAKEN).columns, strict=True)):
        key, kind = f"{owner[0]}{number}", xml_type(table.schema[name])
        keys.append(f'  <key id="{key}" for="{owner}" attr.name="{xml_text(shown)}" attr.type="{kind}"/>')
        data.append(joined(f'      <data key="{key}">', xml_value(table, name), "</data>\n"))
    return keys, data
