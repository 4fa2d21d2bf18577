"""Fit the weighted networks to the narrow encoder's verdicts: `python -m training.networks [FOLDER]`."""

import sys
from dataclasses import replace
from pathlib import Path

import polars as pl

from graphkit.detection.heads import NETWORK_OF, watched_heads
from graphkit.models.weighing import suspicion, weigh_network
from graphkit.networks.counting import count_network
from graphkit.networks.network import Network
from graphkit.text.lexicon import look_up
from graphkit.text.tokens import PASSAGE, terms, tokenize
from graphkit.text.wordnet import synonyms_of
from training.corpora import GRAPHS
from training.examples import broad_sample
from training.teachers import NARROW
from training.verdicts import with_logits


def with_stand_ins(network: Network, counted: Network) -> Network:
    """Lead each word that training never saw to the harmful terms that share one of its main senses."""
    harmful = [term for term, stats in network.terms.items() if stats.weight > 0.3]
    synonyms = synonyms_of(harmful, senses=2)
    unseen = {word: known for word, known in synonyms.items() if word not in counted.terms and look_up(word).zipf}
    return replace(network, synonyms=unseen)


def main(folder: Path) -> None:
    rows = with_logits(broad_sample("train"), NARROW)
    posts = [terms(tokenize(text)[:PASSAGE]) for text in rows["text"]]
    counted = count_network("all", posts)
    for task, name in NETWORK_OF.items():
        heads = watched_heads(task)
        logits = rows.select(pl.max_horizontal(f"{head}_logit" for head in heads)).to_series()
        wanted = suspicion(logits, rows.select(pl.max_horizontal(heads).fill_null(0)).to_series())
        network = with_stand_ins(weigh_network(replace(counted, name=name), posts, wanted), counted)
        (folder / f"{name}.json.gz").write_bytes(network.to_bytes())
        print(network, f"and {len(network.synonyms)} synonyms, from {rows.height} posts")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else GRAPHS)
