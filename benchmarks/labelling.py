"""How well labels grown from a few seeds agree with the project's model-made purpose labels.

python -m benchmarks.labelling
"""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, f1_score

from graphkit.labelling.api import MIN_SIMILARITY, MODEL, label
from graphkit.labelling.embedding import prose
from graphkit.labelling.results import Embed, Labelling, Method
from graphkit.models.sentence_model import SentenceModel
from training.corpora import posts, wording
from training.examples import examples

IDEOLOGIES = {"isis-fanboy": "jihadist", "gab-hate": "far-right", "stormfront": "far-right"}
CLASSES = ["propaganda", "radicalization", "recruitment"]
SEEDS_A_CLASS = (5, 15)  # The far-right train rows hold under 40 of recruitment.
DRAWS = 5
UNRELATED = 300


def purposes() -> pl.DataFrame:
    """Extremist train and validation rows, one of each wording so that no seed's copy is scored."""
    rows = examples().filter(pl.col("extremism") == 1, pl.col("purpose").is_not_null(), pl.col("set").is_in(IDEOLOGIES))
    rows = rows.filter(wording().is_first_distinct())
    return rows.select("text", "part", "purpose", ideology=pl.col("set").replace_strict(IDEOLOGIES))


def draw(rows: pl.DataFrame, size: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Seeds for each ideology and class from the train rows, and all the other rows."""
    shuffled = rows[np.random.default_rng(seed).permutation(len(rows))].filter(part="train")
    seeds = shuffled.group_by("ideology", "purpose").head(size).sort("purpose", "ideology", "text")
    return seeds.rename({"purpose": "class"}), rows.join(seeds, on="text", how="anti", maintain_order="left")


def embedded_once(texts: Sequence[str]) -> Embed:
    distinct = list(dict.fromkeys(map(prose, texts)))
    vectors = dict(zip(distinct, SentenceModel(MODEL)(distinct), strict=True))
    return lambda batch: np.array([vectors[text] for text in batch])


def agreement(truth: pl.Series, guess: pl.Series | NDArray[Any]) -> dict[str, float]:
    """A post with no label counts as wrong."""
    pair = truth.to_list(), pl.Series(guess).fill_null("none").to_list()
    each = f1_score(*pair, labels=CLASSES, average=None, zero_division=0)
    return {"accuracy": accuracy_score(*pair), "macro_f1": each.mean(), **dict(zip(CLASSES, each, strict=True))}


def checks(result: Labelling) -> dict[str, Any]:
    pairs = result.checks.pairs
    return {
        "unlabelled": result.table["label"].null_count() / len(result.table),
        "missed_a_class": any("was matched" in warning for warning in result.warnings),
        "cosine": pairs["cosine"].mean(),
        "cosine_shuffled": pairs["cosine_shuffled"].mean(),
        "pairs": len(pairs),
        "pass": (pairs["wilcoxon_p"] < 0.05).sum(),
        "pass_shuffled": (pairs["wilcoxon_p_shuffled"] < 0.05).sum(),
    }


def main() -> None:
    rows = purposes()
    unrelated = posts().filter(set="tweeteval-emoji", part="train").head(UNRELATED).select("text")
    embed = embedded_once([*rows["text"], *unrelated["text"]])
    print(rows.group_by("ideology", "purpose").len().sort("ideology", "purpose"))
    runs: list[dict[str, Any]] = []
    for size in SEEDS_A_CLASS:
        for seed in range(DRAWS):
            seeds, corpus = draw(rows, size, seed)
            truth = corpus["purpose"]
            baselines = {
                "majority": np.full(len(truth), truth.mode()[0]),
                "chance": np.random.default_rng(seed).choice(CLASSES, len(truth)),
            }
            runs += [{"method": name, "seeds": size} | agreement(truth, guess) for name, guess in baselines.items()]
            for method in get_args(Method):
                result = label(corpus, seeds, method=method, model=embed if method == "embedding" else None, seed=seed)
                run = {"method": method, "seeds": size} | agreement(truth, result.table["label"]) | checks(result)
                if method == "embedding":
                    everyday = unrelated.join(corpus.select("ideology").unique(), how="cross")
                    run["unrelated_unlabelled"] = label(everyday, seeds, model=embed).table["label"].is_null().mean()
                runs.append(run)
                if (size, seed) == (SEEDS_A_CLASS[0], 0):
                    print(method, result.checks.terms.group_by("label", maintain_order=True).agg("term"))

    by_method = pl.DataFrame(runs, infer_schema_length=None).group_by("method", "seeds", maintain_order=True)
    spread = pl.col("accuracy", "macro_f1").std().name.suffix("_sd")
    print(by_method.agg(pl.col("accuracy", "macro_f1", *CLASSES).mean(), spread))
    print(f"Floors: {MIN_SIMILARITY}")
    means = pl.col("unlabelled", "unrelated_unlabelled", "cosine", "cosine_shuffled").mean()
    print(by_method.agg(means, pl.col("missed_a_class", "pairs", "pass", "pass_shuffled").sum()).drop_nulls("cosine"))


if __name__ == "__main__":
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3, fmt_table_cell_list_len=10):
        pl.Config.set_fmt_str_lengths(120)
        main()
