"""From what is asked for to the files that hold it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphkit.cypher import library
from graphkit.cypher.engine import DEFAULT_TIMEOUT, Row
from graphkit.errors import InputError
from graphkit.export.files import check_destination, whole_file
from graphkit.export.flagged import queue
from graphkit.export.spreadsheet import csv_bytes
from graphkit.graph.backbone import pruned
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.view import View
from graphkit.graph.views import DEFAULT_MAX_NODES, view, view_names
from graphkit.masking import Masking
from graphkit.store.record import Record
from graphkit.workspace import Workspace

if TYPE_CHECKING:
    from graphkit.cypher.server import Server

FIGURE_NODES = 40  # About as many labels as a page's width has room for in 7-point type.

_FOR_GEPHI = (".gexf", ".graphml", ".csv")
_ENDINGS = (*_FOR_GEPHI, ".ttl", ".svg", ".png")
_LIMITS = {".gexf": DEFAULT_MAX_NODES, ".svg": FIGURE_NODES, ".png": FIGURE_NODES}
_DOCUMENTS = {"flagged": ".csv", "report": ".html"}


@dataclass(frozen=True)
class Request:
    """The arguments of `Project.export`."""

    what: str
    path: Path
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    max_nodes: int | None = None
    pseudonymise: bool = False
    timeout: float = DEFAULT_TIMEOUT
    neo4j: "Server | str | None" = None

    @property
    def ending(self) -> str:
        return self.path.suffix.lower()

    @property
    def limit(self) -> int:
        """Unless it is asked for, only what is drawn is pruned."""
        return _LIMITS.get(self.ending, 0) if self.max_nodes is None else self.max_nodes

    def refuse(self, kind: str, **given: object) -> None:
        """An option that would be passed over is an error, or the file would not be what it was taken for."""
        if wrong := [name for name, value in given.items() if value not in (None, {})]:
            raise InputError(f"{kind} takes no {wrong[0]}. Leave it out.")


@dataclass(frozen=True)
class Exported:
    """What one call of `Project.export` did."""

    files: list[Path]
    description: str = ""
    """Of a graph: what it shows, how it was made and how much was left out. A caption can start from it."""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_own_sheet(record: Record, path: Path) -> bool:
    """Whether a CSV file holds nothing that the record lacks. Its opening would not show a reviewer's work."""
    return record.knows_queue(digest_of(path.read_bytes()))


def write_sheets(record: Record, sheets: Mapping[Path, bytes]) -> list[Path]:
    """None is written unless all may be."""
    ours = partial(is_own_sheet, record)
    for path in sheets:
        check_destination(path, ours)
    for path, data in sheets.items():
        with whole_file(path, ours) as file:
            record.note_queue(digest_of(data))
            file.write(data)
    return list(sheets)


def export(space: Workspace, request: Request) -> Exported:
    """A word is the name of a graph before it is that of a query, which can be told by its `.cypher`."""
    what, record = request.what.strip(), space.record()
    endings = [_DOCUMENTS[what]] if what in _DOCUMENTS else _ENDINGS
    if request.ending not in endings:
        raise InputError(
            f"Cannot export to {request.path}: the file's ending picks the format. "
            f"Use a name that ends in {' or '.join(endings)}."
        )
    check_destination(request.path, partial(is_own_sheet, record) if request.ending == ".csv" else None)
    options = ViewOptions.read(request.options)
    request = replace(
        request, what=what, options=options.given(), pseudonymise=request.pseudonymise and not record.pseudonymous
    )
    if request.pseudonymise and request.neo4j:
        raise InputError("A server holds the real names, so its answer cannot be pseudonymised. Leave --neo4j out.")
    if not what.replace("-", "_").isidentifier():
        return _export_result(space, request)

    graph = space.plain(request.pseudonymise)
    names = [*_DOCUMENTS, *view_names(graph)]
    if what not in names and what in library.names():
        return _export_result(space, request)
    if what not in names:
        raise InputError(
            f"There is no graph or query named {what!r}. Give Cypher text, or choose from:\n"
            f"  {', '.join(names)}\n  the queries {', '.join(library.names())}"
        )
    request.refuse(f"{what} is not a query, and", parameters=request.parameters, server=request.neo4j)
    if what in _DOCUMENTS:
        request.refuse(what, max_nodes=request.max_nodes, **request.options)
        return _export_document(record, graph, request)
    options = Masking(space, masked=request.pseudonymise).options(options)
    shown = _with_kinds(view(graph, what, options, max_nodes=request.limit), graph)
    return _export_view(record, shown, request, (options.compare, options.against) if options.compare else None)


