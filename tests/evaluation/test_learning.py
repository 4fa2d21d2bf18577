import json
import sys
import weakref
from typing import ClassVar

import numpy as np
import polars as pl
import pytest
from lxml import html

from graphkit import Project
from graphkit.errors import GraphkitError, InputError, ModelError
from graphkit.evaluation import entrants
from graphkit.learning import evaluate, train
from graphkit.models import trained
from graphkit.models.contract import Model
from graphkit.models.trained import Trained
from tests.evaluation.invented import EXAMPLE, posts


class Keyword(Model):
    """Stands in for every model of the catalogue, and records what it is given."""

    fits: ClassVar[list] = []
    alive: ClassVar = weakref.WeakSet()

    @classmethod
    def defaults(cls, name):
        return {"word": "hurt", "size": 1} if name == "svm" else {}

    @classmethod
    def check(cls, name, examples, run):
        if name == "xgboost":
            raise ModuleNotFoundError(name="xgboost")
        super().check(name, examples, run)

    @classmethod
    def fit(cls, name, train, validation, run):
        if name == "random-forest" and any(fit[0] == name for fit in cls.fits):
            raise MemoryError("no room")
        assert not cls.alive
        cls.fits.append((name, train, validation, run))
        cls.alive.add(model := cls())
        model.word = cls.settings(name, run).get("word", "bab")
        return model

    def predict(self, texts):
        return np.array([[0.1, 0.9] if self.word in text else [0.9, 0.1] for text in texts])

    def vectors(self, texts):
        return np.array([[len(text), text.count("a"), text.count("e"), 1] for text in texts], np.float32)

    save = load = None


@pytest.fixture
def fits(monkeypatch):
    for module in (entrants, trained):
        monkeypatch.setattr(module, "model_class", lambda name: Keyword)
    monkeypatch.setattr(Keyword, "fits", [])
    monkeypatch.setattr(Keyword, "alive", weakref.WeakSet())
    return Keyword.fits


def test_a_group_goes_on_past_models_that_cannot_run_or_fail(fits):
    found = evaluate(posts(), label="Threat", models="miws", folds=3)
    assert (found.best.model, len(found.results)) == ("svm", 3)
    assert 'pip install ".[train]"' in found.not_run["xgboost"]
    assert "MemoryError: no room" in found.not_run["random-forest"]
    rows = {row["model"]: row for row in found.table.to_dicts()}
    assert (rows["svm"]["f1"], rows["svm"]["worse_than_best"], rows["multinomial-nb"]["worse_than_best"]) == (1, 0, 1)
    assert (rows["majority class"]["accuracy"], rows["majority class"]["roc_auc"]) == (0.75, 0.5)
    assert (found.friedman.mean_ranks, found.friedman.statistic) == ({"svm": 1, "multinomial-nb": 2}, 3)
    assert found.best.confusion == [[150, 0], [0, 50]]
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["task"] == "threat"


def test_models_never_see_their_test_rows_and_share_work_within_a_fold(fits):
    found = evaluate(posts(), label="threat", models="svm,ridge", split="by-author", folds=2, seed=3, device="cpu")
    tested = found.predictions("svm").partition_by("fold")
    for test, (one, other) in zip(tested, (fits[:2], fits[2:]), strict=True):
        assert set(test["text"]).isdisjoint([*one[1].texts, *one[2].texts])
        assert (test["label"] == test["predicted"]).all()
        assert one[3].shared is other[3].shared
        assert (one[3].seed, one[3].device) == (3, "cpu")
    assert fits[0][3].shared is not fits[2][3].shared


@pytest.mark.parametrize(("word", "remark"), [("bu", "may be guessing"), ("zz", "No model is clearly better")])
def test_a_winner_with_no_skill_is_called_so(fits, word, remark):
    assert remark in evaluate(posts(), label="threat", models="svm", settings={"word": word}).notes[-1]
    assert evaluate(posts(), label="threat", models="svm").notes == ()


def test_a_sweep_multiplies_only_the_models_that_have_its_settings(fits):
    found = evaluate(posts(), label="threat", models=["ridge", "svm"], sweep={"word": ["zz", "hurt"], "size": [1, 2]})
    assert [result.model for result in found.results[:2]] == ["svm word=hurt size=1", "svm word=hurt size=2"]
    assert (len(fits), found.results[1].worse_than_best, found.friedman) == (5, False, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "treat"}, r"no column 'treat' \(found: 'id', 'text', 'threat'"),
        ({"label": "id"}, "like ids"),
        ({"event_column": "story"}, "no column 'story'.*--event-column"),
        ({"event_column": "event", "split": "by-time"}, "is for --split by-event"),
        ({"models": "svm,bert"}, "no model 'bert'"),
        ({"models": "svm,xgboost"}, "needs xgboost"),
        ({"settings": {"wrod": "a"}}, "setting 'wrod'. They have: size, word"),
        ({"settings": {"size": "big"}}, "Give a value like 1"),
        ({"sweep": {"size": [1, "big"]}}, "Give a value like 1"),
        ({"sweep": {"size": []}}, "list of values"),
        ({"rank_by": "luck"}, "no metric"),
        ({"device": "tpu"}, "no device"),
        ({"seed": -1}, "seed"),
        ({"out": EXAMPLE}, "not a writable folder"),
        ({"data": []}, "no rows"),
        ({"data": ["a text"]}, "Row 1 is a str"),
        ({"data": {"text": ["a"]}}, "list of dicts"),
        ({"data": [{"words": "a", "threat": 1}]}, "--text-column"),
    ],
)
def test_bad_input_is_refused_before_any_model_is_fitted(fits, options, message):
    with pytest.raises(GraphkitError, match=message):
        evaluate(**{"data": posts(40), "label": "threat", "models": "miws"} | options)
    assert fits == []


