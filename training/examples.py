"""Everything that the recipes learn from: public labels, the project's own labels, and contrast sentences."""

from functools import cache
from pathlib import Path

import polars as pl

from graphkit.detection.heads import FACETS, HARMS
from training.corpora import ROOT, SETS, posts, read_set, share

LABELS = ROOT / "training" / "labels"
SENTENCES = ROOT / "training" / "sentences"
RUMOURS = ROOT / "training" / "rumours" / "labels.csv"
LETTERS = {"threat": "T", "extremism": "E", "reported": "R"}
"""How a labeller marks each head. Rumours, marked U, have a round of their own."""

_SCHEMA = {"set": pl.String, "id": pl.String, "unclear": pl.Int8} | dict.fromkeys(LETTERS, pl.Int8)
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

# Where news is passed around, a post that nobody has labelled may be a rumour. Elsewhere it is taken not to be.
_NEWSY = ("crisislex-t26", "gab-hate", "isis-fanboy", "news-headlines", "pheme", "tweeteval-sentiment")

# Corpora in which harm is common teach the networks most for the time that the encoder takes to read them.
_BROAD = {"pheme": 0.6, "isis-fanboy": 0.8, "gab-hate": 0.7, "stormfront": 0.8, "edos": 0.7, "hatexplain": 0.5}
_BROAD |= {"davidson": 0.5, "tweeteval-emotion": 1.0, "tweeteval-sentiment": 1.0, "tweeteval-emoji": 0.05}


def read_labels(*paths: Path) -> pl.DataFrame:
    """Files of model-made labels, as set, id and label."""
    tables = [pl.read_csv(path, schema=_SCHEMA) for path in paths]
    return pl.concat([pl.DataFrame(schema=_SCHEMA), *tables]).unique(["set", "id"], keep="last", maintain_order=True)


def read_rumours(path: Path) -> pl.DataFrame:
    """A file of model-made labels of rumours: 1, 0, or 0.5 where the text cannot show."""
    return pl.read_csv(path, schema={"set": pl.String, "id": pl.String, "rumour": pl.Float32})


def _rumours() -> pl.DataFrame:
    """The project's labels, and those that journalists gave PHEME's source tweets."""
    sources = read_set("pheme").filter(pl.col("id") == pl.col("thread_id"))
    public = sources.select("set", "id", rumour=(pl.col("label") == "rumour").cast(pl.Float32))
    return pl.concat([read_rumours(RUMOURS), public]).with_columns(rumour_read=True)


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
    marked, on_rumours = pl.col("label").str.contains, pl.col("line").str.starts_with("rumours")
    return pl.DataFrame(rows, schema=schema, orient="row").select(
        "text",
        *(marked(letter).cast(pl.Int8).alias(head) for head, letter in LETTERS.items()),
        rumour=pl.when(on_rumours | marked("T|E")).then(marked("U").cast(pl.Float32)),
        rumour_read=on_rumours,
        set=pl.lit("sentences"),
        id=pl.format("{}-{}", "line", "place"),
        # The sentences of a line are near copies, so they stay on one side.
        part=pl.when(share("line", "validation") < 0.12).then(pl.lit("validation")).otherwise(pl.lit("train")),
        read=True,
    )


@cache
def examples() -> pl.DataFrame:
    """Every train and validation row, labelled or not. `read` marks the labels made under the guide.

    Those replace the public label, which stays in `public_threat` and `public_extremism`. `rumour_read` marks the
    rows that were labelled for rumours one by one.
    """
    own = read_labels(*sorted(LABELS.glob("*.csv")))
    public = _public().rename({"threat": "public_threat", "extremism": "public_extremism"})
    rows = (
        posts()
        .filter(pl.col("part").is_in(["train", "validation"]))
        .join(public, on=["set", "id"], how="left", maintain_order="left")
        .join(own, on=["set", "id"], how="left", maintain_order="left")
        .join(_rumours(), on=["set", "id"], how="left", maintain_order="left")
        .filter(pl.col("unclear").fill_null(0) == 0)
        .with_columns(
            *(pl.coalesce(task, f"public_{task}") for task in HARMS),
            pl.coalesce("rumour", pl.when(~pl.col("set").is_in(_NEWSY)).then(0)),
            pl.col("rumour_read").fill_null(False),
            read=pl.col("unclear").is_not_null(),
        )
    )
    return pl.concat([rows.drop("unclear"), _sentences()], how="diagonal")


def broad_sample(part: str) -> pl.DataFrame:
    """The rows that the encoder's verdicts are taken on: all that were read, and an even share of the rest."""
    fraction = pl.col("set").replace_strict(_BROAD, default=0.15) * (1.6 if part == "validation" else 1)
    rows = examples().filter(pl.col("part") == part, pl.col("text").str.len_chars() < 600)
    # Multiples of the golden ratio fall evenly over [0, 1).
    return rows.filter(
        pl.col("read") | pl.col("rumour_read") | (pl.int_range(pl.len()).over("set") * 0.618034 % 1 < fraction)
    )
