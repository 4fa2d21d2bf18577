"""Putting the page together."""

import re

import jinja2

from graphkit.export.characters import REPLACEMENT, UNPRINTABLE
from graphkit.export.flagged import queue
from graphkit.graph.schema import PropertyGraph
from graphkit.report import OPENING


def report_bytes(graph: PropertyGraph) -> bytes:
    """The whole of report.html. It opens with `OPENING`."""
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    page = environment.get_template("page.html").render(rows=queue(graph).head(500).to_dicts())
    return OPENING + re.sub(UNPRINTABLE, REPLACEMENT, page).encode()
