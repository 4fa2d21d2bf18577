"""Trained models in detection and in a project."""

import csv
import json

import polars as pl
import pytest

import graphkit
from graphkit import GraphkitError, Project, detect, detect_many, load_detector
from training.corpora import ROOT

pytest.importorskip("sklearn", reason="the train extra is not installed")

LABELLED = pl.read_csv(ROOT / "examples" / "labelled.csv")
THREAT, GREETING = "I will find you and hurt you", "What a lovely morning for the market"


def trained(column, values, **options):
    rows = LABELLED.select("text", values.alias(column))
    return graphkit.train(rows, label=column, model="linear-svc", note=lambda message: None, **options)


def kinds(*names):
    return pl.col("kind").replace_strict(dict(zip(("threat", "insult", "none"), names, strict=True)))


@pytest.mark.parametrize(
    ("names", "options"),
    [("0 1 2", {"harmless": "2"}), ("threat insult no_threat", {}), ("threat insult noHate", {}), ("a b safe", {})],
)
def test_the_harmless_one_of_several_classes_is_not_flagged(names, options, tmp_path):
    trained("kind", kinds(*names.split()), out=tmp_path / "model", **options)
    found = [result.kind for result in graphkit.Trained.load(tmp_path / "model").detect_many([THREAT, GREETING])]
    assert [(one.flagged, one.label) for one in found] == [(True, names.split()[0]), (False, names.split()[2])]


def test_classes_that_are_numbers_flag_nothing_until_one_is_called_harmless():
    notes = []
    model = graphkit.train(LABELLED.select("text", n=kinds(0, 1, 2)), label="n", model="ridge", note=notes.append)
    assert [(result.n.flagged, result.n.label) for result in model.detect_many([THREAT, GREETING])] == [
        (False, "0"),
        (False, "2"),
    ]
    assert "--harmless" in notes[-1]
    with pytest.raises(GraphkitError, match="'0', '1', '2'"):
        trained("n", kinds(0, 1, 2), harmless="3")


def test_a_model_that_takes_over_threats_keeps_their_targets_and_evidence(cli, tmp_path):
    trained("Threat", pl.col("threat"), out=tmp_path / "model")
    own = graphkit.Trained.load(tmp_path / "model").detect(THREAT).threat
    found = json.loads(cli("detect", THREAT, "--model", tmp_path / "model", "--format", "json")[1])
    assert (found["threat"]["score"], found["threat"]["targets"][0]["text"]) == (own.score, "you")
    assert found["extremism"] == detect(THREAT).extremism.to_dict()
    arguments = (ROOT / "examples" / "posts.csv", "--out", tmp_path / "case", "--model", tmp_path / "model")
    assert cli("analyze", *arguments)[0] == 0
    with (tmp_path / "case" / "flagged.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["threat_flagged"] == "true"]
    assert any(row["targets"] for row in rows)
    assert all(row["evidence"] for row in rows)


def test_any_columns_name_can_be_a_task_of_a_project(tmp_path):
    columns = {"Is spam?": "Is_spam", "label": "label", "threat_label": "task_threat_label_score"}
    columns |= {"extremism_type": "task_extremism_type_score"}
    models = [trained(column, pl.col("kind")) for column in columns]
    with Project(tmp_path / "case", detector=load_detector(*models)) as project:
        project.add([THREAT])
        project.write_outputs()
        project.review("posts:1", "Is spam?", "no")
        (row,) = project.query("MATCH (p:Post) WHERE p.label > 0.5 RETURN p")
    assert [row["p"][f"{name}_label"] for name in columns.values()] == ["threat"] * 4
    assert row["p"]["Is_spam_verdict"] == "no"


@pytest.mark.parametrize("beside", [load_detector, lambda model: model])
def test_a_bad_post_does_not_cost_the_results_before_it(beside):
    results = []
    with pytest.raises(GraphkitError, match="not int"):
        results.extend(detect_many([GREETING] * 3 + [5], detector=beside(trained("mine", pl.col("threat")))))
    assert len(results) == 3


def test_a_models_threshold_is_open_to_the_user():
    model = trained("mine", pl.col("threat"))
    flags = [
        detect(THREAT, detector=load_detector(model, thresholds=given)).mine.flagged for given in ({}, {"mine": 1})
    ]
    assert flags == [True, False]
    with pytest.raises(GraphkitError, match="extremism, mine, rumour, threat"):
        load_detector(model, thresholds={"Mine": 0.5})


def test_reviewers_verdicts_train_a_model(cli, tmp_path):
    with Project(tmp_path / "case") as project:
        project.add(LABELLED)
        sheet = project.graph().nodes["Post"].select("id", threat_verdict=LABELLED["threat"])
        sheet.write_csv(tmp_path / "verdicts.csv")
        assert project.import_reviews(tmp_path / "verdicts.csv").new == LABELLED.height
    assert cli("train", tmp_path / "case", "--label", "threat", "--model", "ridge", "--out", tmp_path / "model")[0] == 0
    results = graphkit.Trained.load(tmp_path / "model").detect_many([THREAT, GREETING])
    assert [result.threat.flagged for result in results] == [True, False]


def test_one_test_author_still_gives_an_interval_and_a_search_says_what_it_chose():
    rows = LABELLED.with_columns(author=pl.format("writer{}", pl.int_range(pl.len()) % 5))
    found = graphkit.evaluate(rows, label="threat", models="multinomial-nb", split="by-author", settings={"grid": True})
    _, low, high = found.best.scores["mse"]
    assert low < high
    assert [any(words in note for note in found.notes) for words in ("only 1 authors", "grid search")] == [True, True]
