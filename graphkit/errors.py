"""The errors that graphkit raises. Each message names the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class GraphkitError(Exception):
    """The base of every error below."""


class InputError(GraphkitError):
    """A file, post or option cannot be used as given."""


class ModelError(GraphkitError):
    """A model or network is missing or damaged."""


class ProjectError(GraphkitError):
    """A project cannot be opened or written."""


class QueryError(GraphkitError):
    """A query is wrong, not allowed or too slow."""


class ServerError(GraphkitError):
    """Neo4j or a Dask cluster cannot be reached, or refuses what was asked."""


@contextmanager
def needs_extra(what: str, extra: str = "train") -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").startswith("graphkit"):
            raise
        raise ModelError(
            f'{what} needs {error.name}, from the {extra} extra. In graphkit\'s clone, run: pip install ".[{extra}]"'
        ) from None
