"""The options that several commands share, and their parsing."""

import json
from collections.abc import Callable, Container, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from graphkit.detection.results import Detector
from graphkit.errors import InputError

Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
TextColumn = Annotated[str | None, Option(help="The column or key that holds the text, if it has an unusual name.")]
IdColumn = Annotated[str | None, Option(help="Likewise for the post's id.")]
AuthorColumn = Annotated[str | None, Option(help="Likewise for its author.")]
TimeColumn = Annotated[str | None, Option(help="Likewise for its time.")]
ReplyColumn = Annotated[str | None, Option(help="Likewise for the id of the post that it answers.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook. By default the first that has a text column.")]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.", show_default=False)
]
Models = Annotated[
    list[Path] | None,
    Option("--model", metavar="DIR", help="A model from `train`. It adds its task, or takes it over."),
]
Pseudonymise = Annotated[
    bool, Option("--pseudonymise", "--pseudonymize", help="Put keyed hashes for names, ids and links to profiles.")
]
Thresholds = Annotated[list[str] | None, Option("--threshold", metavar="TASK=SCORE", help="Flag from this score.")]
Parameters = Annotated[
    list[str] | None, Option("--param", metavar="NAME=VALUE", help="A query's parameter: JSON, or else text.")
]
Format = Annotated[Literal["table", "json"], Option("--format", help="How to print the result.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="auto takes a GPU if there is one.")]
Timeout = Annotated[float, Option(help="Seconds that a query may take.")]
Neo4j = Annotated[str | None, Option(metavar="URI", help="Ask this server, not the embedded engine.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster, as tcp://HOST:8786.")]
NetworksFrom = Annotated[
    str | None,
    Option(metavar="URI", help="Use the networks in this Neo4j database, with any edits made there."),
]


def key_values(pairs: Iterable[str] | None, *, keep_text: Container[str] = ()) -> dict[str, Any]:
    """`k=v` pairs as a dict. A value is read as JSON where it is JSON, and otherwise as text."""
    values = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise InputError(f"{pair!r} is not of the form NAME=VALUE.")
        try:
            values[key] = value if key in keep_text else json.loads(value)
        except ValueError:
            values[key] = value
    return values


def detector_loader(
    models: list[Path] | None, thresholds: list[str] | None, networks_from: str | None
) -> Callable[[], Detector]:
    """What loads the detector that the options ask for, here or on a worker."""
    from graphkit.api import load_detector

    networks = None
    if networks_from:
        from graphkit import Server, load_networks

        networks = load_networks(Server.from_environment(networks_from))
    folders = [folder.absolute() for folder in models or ()]
    return partial(load_detector, *folders, networks=networks, thresholds=key_values(thresholds))
