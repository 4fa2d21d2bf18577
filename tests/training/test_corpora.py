import polars as pl
import pytest

from training.corpora import MANIFEST, ROOT, SETS, read_set, wording
from training.examples import LABELS, SENTENCES, examples, read_labels
from training.hold_out import held_out

HELD = pl.read_csv(MANIFEST, infer_schema=False)
FROZEN = ROOT / "benchmarks" / "frozen"


@pytest.mark.parametrize("name", SETS)
def test_the_manifest_holds_the_test_rows_or_a_fifth(corpora, name):
    rows, held = read_set(name), HELD.filter(set=name)
    assert held.equals(held_out(name))
    if "split" not in rows.columns:
        assert 0.19 < held.height / rows.height < 0.27
        rows = rows.with_columns(inside=pl.col("id").is_in(held["id"].implode()))
        assert rows.n_unique(["group", "inside"]) == rows.n_unique("group")


def test_no_example_is_a_held_out_row_or_repeats_one(corpora):
    held = pl.concat(read_set(name).select("set", "id", "text") for name in SETS).join(HELD, on=["set", "id"])
    real = examples().filter(pl.col("set") != "sentences")
    assert real.height > 300_000
    assert real.join(held, on=["set", "id"]).is_empty()
    assert not set(examples().select(wording())["text"]) & set(held.select(wording())["text"])


def test_training_labels_and_frozen_labels_keep_to_their_sides():
    training, frozen = read_labels(*LABELS.glob("*.csv")), read_labels(FROZEN / "tweets.csv")
    assert training.height >= 8000
    assert training.join(HELD, on=["set", "id"]).is_empty()
    assert frozen.join(HELD, on=["set", "id"]).height == frozen.height >= 1500


def test_no_frozen_sentence_is_trained_on():
    def wordings(cells):
        return set(pl.DataFrame({"text": cells}).select(wording())["text"])

    lines = [line for path in SENTENCES.glob("*.tsv") for line in path.read_text("utf-8").splitlines()]
    trained = wordings([cell.split(" ", 1)[1] for line in lines for cell in line.split("\t")])
    frozen = [line for path in FROZEN.glob("*.t??") for line in path.read_text("utf-8").splitlines()]
    assert (len(trained) > 2000, len(frozen)) == (True, 1900)
    assert not trained & wordings([line.split("\t")[-1] for line in frozen])
