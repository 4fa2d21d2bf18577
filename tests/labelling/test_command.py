import csv
import json
import subprocess
import sys

import polars as pl
import pytest


@pytest.fixture
def run(cli, write, posts, seeds, tmp_path):
    posts[0]["text"] = "=SUM(A1) " + posts[0]["text"]
    corpus = write("corpus.csv", pl.DataFrame([*posts, {"text": "zebra"}]).write_csv())
    examples = write("seeds.csv", pl.DataFrame(seeds).write_csv())

    def run(*more, corpus=corpus, out="out.csv"):
        return cli("label", corpus, "--seeds", examples, "--method", "topics", "--out", tmp_path / out, *more)

    return run


def test_the_file_and_the_report(run, posts, tmp_path):
    status, out, err = run()
    assert status == 0
    assert all(part in out for part in ("wilcoxon_p", "gambit", "60 of 61 posts"))
    assert "Finding the topics of corpus" in err
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == [*(post["theme"] for post in posts), ""]
    assert rows[0]["text"] == "'" + posts[0]["text"]


def test_json(run):
    status, out, _ = run("--format", "json")
    report = json.loads(out)
    assert (status, report["posts"], report["unlabelled"], len(report["checks"]["pairs"])) == (0, 61, 1, 3)


def test_no_file_is_overwritten_not_even_earlier_labels(run, write, tmp_path):
    run()
    for path, more in ((write("notes.csv", "mine"), {}), (tmp_path / "out.csv", {"corpus": tmp_path / "out.csv"})):
        before = path.read_bytes()
        status, _, err = run(out=path.name, **more)
        assert (status, path.read_bytes()) == (2, before)
        assert "not be overwritten" in err
        assert "Reading" not in err


def test_bad_input_leaves_no_file(run, write, tmp_path):
    assert "ends in .csv" in run(out="out.xlsx")[2]
    write("seeds.csv", "text,class\noven,a\n,b\ntide,b\n")
    status, _, err = run()
    assert (status, "Cannot read the seeds" in err, "Line 3" in err) == (2, True, True)
    assert not list(tmp_path.glob("out.*"))


def test_the_command_is_light_to_import():
    code = "import sys, graphkit.cli.labelling; print(*{'polars', 'sklearn', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_file_goes_straight_into_training(run, cli, tmp_path):
    run()
    status, _, err = cli(
        "train", tmp_path / "out.csv", "--label", "label", "--model", "linear-svc", "--out", tmp_path / "m"
    )
    assert status == 0, err
    assert "1 row with no label" in err