def test_training_checks_its_folder_and_settings_first(fits, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="other than a saved model"):
        train(posts(), label="threat", model="svm", out=tmp_path)
    with pytest.raises(InputError, match="setting 'word'"):
        train(posts(), label="threat", model="ridge", settings={"word": "a"})
    with pytest.raises(InputError, match="'model' is taken"):
        train([row | {"model": row["threat"]} for row in posts()], label="model", model="svm")
    assert fits == []


def test_a_missing_extra_names_its_install_command(monkeypatch):
    for module in ("comparison", "splits", "copies"):
        monkeypatch.delitem(sys.modules, f"graphkit.evaluation.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "scipy", None)
    with pytest.raises(ModelError, match="needs scipy, from the train extra"):
        evaluate(EXAMPLE, label="threat")
    with pytest.raises(ModelError, match="needs scipy, from the train extra"):
        train(EXAMPLE, label="threat", model="linear-svc")


@pytest.mark.parametrize("form", ["csv", "jsonl", "polars", "pandas"])
def test_files_and_frames_give_the_same_rows_as_dicts(fits, form, tmp_path):
    rows = [row | {"threat": int(row["threat"] == "yes")} for row in posts()]
    rows[1]["threat"] = rows[2]["text"] = rows[3]["created_at"] = None
    data = pl.DataFrame(rows)
    if form == "pandas":
        data = pytest.importorskip("pandas").DataFrame(rows).convert_dtypes()
    elif form != "polars":
        (data.write_csv if form == "csv" else data.write_ndjson)(data := tmp_path / f"posts.{form}")
    found, wanted = (evaluate(each, label="threat", models="svm", split="by-time") for each in (data, iter(rows)))
    assert found.predictions("svm").equals(wanted.predictions("svm"))
    assert "Skipped" in found.notes[0]
    assert found.notes[1:3] == ("Left out 1 row with no label.", "Left out 1 row without a time.")


def test_the_page_is_whole_offline_and_keeps_hostile_text_as_text(fits, tmp_path):
    hostile = '</title></svg><script>alert(1)</script><img src=x onerror="a">{{ 7*7 }}\x1b\u202e'
    rows = [
        {"text": f"{hostile}\ud800 {row['text']} {row['text'][::-1]}", hostile: row["threat"] + hostile}
        for row in posts(60)
    ]
    found = evaluate(rows, label=hostile, models="svm", positive=f"yes{hostile}", out=tmp_path)
    found.write(tmp_path)
    text = (tmp_path / "report.html").read_text("utf-8")
    page = html.fromstring(text)
    assert page.xpath("//script | //link | //*[@onerror] | //*[@href]") == []
    assert [source[:22] for source in page.xpath("//@src")] == ["data:image/png;base64,"] * 2
    assert hostile[:-2] in page.findtext(".//h1/bdi")
    assert not {"\x1b", "\u202e"} & set(text)
    assert [len(page.xpath(path)) for path in ("//polyline", "//table[@class='matrix']", "//circle")] == [4, 2, 12]
    assert "the vectors that svm gave" in text
    assert json.loads((tmp_path / "results.json").read_text("utf-8")) == found.to_dict()
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="will not be overwritten"):
        found.write(tmp_path)


def test_a_trained_model_is_the_one_that_was_saved(tmp_path):
    model = train(EXAMPLE, label="threat", model="linear-svc", out=tmp_path / "model", split="by-author")
    texts = ["I will break your legs", "Thanks for the lovely meeting"]
    assert [found.threat.flagged for found in model.detect_many(texts)] == [True, False]
    assert (Trained.load(tmp_path / "model").predict(texts) == model.predict(texts)).all()


def test_a_projects_verdicts_are_its_labels(fits, tmp_path):
    with Project(tmp_path / "case") as project:
        project.add(EXAMPLE)
        with pytest.raises(InputError, match="has a verdict on 'threat'"):
            evaluate(project.folder, label="threat", models="svm")
        for number, threat in pl.read_csv(EXAMPLE).select("id", "threat").head(40).iter_rows():
            project.review(f"labelled:{number}", "threat", "unsure" if number == 1 else threat)
    found = evaluate(tmp_path / "case", label="threat", models="svm", split="by-author", folds=2)
    labels = found.predictions("svm").sort(pl.col("id").str.strip_prefix("labelled:").cast(int))["label"]
    assert labels.to_list() == pl.read_csv(EXAMPLE)["threat"][1:40].to_list()