def _export_document(record: Record, graph: PropertyGraph, request: Request) -> Exported:
    if request.what == "flagged":
        return Exported(write_sheets(record, {request.path: csv_bytes(queue(graph))}))
    from graphkit.report.page import report_bytes

    page = report_bytes(graph)
    with whole_file(request.path) as file:
        file.write(page)
    return Exported([request.path])


def _with_kinds(shown: View, graph: PropertyGraph) -> View:
    """Say what the nodes of a network are, as those of `all` and of a query's result do."""
    if "kind" in shown.nodes:
        return shown
    ids = shown.nodes["id"]
    labels = (
        label
        for label in ("Account", "Post", "Hashtag")
        if graph.nodes[label]["id"].is_in(ids.implode()).sum() == len(ids)
    )
    return replace(shown, nodes=shown.nodes.with_columns(kind=pl.lit(next(labels, "Term"))))


def _with_summary(shown: View, ending: str) -> View:
    """Gephi shows no attribute of a whole graph, and would work out the density of the pruned one."""
    if not (whole := shown.summary) or not whole.ties:
        return shown
    description = (
        f"{shown.description} In all it has {whole.ties:,} ties, a density of {whole.density:.3g} "
        f"and a modularity of {whole.modularity:.2f}."
    )
    columns = {"network_density": pl.lit(whole.density).round_sig_figs(6)} if ending in _FOR_GEPHI else {}
    return replace(shown, description=description, nodes=shown.nodes.with_columns(**columns))


def _rows(space: Workspace, request: Request) -> list[Row]:
    request.refuse("A query", **request.options)
    if (request.max_nodes or 0) < 0:
        raise InputError(f"Cannot keep {request.max_nodes} nodes. Give a number above 0, or 0 to keep everything.")
    masked = request.pseudonymise
    values = Masking(space, masked=masked).parameters(request.parameters)
    rows = space.query(request.what, values, timeout=request.timeout, neo4j=request.neo4j, masked=masked)
    if not rows:
        hint = " It saw only pseudonyms: give a real name as $account, and a real id as $post." if masked else ""
        raise InputError(
            f"The query gave no rows, so there is nothing to write. {library.why_empty(request.what)}{hint}".strip()
        )
    return rows


def _export_result(space: Workspace, request: Request) -> Exported:
    from graphkit.export.results import as_ties, table_of, view_of

    rows, record = _rows(space, request), space.record()
    values = "".join(f", {name}={value}" for name, value in request.parameters.items())
    # The query itself may name someone.
    asked = "a query" if request.pseudonymise or record.pseudonymous else f"the query {request.what}{values}"
    if shown := view_of(rows if request.ending == ".csv" else as_ties(rows), f"The result of {asked}."):
        # A query has its own LIMIT, and Gephi has room for what it returns.
        limit = request.max_nodes if request.ending == ".gexf" else request.limit
        if limit and limit < (count := shown.nodes.height):
            shown = pruned(shown, limit)
            extent = f"It shows {shown.nodes.height:,} of {count:,} nodes, and is measured on all."
            shown = replace(shown, description=f"{shown.description} {extent}")
        return _export_view(record, shown, request)
    if request.ending != ".csv":
        raise InputError(
            f"The query gives a plain table ({', '.join(rows[0])}), which is no graph. Export it to a .csv file, or "
            "return nodes, relationships or paths, or two columns AS source and AS target."
        )
    request.refuse("A plain table", max_nodes=request.max_nodes)
    return Exported(write_sheets(record, {request.path: csv_bytes(table_of(rows), decimals=None)}))


def _export_view(record: Record, shown: View, request: Request, sides: tuple[str, str] | None = None) -> Exported:
    """Each writer is imported only when it is needed: a query should not wait for matplotlib or rdflib."""
    shown = _with_summary(shown, request.ending)
    if request.ending == ".csv":
        from graphkit.export.sheets import gephi_sheets

        return Exported(write_sheets(record, gephi_sheets(shown, request.path)), shown.description)
    with whole_file(request.path) as file:
        match request.ending:
            case ".gexf":
                from graphkit.export.gexf import write_gexf

                write_gexf(shown, file)
            case ".graphml":
                from graphkit.export.graphml import write_graphml

                write_graphml(shown, file)
            case ".ttl":
                from graphkit.export.turtle import write_turtle

                write_turtle(shown, file, record.project)
            case _:
                from graphkit.export.figure import write_figure

                write_figure(shown, file, request.ending[1:], sides)
    return Exported([request.path], shown.description)
