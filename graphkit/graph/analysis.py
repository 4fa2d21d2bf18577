"""The plain graph with what is counted and measured from it, as Cypher sees it."""

from dataclasses import replace

import polars as pl

from graphkit.detection.heads import HARMS
from graphkit.graph.accounts import account_nodes
from graphkit.graph.catalogue import default_network
from graphkit.graph.coordination import bursts
from graphkit.graph.drafts import PERIOD
from graphkit.graph.measures import MEASURES
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import RUMOUR, PropertyGraph, looked_up, scored_tasks
from graphkit.graph.threads import thread_properties
from graphkit.graph.view import View

_TAG_COUNTS = ("posts", "flagged_posts")


def analysed(graph: PropertyGraph) -> PropertyGraph:
    """The graph of docs/schema.md. Any graph that is analysed already is returned as it is."""
    if "Network" in graph.nodes:
        return graph
    # A trained task may flag half of a corpus, and every word of that half would be an edge.
    tasks = [task for task in scored_tasks(graph) if task in (*HARMS, RUMOUR)]
    views = {name: default_network(graph, name).view for name in (*tasks, "accounts", "hashtags", "coordination")}
    found, members = bursts(graph)

    hashtags = _joined(graph.nodes["Hashtag"], views["hashtags"].nodes.select("id", *_TAG_COUNTS, *PERIOD, *MEASURES))
    terms = [
        views[task].nodes.select(
            "id", "is_target", "count", "weight", "log_odds", *PERIOD, *MEASURES, network=pl.lit(task), text="label"
        )
        for task in tasks
    ]
    nodes = {
        "Account": _joined(
            graph.nodes["Account"],
            account_nodes(graph, ViewOptions()).drop("label"),
            views["accounts"].nodes.select("id", *PERIOD, *MEASURES),
            views["coordination"].nodes.select("id", coordination_group="community"),
        ),
        "Post": graph.nodes["Post"].hstack(thread_properties(graph)),
        "Hashtag": hashtags.with_columns(pl.col(_TAG_COUNTS).fill_null(0)),
        "Term": pl.concat([graph.nodes["Term"], *terms], how="diagonal"),
        "Burst": found,
        "Community": pl.concat(_communities(name, view) for name, view in views.items()),
        "Network": pl.concat(_network(name, view) for name, view in views.items()),
    }
    pairs = [
        views[task]
        .edges.select("source", "target", "count", "npmi", "log_odds", weight="weight")
        .sort("source", "target")
        for task in tasks
    ]
    uses = [views[task].node_posts.select(source="post", target="id").collect() for task in tasks]
    edges = {
        "CO_OCCURS": pl.concat([graph.edges["CO_OCCURS"], *pairs], how="diagonal"),
        "USES": pl.concat([members.clear(), *uses]).sort("source", "target"),
        "IN_BURST": members,
    }
    whole = replace(graph, nodes={**graph.nodes, **nodes}, edges={**graph.edges, **edges})
    whole.derived.update(graph.derived)
    return whole


def _joined(nodes: pl.DataFrame, *tables: pl.DataFrame) -> pl.DataFrame:
    for table in tables:
        nodes = nodes.hstack(looked_up(nodes, table, "id"))
    return nodes


def _communities(name: str, view: View) -> pl.DataFrame:
    key = pl.format("{}:{}", pl.lit(name), "community")
    return view.communities.select(id=key, network=pl.lit(name), number="community", name="name", size="size")


def _network(name: str, view: View) -> pl.DataFrame:
    period = view.nodes.select(pl.col("first_at").min(), pl.col("last_at").max())
    return pl.DataFrame({"id": [name], "name": [name]}).hstack([*pl.DataFrame([view.summary]), *period])
