"""`graphkit export`."""

import inspect
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import graphkit
from graphkit.cli.options import Folder, Neo4j, Parameters, Pseudonymise, Timeout, key_values
from graphkit.cli.terminal import note, printable, progress_bars
from graphkit.cypher import library
from graphkit.cypher.engine import DEFAULT_TIMEOUT
from graphkit.graph.options import ViewOptions


def export(
    folder: Folder,
    what: Annotated[
        str,
        Argument(
            metavar="GRAPH",
            help="A graph (threat, extremism, rumour, hashtags, accounts, who-threatens-whom, threads, coordination, "
            "all and others), Cypher or a query's name, flagged for the queue, or report.",
        ),
    ],
    out: Annotated[
        Path, Option(metavar="FILE", help="Ends in .gexf, .graphml, .csv, .ttl, .svg or .png; .html for the report.")
    ],
    max_nodes: Annotated[
        int | None,
        Option(help="Prune to this many nodes; 0 keeps all. By default only GEXF and figures are pruned."),
    ] = None,
    pseudonymise: Pseudonymise = False,
    parameters: Parameters = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    neo4j: Neo4j = None,
    **options: Any,
) -> None:
    """Write a graph or a query's result as a file or a figure, or write the review queue or the report."""
    is_named = what.strip().removesuffix(".cypher") in library.names()
    values = key_values(parameters, keep_text=library.text_parameters(what) if is_named else ())
    with progress_bars() as progress, graphkit.Project(folder, progress=progress) as project:
        progress("Exporting", 0, None)
        done = project.export(
            what, out, values, max_nodes=max_nodes, pseudonymise=pseudonymise, timeout=timeout, neo4j=neo4j, **options
        )
    if done.description:
        note(done.description)
    print(*(printable(f"Wrote {path}") for path in done.files), sep="\n")


# Typer reads a command's options from its signature. Here `**options` gives way to the fields of ViewOptions.
export.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        *list(inspect.signature(export).parameters.values())[:-1],
        *(
            inspect.Parameter(
                one.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[str | None, Option(metavar="VALUE", help=one.metadata.get("help"))],
            )
            for one in fields(ViewOptions)
        ),
    ]
)
