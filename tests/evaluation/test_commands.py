import json

import pytest

from tests.evaluation.invented import EXAMPLE


def test_evaluate_prints_a_table_and_writes_its_files(cli, tmp_path):
    models = ["--models", "linear-svc,ridge", "--models", "dummy"]
    status, out, err = cli("evaluate", EXAMPLE, "--label", "kind", *models, "--split", "by-event", "--out", tmp_path)
    assert status == 0, err
    saved = json.loads((tmp_path / "results.json").read_text())
    assert [fold["name"] for fold in saved["folds"]] == ["cup-final", "footbridge", "market-move", "wind-farm"]
    first = next(line for line in out.splitlines() if line.endswith("  best"))
    assert first.startswith(saved["best"])
    assert f"{saved['results'][0]['f1']:.3f} (" in first
    assert saved["results"][0]["f1"] > 0.6
    assert "Friedman test of 3 models over 4 folds" in out
    assert "Comparing models" in err
    assert "the TF-IDF vectors of" in (tmp_path / "report.html").read_text("utf-8")


def test_json_is_all_that_goes_to_standard_output(cli):
    sweeps = ["--sweep", "ngrams=1,2", "--sweep", "cleaning=raw,clean", "--set", "features=n-grams"]
    _, out, _ = cli("evaluate", EXAMPLE, "--label", "threat", "--models", "ridge", *sweeps, "--format", "json")
    settings = {result["model"]: result["settings"] for result in json.loads(out)["results"]}
    assert len(settings) == 5
    assert settings["ridge ngrams=2 cleaning=raw"] == {"features": "n-grams", "ngrams": 2, "cleaning": "raw"}


def test_train_says_what_it_wrote(cli, tmp_path):
    status, out, _ = cli("train", EXAMPLE, "--label", "threat", "--model", "ridge", "--out", tmp_path / "model")
    assert (status, "flags 'yes' from a score of" in out) == (0, True)
    assert (tmp_path / "model" / "graphkit-model.json").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "--label", "kind", "--models", "detthr"], "two classes"),
        (["evaluate", "--label", "kind", "--sweep", "ngrams"], "NAME=VALUE"),
        (["train", "--label", "kind", "--model", "all"], "no model 'all'"),
    ],
)
def test_bad_input_ends_with_a_message_and_leaves_nothing(cli, tmp_path, arguments, message):
    status, out, err = cli(*arguments, EXAMPLE, "--out", tmp_path / "out")
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in err
