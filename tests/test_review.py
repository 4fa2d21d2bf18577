import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest

from graphkit import GraphkitError, Project, load_detector

POSTS = "id,author,text\n1,ann,I will find you and hurt you\n2,bob,Hang them all\n3,cy,Good morning\n"


@pytest.fixture
def case(cli, write, tmp_path):
    assert cli("analyze", write("posts.csv", POSTS), "--out", tmp_path / "case")[0] == 0
    return tmp_path / "case"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def edit(path, changes, *, to=None, encoding="utf-8-sig", **dialect):
    rows = [row | changes.get(key, {}) for key, row in rows_of(path).items()]
    with (to or path).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def history(case):
    with Project(case) as project:
        return project.reviews().select("id", "task", "said", "reviewer").rows()


def test_a_verdict_outlives_another_import_and_another_model(case, tmp_path):
    with Project(case) as project:
        project.review("posts:1", "threat", False, reviewer="mo", note="a film quote")
    with Project(case, detector=load_detector(thresholds={"threat": 1})) as project:
        project.add(tmp_path / "posts.csv")
        (post,) = project.graph().nodes["Post"].filter(id="posts:1").to_dicts()
        assert "posts:1" in project.queue()["id"]
    said = [post[column] for column in ("threat_flagged", "threat_verdict", "threat_reviewer", "note")]
    assert said == [False, "no", "mo", "a film quote"]
    assert abs(datetime.now(UTC) - post["threat_reviewed_at"]) < timedelta(hours=1)


def test_the_last_verdict_counts_and_the_others_are_kept(cli, case):
    for reviewer, verdict in (("mo", "yes"), ("lu", "No")):
        assert cli("review", case, "--post", "posts:1", "--verdict", verdict, "--reviewer", reviewer)[0] == 0
    listed = json.loads(cli("review", case, "--list", "--format", "json")[1])
    assert [(row["said"], row["reviewer"]) for row in listed] == [("yes", "mo"), ("no", "lu")]
    assert rows_of(case / "flagged.csv")["posts:1"]["threat_verdict"].startswith("no (lu, 20")


def test_it_asks_about_each_flag_that_has_no_verdict(cli, case, monkeypatch):
    order = list(rows_of(case / "flagged.csv"))
    monkeypatch.setattr("sys.stdin", io.StringIO("what\ns\nn\n"))
    status, out, err = cli("review", case, "--task", "threat", "--reviewer", "mo")
    assert (status, "Kept 1 verdicts" in out, "'what' is not a verdict" in err) == (0, True, True)
    assert history(case) == [(order[1], "threat", "no", "mo")]


@pytest.mark.parametrize(
    "saved",
    [{"quoting": csv.QUOTE_ALL}, {"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "encoding": "utf-16"}],
)
def test_an_edited_queue_is_kept_until_its_verdicts_are_in(cli, case, tmp_path, saved):
    queue = case / "flagged.csv"
    edit(queue, {"posts:1": {"threat_verdict": " Y", "note": "déjà vu"}, "posts:2": {"threat_verdict": "0"}}, **saved)
    edited = queue.read_bytes()
    for command in (["analyze", tmp_path / "posts.csv", "--out", case], ["erase", case, "--account", "cy"]):
        status, _, err = cli(*command)
        assert (status, "graphkit review" in err, queue.read_bytes()) == (2, True, edited)
    assert cli("review", case, "--from", queue, "--reviewer", "mo")[0] == 0
    assert sorted(history(case), key=str) == [
        ("posts:1", "threat", "yes", "mo"),
        ("posts:1", None, "déjà vu", "mo"),
        ("posts:2", "threat", "no", "mo"),
    ]
    assert cli("analyze", tmp_path / "posts.csv", "--out", case)[0] == 0
    assert rows_of(queue)["posts:1"]["note"] == "déjà vu"


def test_an_old_copy_of_the_queue_undoes_no_later_verdict(cli, case, tmp_path):
    cli("review", case, "--post", "posts:1", "--verdict", "yes", "--reviewer", "mo")
    edit(case / "flagged.csv", {"posts:2": {"threat_verdict": "yes", "reviewer": "lu"}}, to=tmp_path / "lu.csv")
    cli("review", case, "--post", "posts:1", "--verdict", "no", "--reviewer", "mo")
    for new in (1, 0):
        assert f"Kept {new} new" in cli("review", case, "--from", tmp_path / "lu.csv")[1]
    with Project(case) as project:
        assert sorted(project.verdicts("threat").select("id", "threat").rows()) == [
            ("posts:1", False),
            ("posts:2", True),
        ]
    assert history(case)[-1] == ("posts:2", "threat", "yes", "lu")


@pytest.mark.parametrize(
    ("cells", "message"),
    [({"threat_verdict": "ban him"}, "not a verdict"), ({"Ticket": "17"}, "'ticket' is not kept")],
)
def test_a_queue_with_work_that_cannot_be_taken_in_is_never_written_over(cli, case, cells, message):
    edit(case / "flagged.csv", {"posts:1": cells, "posts:2": {"threat_verdict": "yes"}})
    edited = (case / "flagged.csv").read_bytes()
    status, _, err = cli("review", case, "--from", case / "flagged.csv", "--reviewer", "mo")
    assert (status, message in err, (case / "flagged.csv").read_bytes()) == (0, True, edited)
    assert history(case) == [("posts:2", "threat", "yes", "mo")]


def test_ids_with_a_claim_or_a_tilde_are_found(tmp_path):
    with Project(tmp_path / "case") as project:
        project.add([{"id": key, "text": text} for key, text in (("1.2E+18", "a"), ("1.2E+18", "b"), ("a~2", "c"))])
        for post in (ids := project.graph().nodes["Post"]["id"].to_list()):
            project.review(post, "threat", "no", reviewer="mo")
        assert project.reviews()["id"].to_list() == ids == ["posts:1.2E+18", "posts:1.2E+18~2", "posts:a~~2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("posts:9", "threat", "yes"), "no post"), (("posts:1", "spam", "yes"), "extremism, rumour, threat")],
)
def test_an_unknown_post_or_task_is_refused(case, arguments, message):
    with Project(case) as project, pytest.raises(GraphkitError, match=message):
        project.review(*arguments)
    assert history(case) == []
