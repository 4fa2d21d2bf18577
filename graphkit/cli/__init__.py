"""Argument parsing and printing."""

import gc
import logging
import sys

from graphkit.cli.commands import app
from graphkit.cli.terminal import note
from graphkit.errors import GraphkitError


def main() -> None:
    """The `graphkit` command. Bad input ends with its message and status 2."""
    # Posts hold every character, whatever the console's code page.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # The driver would log what our own message says.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    # Tokens are many small tuples with no cycles. At the default, the collector takes a twentieth of a run.
    gc.set_threshold(50_000)
    # A thread that comes back from the encoder otherwise waits up to 5 ms for its turn, and its core idles.
    sys.setswitchinterval(0.0005)
    try:
        app()
    except GraphkitError as error:
        note(f"graphkit: {error}")
        sys.exit(2)
