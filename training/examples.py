"""Everything that the recipes learn from: public labels, the project's own labels, and contrast sentences."""

from functools import cache
from pathlib import Path

import polars as pl

from graphkit.detection.heads import BINARY, FACETS
from training.corpora import ROOT, SETS, posts, read_set, share

LABELS = ROOT / "training" / "labels"
SENTENCES = ROOT / "training" / "sentences"
_SCHEMA = {"set": pl.String, "id": pl.String, "unclear": pl.Int8} | dict.fromkeys(BINARY, pl.Int8)
_SCHEMA |= dict.fromkeys(FACETS, pl.String)


def _flag(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Int8)


def _clear_if(column: str, value: str) -> pl.Expr:
    return pl.when(pl.col(column) == value).then(0)


_EVERYDAY: dict[str, pl.Expr] = {"threat": pl.lit(0), "extremism": pl.lit(0)}

# What each corpus says of our tasks. A task that is left out, or null, is unknown. Everyday corpora are
# taken as harmless; the labelling rounds read those of their rows that a model doubts.
PUBLIC: dict[str, dict[str, pl.Expr]] = {
    "civil-toxic-spans": {"threat": pl.when(_flag("threat_2plus") == _flag("threat_any")).then("threat_2plus")},
    "crisislex-t26": _EVERYDAY,
    "davidson": {"threat": _clear_if("label", "neither"), "extremism": _clear_if("label", "neither")},
    "edos": {"threat": _flag("threat")},
    "gab-hate": {
        "threat": _flag("call_for_violence"),
        "extremism": _flag("human_degradation") | _flag("call_for_violence"),
    },
    "goemotions": _EVERYDAY,
    "hatexplain": {"extremism": pl.col("label").replace_strict({"hate": 1, "normal": 0}, default=None)},
    "jigsaw-wiki": {"threat": _flag("threat"), "extremism": _clear_if("any_toxic", "0")},
    "news-headlines": _EVERYDAY,
    "reddit-misogyny": {"threat": _flag("threat")},
    "stormfront": {"threat": _clear_if("hate", "0"), "extremism": _flag("hate")},
    **{name: _EVERYDAY for name in SETS if name.startswith("tweeteval")},
}

DISPUTABLE = ("edos", "gab-hate", "stormfront", "hatexplain")
"""The corpora in which people answered much the same question as the guide asks."""

# Corpora in which harm is common teach the networks most for the time that the encoder takes to read them.
_BROAD = {"pheme": 0.6, "isis-fanboy": 0.8, "gab-hate": 0.7, "stormfront": 0.8, "edos": 0.7, "hatexplain": 0.5}
_BROAD |= {"davidson": 0.5, "tweeteval-emotion": 1.0, "tweeteval-sentiment": 1.0, "tweeteval-emoji": 0.05}


def read_labels(*paths: Path) -> pl.DataFrame:
    """Files of model-made labels, as set, id and label."""
    tables = [pl.read_csv(path, schema=_SCHEMA) for path in paths]
    return pl.concat([pl.DataFrame(schema=_SCHEMA), *tables]).unique(["set", "id"], keep="last", maintain_order=True)


def _public() -> pl.DataFrame:
    return pl.concat(
        [
            read_set(name).select("set", "id", **{task: label.cast(pl.Int8) for task, label in labels.items()})
            for name, labels in PUBLIC.items()
        ],
        how="diagonal",
    )


def _sentences() -> pl.DataFrame:
    rows = [
        (f"{path.stem}-{number}", place, *cell.split(" ", 1))
        for path in sorted(SENTENCES.glob("*.tsv"))
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        for place, cell in enumerate(line.split("\t"))
    ]
    schema = {"line": pl.String, "place": pl.Int8, "label": pl.String, "text": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row").select(
        "text",
        *(pl.col("label").str.contains(head[0].upper()).cast(pl.Int8).alias(head) for head in BINARY),
        set=pl.lit("sentences"),
        id=pl.format("{}-{}", "line", "place"),
        # The sentences of a line are near copies, so they stay on one side.
        part=pl.when(share("line", "validation") < 0.12).then(pl.lit("validation")).otherwise(pl.lit("train")),
        read=True,
    )


@cache
def examples() -> pl.DataFrame:
    """Every train and validation row, labelled or not. `read` marks the labels made under the guide.

    Those replace the public label, which stays in `public_threat` and `public_extremism`.
    """
    own = read_labels(*sorted(LABELS.glob("*.csv")))
    public = _public().rename({"threat": "public_threat", "extremism": "public_extremism"})
    rows = (
        posts()
        .filter(pl.col("part").is_in(["train", "validation"]))
        .join(public, on=["set", "id"], how="left", maintain_order="left")
        .join(own, on=["set", "id"], how="left", maintain_order="left")
        .filter(pl.col("unclear").fill_null(0) == 0)
        .with_columns(
            read=pl.col("unclear").is_not_null(),
            threat=pl.coalesce("threat", "public_threat"),
            extremism=pl.coalesce("extremism", "public_extremism"),
        )
    )
    return pl.concat([rows.drop("unclear"), _sentences()], how="diagonal")


def broad_sample(part: str) -> pl.DataFrame:
    """The rows that the encoder's verdicts are taken on: all that were read, and an even share of the rest."""
    fraction = pl.col("set").replace_strict(_BROAD, default=0.15) * (1.6 if part == "validation" else 1)
    rows = examples().filter(pl.col("part") == part, pl.col("text").str.len_chars() < 600)
    # Multiples of the golden ratio fall evenly over [0, 1).
    return rows.filter(pl.col("read") | (pl.int_range(pl.len()).over("set") * 0.618034 % 1 < fraction))
