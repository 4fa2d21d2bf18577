"""The named graphs that can be exported, each as a table of nodes and a table of edges."""

import polars as pl

from graphkit.detection.heads import TASKS
from graphkit.errors import InputError
from graphkit.graph.accounts import account_nodes, account_ties
from graphkit.graph.backbone import prune
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.view import View

DEFAULT_MAX_NODES = 150  # In trial drawings, about the most whose labels can all be read on one screen.

_LEAST_WEIGHT = 0.001  # Gephi drops an edge of weight 0. This is too little to move a layout.


def scored_tasks(graph: PropertyGraph) -> list[str]:
    """The tasks for which the project's posts have scores."""
    return [name.removesuffix("_flagged") for name in graph.nodes["Post"].columns if name.endswith("_flagged")]


def view_names(graph: PropertyGraph) -> list[str]:
    """The names that `view` accepts."""
    return list(dict.fromkeys([*_harms(graph), *sorted(graph.networks), "accounts"]))


def view(graph: PropertyGraph, name: str, options: ViewOptions | None = None, *, max_nodes: int | None = None) -> View:
    """The graph called `name`, pruned to its backbone and `max_nodes` nodes. 0 keeps everything."""
    names = view_names(graph)
    if name not in names:
        raise InputError(f"There is no graph named {name!r}. Choose one of: {', '.join(names)}.")
    limit = DEFAULT_MAX_NODES if max_nodes is None else max_nodes
    if limit < 0:
        raise InputError(f"Cannot keep {limit} nodes. Give a number above 0, or 0 to keep everything.")
    return _accounts(graph, limit) if name == "accounts" else _terms(graph, name, limit)


def _harms(graph: PropertyGraph) -> list[str]:
    """The tasks that have a term network. No other counts against an account."""
    return [task for task in scored_tasks(graph) if task in TASKS]


def _terms(graph: PropertyGraph, network: str, limit: int) -> View:
    terms = graph.nodes["Term"].filter(pl.col("network") == network)
    nodes = terms.select("id", pl.col("text").alias("label"), "is_target", "count", "weight")
    in_network = pl.col("source").is_in(nodes["id"].implode())
    edges = (
        graph.edges["CO_OCCURS"]
        .filter(in_network)
        .select("source", "target", "count", signed_weight="weight", kind=pl.lit("CO_OCCURS"))
    )
    counted = nodes["count"].cast(pl.Float64).equals(nodes["weight"])
    size_by = "count" if counted else "peak_weight"
    if not counted:
        nodes = nodes.join(_peak_weights(nodes, edges), on="id")
    if limit:
        nodes, edges = prune(
            nodes,
            edges.filter(pl.col("signed_weight") > 0),
            ranked=nodes.filter(pl.col(size_by) > 0).sort(-pl.col(size_by), "id")["id"].to_list(),
            strength=pl.col("signed_weight"),
            limit=limit,
            thin_hubs=True,
        )
    else:
        synonyms = graph.edges["SYNONYM_OF"].filter(in_network)
        edges = pl.concat([edges, synonyms.select("source", "target", kind=pl.lit("SYNONYM_OF"))], how="diagonal")
    edges = edges.with_columns(weight=pl.max_horizontal(pl.col("signed_weight").abs(), _LEAST_WEIGHT))
    return View(
        f"The {network} term network{_extent(nodes, terms, 'terms')}. An edge runs from the earlier word "
        f"to the later. Size shows {size_by}, and colour shows community.",
        nodes.sort("id"),
        edges.sort("source", "target", "kind"),
        size_by=size_by,
    )


def _peak_weights(nodes: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """The most that each term adds to a score, alone or in a pair. PRONOUNS counts only in pairs."""
    pairs = [edges.select(id=end, peak_weight="signed_weight") for end in ("source", "target")]
    return pl.concat([nodes.select("id", peak_weight="weight"), *pairs]).group_by("id").max()


def _accounts(graph: PropertyGraph, limit: int) -> View:
    tasks, harms = scored_tasks(graph), _harms(graph)
    nodes, edges = account_nodes(graph, tasks), account_ties(graph, harms)
    if limit:
        written, reposted = (
            pl.sum_horizontal(0, *(f"{task}_flagged_{kind}" for task in harms)) for kind in ("posts", "reposts")
        )
        ranked = nodes.select("id", "posts", written=written, reposted=reposted).sort(
            "written", "reposted", "posts", "id", descending=[True, True, True, False]
        )
        # Flagged posts decide, the more so where they target someone. The fraction only settles draws.
        flagged = pl.col("flagged_posts") * pl.when(pl.col("kind") == "TARGETS").then(2).otherwise(1)
        nodes, edges = prune(
            nodes,
            edges,
            ranked=ranked["id"].to_list(),
            strength=flagged + pl.col("weight") / (pl.col("weight").sum() + 1),
            limit=limit,
            # That many accounts address one is what an analyst has to see.
            thin_hubs=False,
        )
    return View(
        f"Who addresses whom{_extent(nodes, graph.nodes['Account'], 'accounts')}. Size shows posts written, "
        "and colour shows community: neither judges an account. Dark edges hold a flagged post, and run "
        "from its author. Being answered, mentioned or targeted counts for nothing against an account.",
        nodes.sort("id"),
        edges.sort("source", "target", "kind"),
        size_by="posts",
        stress_by="flagged_posts",
    )


def _extent(kept: pl.DataFrame, whole: pl.DataFrame, noun: str) -> str:
    return f" ({kept.height:,} of {whole.height:,} {noun})"
