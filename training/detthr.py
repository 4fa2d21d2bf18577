"""Build the paper's ThrNet, and compare the two readings of its rule: `python -m training.detthr`."""

import polars as pl
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from graphkit.models.detthr import FILE, build_thrnet, paper_terms, with_synonyms
from graphkit.networks.detthr import detthr
from graphkit.networks.network import Network
from training.corpora import GRAPHS, held_out_rows, share
from training.examples import examples

Sample = tuple[list[list[str]], list[list[str]]]


def sample(rows: pl.DataFrame, others_per_threat: int) -> Sample:
    """The terms of the threats, and of non-threats drawn from the same corpora in the same shares."""
    rows = rows.filter(pl.col("text").str.len_chars() < 600).sort(share("id", "detthr"))
    rank = pl.int_range(pl.len()).over("set", "threat")
    rows = rows.filter(rank < others_per_threat * pl.col("threat").sum().over("set"))
    threats, others = (paper_terms(rows.filter(pl.col("threat") == label)["text"]) for label in (1, 0))
    return threats, others


def measure(network: Network, posts: Sample, verb_first: bool) -> str:
    truth = [True] * len(posts[0]) + [False] * len(posts[1])
    said = [detthr(network, terms, verb_first=verb_first) for terms in (*posts[0], *posts[1])]
    precision, recall, f1, _ = precision_recall_fscore_support(truth, said, average="binary")
    reading = "Z-T opens" if verb_first else "as printed"
    figures = f"P {precision:.3f} R {recall:.3f} F1 {f1:.3f} accuracy {accuracy_score(truth, said):.3f}"
    return f"{reading:<10} {len(truth)} posts: {figures}"


def main() -> None:
    real = examples().filter(pl.col("set") != "sentences", pl.col("threat").is_not_null())
    train = sample(real.filter(pl.col("part") == "train"), 2)
    validation = sample(real.filter(pl.col("part") == "validation"), 1)
    for floor in (0.0, 0.25, 0.5, 0.75, 1.0, 1.5):
        network = with_synonyms(build_thrnet(*train, min_log_odds=floor))
        for verb_first in (False, True):
            print(f"validation, log-odds {floor}:", measure(network, validation, verb_first))
    network = with_synonyms(build_thrnet(*train))
    (GRAPHS / FILE).write_bytes(network.to_bytes())
    print(network, "from", len(train[0]), "threats")
    for name in ("edos", "jigsaw-wiki"):
        test = sample(held_out_rows(name).with_columns(pl.col("threat").cast(pl.Int8)), 1)
        for verb_first in (False, True):
            print(f"held-out {name}:", measure(network, test, verb_first))


if __name__ == "__main__":
    main()
