import json
import socket
import subprocess
import sys

import polars as pl
import pytest

from graphkit import detect
from training.corpora import ROOT

EXAMPLE = ROOT / "examples" / "posts.csv"
THREAT = "I will find you and hurt you"


def test_detect_one_post(cli):
    status, out, _ = cli("detect", THREAT)
    assert status == 0
    assert "FLAGGED" in out
    assert "aimed at   you" in out
    assert json.loads(cli("detect", THREAT, "--format", "json")[1]) == {"text": THREAT} | detect(THREAT).to_dict()


def test_detect_a_file_gives_a_line_for_each_post_in_order(cli):
    status, out, _ = cli("detect", "--input", EXAMPLE, "--format", "jsonl")
    assert status == 0
    assert list(map(json.loads, out.splitlines())) == [
        {"id": f"posts:{number}", "source_id": str(number), "text": text} | detect(text).to_dict()
        for number, text in pl.read_csv(EXAMPLE).select("id", "text").rows()
    ]


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_detect_gives_back_any_text_in_json_that_is_safe_to_show(cli, tmp_path, form):
    texts = ["half \ud83d a pair", "turn \u202e \x9b \x7f round", "café"]
    (file := tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    lines = cli("detect", "--input", file, "--format", form)[1].splitlines()
    rows = json.loads(lines[0]) if form == "json" else map(json.loads, lines)
    assert [row["text"] for row in rows] == texts
    assert all(map(str.isprintable, lines))


def test_a_live_stream_is_answered_line_by_line():
    command = [sys.executable, "-m", "graphkit", "detect", "--input", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for text, flagged in ((THREAT, True), ("Good morning", False)):
            print(text, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["threat"]["flagged"] is flagged
    assert process.returncode == 0


def test_analyze_query_and_export(cli, tmp_path):
    case = tmp_path / "case"
    status, out, err = cli("analyze", EXAMPLE, "--out", case)
    assert (status, "30 posts read, 30 new" in out, "Scoring" in err) == (0, True, True)
    outputs = {path.name: path.read_bytes() for path in case.iterdir() if path.suffix not in (".sqlite", "")}
    assert sorted(outputs) == ["accounts.gexf", "extremism.gexf", "flagged.csv", "report.html", "threat.gexf"]
    assert b'label="kill"' in outputs["threat.gexf"]

    assert "30 posts read, 0 new" in cli("analyze", EXAMPLE, "--out", case)[1]
    assert all((case / name).read_bytes() == content for name, content in outputs.items())

    query = "MATCH (a:Account)-[:POSTED]->(p:Post {source_id: $id}) RETURN a.name, p.created_at AS at"
    rows = json.loads(cli("query", case, query, "--param", 'id="5"', "--format", "json")[1])
    assert rows == [{"a.name": "grimwald_77", "at": "2026-03-02T08:34:00+00:00"}]
    assert "cllr_quillfeather" in cli("query", case, "most-threatened")[1].splitlines()[1]

    assert cli("export", case, "threat", "--out", tmp_path / "t.gexf")[0] == 0
    assert (tmp_path / "t.gexf").read_bytes() == outputs["threat.gexf"]


def test_broken_rows_are_named_and_the_rest_goes_in(cli, write, tmp_path):
    path = write("a.jsonl", '{"text": "one"}\n{oops\n{"text": ["x"]}\n{"text": "two"}\n')
    status, out, err = cli("analyze", path, "--out", tmp_path / "case")
    assert (status, "2 posts read, 2 new, 2 rows skipped" in out) == (0, True)
    assert "line 2: The record is not JSON" in err
    assert "line 3: The 'text' field holds ['x']" in err


def test_a_post_cannot_control_the_terminal(cli, example, write):
    hostile = "\x1b[2J\x9b\u202e[bold]"
    outputs = [
        cli("query", example.folder, "RETURN $t AS t", "--param", f"t={hostile}", *form)[1]
        for form in ([], ["--format", "json"])
    ]
    outputs.append(cli("detect", "--input", write("a.txt", f"I will kill {hostile} you"), "--format", "text")[1])
    assert all("[bold]" in out and not {"\x1b", "\x9b", "\u202e"} & set(out) for out in outputs)
    assert json.loads(outputs[1]) == [{"t": hostile}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["detect"], "either a post's text or --input"),
        (["detect", "hi", "--threshold", "threat"], "NAME=VALUE"),
        (["detect", "hi", "--format", "xml"], "xml"),
        (["analyze", EXAMPLE, "gone.csv", "--out", "new"], "gone.csv: No such file"),
        (["analyze", EXAMPLE, "--out", EXAMPLE], "not a writable folder"),
        (["query", "new", "RETURN 1"], "holds no project"),
        (["query", "CASE", "MATCH (p RETURN p"], "RETURN"),
        (["query", "CASE", "CREATE (:Post)"], "read-only"),
        (["query", "CASE", "nonsense"], "top-threats"),
        (["export", "CASE", "nonsense", "--out", "a.gexf"], "accounts"),
        (["export", "CASE", "threat", "--out", "a.pdf"], ".gexf"),
        (["export", "CASE", "threat", "--out", "a.gexf", "--weighting", "tfidf"], "npmi"),
    ],
)
def test_bad_input_ends_with_status_2_and_a_message(cli, example, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli(*(example.folder if argument == "CASE" else argument for argument in arguments))
    assert (status, out) == (2, "")
    assert message in err
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_is_down(cli, example, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "s3cret-word")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, _, err = cli("sync", example.folder, "--neo4j", f"bolt://127.0.0.1:{closed.getsockname()[1]}")
    assert (status, "docker compose up" in err, "s3cret-word" in err) == (2, True, False)


def test_sync_query_and_detect_with_a_server(cli, example, neo4j, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong-word")
    status, _, err = cli("sync", example.folder, "--neo4j", neo4j.uri)
    assert (status, "NEO4J_PASSWORD" in err) == (2, True)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j.password)
    assert cli("sync", example.folder, "--neo4j", neo4j.uri)[0] == 0
    assert (
        cli("query", example.folder, "top-threats", "--neo4j", neo4j.uri)[1]
        == cli("query", example.folder, "top-threats")[1]
    )
    assert cli("detect", THREAT, "--networks-from", neo4j.uri)[1] == cli("detect", THREAT)[1]
