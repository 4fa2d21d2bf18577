"""The named graphs, each as a table of nodes and a table of edges."""

from dataclasses import replace

import polars as pl

from graphkit.errors import InputError
from graphkit.graph.backbone import pruned
from graphkit.graph.catalogue import CUTS, Entry, catalogue, default_network, network
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph, scored_tasks
from graphkit.graph.view import EDGE, View
from graphkit.graph.whole import everything

__all__ = ["DEFAULT_MAX_NODES", "View", "ViewOptions", "scored_tasks", "view", "view_names"]

DEFAULT_MAX_NODES = 150  # In trial drawings, about the most whose labels can all be read on one screen.
LISTED_POSTS = 20  # As many as anyone will look up from a cell of a table.


def _entries(graph: PropertyGraph) -> dict[str, Entry]:
    return catalogue(graph) | {"all": Entry(everything, CUTS)}


def view_names(graph: PropertyGraph) -> list[str]:
    """The names that `view` accepts."""
    return list(_entries(graph))


def view(graph: PropertyGraph, name: str, options: ViewOptions | None = None, *, max_nodes: int | None = None) -> View:
    """The graph called `name`, measured whole, then pruned to its backbone of `max_nodes` nodes. 0 keeps all."""
    entries, options = _entries(graph), options or ViewOptions()
    if name not in entries:
        raise InputError(f"There is no graph named {name!r}. Choose one of: {', '.join(entries)}.")
    given, valid = options.given(), (*entries[name].options, "seed")
    if wrong := [option for option in given if option not in valid]:
        raise InputError(f"The graph {name} has no option {wrong[0]}. It takes: {', '.join(valid)}.")
    limit = DEFAULT_MAX_NODES if max_nodes is None else max_nodes
    if limit < 0:
        raise InputError(f"Cannot keep {limit} nodes. Give a number above 0, or 0 to keep everything.")

    draft = network(graph, entries[name], options) if given or name == "all" else default_network(graph, name)
    shown, notes = draft.view, [draft.view.description]
    if given:
        notes.append(f"Made with {', '.join(f'{option}={value}' for option, value in given.items())}.")
    if limit:
        shown = pruned(shown, limit, draft.pruning)
        # What is left is small, and a report asks for it edge by edge.
        shown = replace(
            shown, node_posts=shown.node_posts.collect().lazy(), edge_posts=shown.edge_posts.collect().lazy()
        )
        notes.append(f"It shows {shown.nodes.height:,} of {draft.view.nodes.height:,} nodes, and is measured on all.")
    elif draft.aside:
        tables = zip((shown.nodes, shown.edges), draft.aside, strict=True)
        nodes, edges = (pl.concat(pair, how="diagonal") for pair in tables)
        shown = replace(shown, nodes=nodes, edges=edges)
    if shown.summary and shown.summary.estimated:
        notes.append("Betweenness and closeness are estimates.")
    return replace(shown, description=" ".join(notes), nodes=shown.nodes.sort("id"), edges=_listed(shown).sort(EDGE))


def _listed(shown: View) -> pl.DataFrame:
    """The edges with `post_ids`. It is JSON, since an id may hold any character that could part two of them."""
    ids = shown.edge_posts.group_by(EDGE).agg(post_ids=pl.col("post").sort().head(LISTED_POSTS)).collect()
    if ids.is_empty():
        return shown.edges
    as_json = pl.struct("post_ids").struct.json_encode().str.strip_prefix('{"post_ids":').str.head(-1)
    return shown.edges.join(ids.with_columns(post_ids=as_json), on=EDGE, how="left")
