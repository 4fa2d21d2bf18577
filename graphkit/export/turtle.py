"""RDF as Turtle, in SIOC, SKOS and Dublin Core where they have a term.

rdflib gives the vocabularies and writes the text. Its `Graph` would take gigabytes for the millions of triples of a
whole project, so the statements are put together a slice at a time.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import quote

import polars as pl
from rdflib import DCTERMS, FOAF, RDF, RDFS, SKOS, VOID, XSD, Graph, Literal, Namespace, URIRef

from graphkit.export.characters import printable
from graphkit.export.drawing import ordered
from graphkit.export.markup import column, joined, plain_value, write_rows
from graphkit.export.openings import TURTLE_OPENING
from graphkit.graph.view import EDGE, View

SIOC = Namespace("http://rdfs.org/sioc/ns#")
OWN = Namespace("urn:x-graphkit:schema#")

_PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "xsd": XSD,
    "dcterms": DCTERMS,
    "foaf": FOAF,
    "skos": SKOS,
    "void": VOID,
    "sioc": SIOC,
    "gk": OWN,
}
_CLASSES = {
    "Account": SIOC.UserAccount,
    "Post": SIOC.Post,
    "Term": SKOS.Concept,
    "Hashtag": SKOS.Concept,
    "Url": FOAF.Document,
}
_PROPERTIES: dict[str, dict[str | None, URIRef]] = {
    "label": {"Account": SIOC.name, "Term": SKOS.prefLabel, "Hashtag": SKOS.prefLabel, None: RDFS.label},
    "text": {"Post": SIOC.content},
    "source_id": {"Post": SIOC.id},
    "created_at": {None: DCTERMS.created},
}
"""For a column, its property by the kind of node. None stands for any other kind."""
_RELATIONS = {
    "Post POSTED": SIOC.has_creator,
    "Post REPLIES_TO": SIOC.reply_of,
    "Post MENTIONS": SIOC.mentions,
    "Post TAGGED": SIOC.topic,
    "Post LINKS_TO": SIOC.links_to,
    "Post REPOSTS": DCTERMS.source,
    "Post QUOTES": DCTERMS.references,
    "Term CO_OCCURS": SKOS.related,
    "Term SYNONYM_OF": SKOS.closeMatch,
    "Hashtag USED_WITH": SKOS.related,
}
"""By the kind of the subject too: SIOC's replies and mentions are those of a post, not of an account."""
_OF_ITS_POST = ("first_at", "last_at", "post_ids")


def write_turtle(view: View, file: BinaryIO, project: str) -> None:
    """A node has the same IRI in every export of `project`. The nodes of `view` need a `kind`."""
    view, base = ordered(view), f"urn:x-graphkit:{project}"
    head = [f"@prefix {prefix}: <{namespace}> ." for prefix, namespace in _PREFIXES.items()]
    about = pl.select(_text(pl.lit(view.description))).item()
    head += [f"@prefix : <{base}:> .", "", f"[] a void:Dataset ;\n    dcterms:description {about} .\n"]
    file.write(TURTLE_OPENING + "\n".join(head).encode())

    kind, label = pl.col("kind").fill_null("Node"), pl.col("label")
    # The network of hashtags writes one with its sign, and the whole graph without. A concept has one such label.
    label = pl.when(kind == "Hashtag").then(label.str.strip_prefix("#")).otherwise(label)
    nodes = view.nodes.with_columns(kind, label=label)
    keys = nodes.select("kind", pl.col("id").str.strip_prefix(pl.col("kind") + ":")).iter_rows()
    names = pl.Series([f":{_local(kind)}:{_local(key)}" for kind, key in keys], dtype=pl.String)
    _write_nodes(file, nodes.with_columns(id=names))

    ends = view.ends()
    # SIOC runs from the post to its creator.
    posted = ((view.edges["kind"] == "POSTED") & (nodes["kind"].gather(ends[:, 1]) == "Post")).to_numpy()
    ends[posted] = ends[posted, ::-1]
    pairs = nodes["kind"].gather(ends[:, 0]) + " " + view.edges["kind"]
    terms = {pair: _name(_RELATIONS.get(pair)) or _own(pair.partition(" ")[2].lower()) for pair in pairs.unique()}
    relations = pairs.replace_strict(terms, return_dtype=pl.String)
    triples = {"source": names.gather(ends[:, 0]), "target": names.gather(ends[:, 1]), "kind": relations}
    _write_edges(file, view.edges.with_columns(**triples))


def _write_nodes(file: BinaryIO, nodes: pl.DataFrame) -> None:
    for (kind,), rows in nodes.group_by("kind", maintain_order=True):
        classes = ", ".join(filter(None, (_name(_CLASSES.get(kind)), _own(kind))))
        named = {name: _name(by_kind.get(kind, by_kind.get(None))) for name, by_kind in _PROPERTIES.items()}
        values = _values(rows, rows.drop("id", "kind").columns, named)
        write_rows(file, rows, ["\n", pl.col("id"), f" a {classes}", *values, " .\n"])


def _write_edges(file: BinaryIO, edges: pl.DataFrame) -> None:
    """Each edge is a triple. One with properties of its own is also a statement about that triple, to hold them."""
    source, target, kind = map(pl.col, EDGE)
    file.write(b"\n")
    write_rows(file, edges, [source, " ", kind, " ", target, " .\n"])
    names = edges.drop(EDGE).columns
    own = [column(edges, name).is_not_null() for name in names if name not in ("weight", *_OF_ITS_POST)]
    edges = edges.filter(pl.any_horizontal(pl.col("weight") != 1, *own))
    about = joined(" rdf:subject ", source, " ; rdf:predicate ", kind, " ; rdf:object ", target)
    write_rows(file, edges, ["\n[] a rdf:Statement ;", about, *_values(edges, names, {}), " .\n"])


def _values(table: pl.DataFrame, names: list[str], named: dict[str, str | None]) -> Iterator[pl.Expr]:
    for name in (name for name in names if table[name].count()):
        dtype = table.schema[name]
        value = _text(column(table, name)) if dtype == pl.String else plain_value(table, name)
        if dtype == pl.Datetime or dtype.is_float():
            value = joined('"', value, '"^^xsd:', "double" if dtype.is_float() else "dateTime")
        yield joined(f" ;\n    {named.get(name) or _own(name)} ", value)


def _text(texts: pl.Expr) -> pl.Expr:
    def quoted(values: pl.Series) -> pl.Series:
        found = {text: Literal(text).n3() for text in values.drop_nulls().unique()}
        return values.replace_strict(found, default=None, return_dtype=pl.String)

    # rdflib puts a text of several lines in triple quotes, and does not escape them rightly where it ends in \".
    one_line = printable(texts).str.replace_all("\n", "\x01", literal=True)
    return one_line.map_batches(quoted, pl.String).str.replace_all("\x01", "\\n", literal=True)


def _name(term: URIRef | None) -> str | None:
    if term is None:
        return None
    known = Graph(bind_namespaces="none")
    for prefix, namespace in _PREFIXES.items():
        known.bind(prefix, namespace)
    return term.n3(known.namespace_manager)


def _own(name: str) -> str:
    return f"gk:{_local(name)}"


def _local(text: str) -> str:
    """Percent-encoded, down to what any place in a prefixed name allows."""
    return re.sub(r"[.~-]", lambda found: f"%{ord(found[0]):02X}", quote(text, safe=":"))
