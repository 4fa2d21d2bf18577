"""Co-occurrence networks as rows of the property graph."""

from collections.abc import Iterable

import polars as pl

from graphkit.networks.network import Network
from graphkit.text.targets import is_target

_ENDS = {"source": pl.String, "target": pl.String}
_STATS = {"count": pl.Int64, "weight": pl.Float64}
_TERM = {"id": pl.String, "network": pl.String, "text": pl.String, "is_target": pl.Boolean}


def term_id(network: str, text: str) -> str:
    """The id of a `:Term`."""
    return f"{network}:{text}"


def term_ids(network: pl.Expr, texts: str) -> pl.Expr:
    """`term_id` for a column."""
    return pl.concat_str(network, texts, separator=":")


def term_tables(networks: Iterable[Network]) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The `Term`, `CO_OCCURS` and `SYNONYM_OF` tables.

    A word that a network knows only as a synonym is a `:Term` with no count and no weight.
    """
    terms: list[tuple[object, ...]] = []
    pairs: list[tuple[object, ...]] = []
    synonyms: list[tuple[str, str]] = []
    for network in networks:
        ids = {text: term_id(network.name, text) for text in sorted({*network.terms, *network.synonyms})}
        terms += [
            (key, network.name, text, is_target(text), *network.terms.get(text, (None, None)))
            for text, key in ids.items()
        ]
        pairs += [(ids[first], ids[second], *stats) for (first, second), stats in network.edges.items()]
        synonyms += [(ids[word], ids[term]) for word, known in network.synonyms.items() for term in known]
    return (
        pl.DataFrame(terms, schema=_TERM | _STATS, orient="row"),
        pl.DataFrame(pairs, schema=_ENDS | _STATS, orient="row"),
        pl.DataFrame(synonyms, schema=_ENDS, orient="row"),
    )
