from dataclasses import replace

import pytest

from graphkit import Project
from graphkit.detection.results import Assessment
from graphkit.report import OPENING, page, queue
from graphkit.report.page import report_bytes
from graphkit.report.posts import encoded
from graphkit.report.timeline import timeline
from tests.graph.corpora import DAY, Keywords, graph_of, post
from tests.report.pages import Report, marked, report_of

POSTS = [
    post(1, "vic", "Good morning #town #news", 0),
    post(2, "ann", "@vic 😀 I will kill you", 60, reply_to="1"),
    post(3, "bob", "@vic 😀 i will  KILL you https://example.org/a", 70, reply_to="1"),
    post(4, "cat", "RT @ann: @vic 😀 I will ki…", DAY, repost_of="2"),
    post(5, "ann", "They are vermin #town", DAY),
    post(6, "ann", "Lovely weather", DAY),
    *(post(10 + day, "gossip", f"The mayor reportedly fled on day {day}", day * DAY) for day in range(4)),
    post(20, "vic", "Ça va très bien", 3 * DAY),
]


class Detector(Keywords):
    def __init__(self):
        super().__init__()
        self.thresholds = {"threat": 0.4321}

    def _assess(self, task, word, text):
        return Assessment(0.0, False, "not_assessed") if "Ça" in text else super()._assess(task, word, text)


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("report") / "case", detector=Detector()) as project:
        project.add(POSTS)
        project.review("x:10", "rumour", "no", reviewer="mo", note="old news")
        yield project


@pytest.fixture(scope="module")
def graph(case):
    return case.graph()


@pytest.fixture(scope="module")
def report(graph):
    return Report(graph)


def test_copies_share_a_row_with_its_evidence_target_and_parent(report):
    row = report.queue[0]
    assert (row["id"], marked(row, "evidence"), marked(row, "target")) == ("x:2", ["kill"], ["you"])
    assert (row["targets"], row["parent"]) == (["vic"], {"name": "vic", "text": "Good morning #town #news"})
    assert (row["copies"]["count"], row["copies"]["authors"]) == (3, 3)
    assert [(copy["id"], "repost" in copy) for copy in row["copies"]["listed"]] == [
        ("x:2", False),
        ("x:3", False),
        ("x:4", True),
    ]


def test_harms_come_first_and_what_was_reviewed_last(report):
    assert [row["id"] for row in report.queue] == ["x:2", "x:5", "x:11", "x:12", "x:13", "x:10"]
    assert (report.queue[-1]["verdicts"], report.queue[-1]["note"]) == ({"rumour": "no"}, "old news")


def test_a_rumour_keeps_no_judged_threat_ahead_of_one_that_waits(tmp_path):
    with Project(tmp_path, detector=Keywords()) as project:
        project.add([post(1, "ann", "RT @cy: reportedly kill #a #b"), post(2, "bob", "kill dog")])
        project.review("x:1", "threat", "no", reviewer="mo")
        report = Report(project.graph())
    assert [(row["id"], row["open"]) for row in report.queue] == [("x:2", 2), ("x:1", 1)]
    assert report.behind(report.network("hashtags")["communities"][0]) == ["x:1"]


def test_only_its_own_harmful_posts_count_against_an_account(report):
    assert report.ranking("most-flagged").endswith("Share ann 2 of 3 bob 1 of 1")
    assert report.ranking("most-threatened").endswith("vic 2 2")
    assert report.queue[2]["author"] == {"name": "gossip", "flagged": 0, "posts": 4}


def test_nodes_ties_and_communities_lead_to_their_posts(report):
    threats = report.network("who-threatens-whom")
    names = [node["name"] for node in threats["nodes"]]
    ties = {(names[tie["source"]], names[tie["target"]]): report.behind(tie) for tie in threats["ties"]}
    assert ties == {("ann", "vic"): ["x:2"], ("bob", "vic"): ["x:3"]}
    assert threats["communities"] == []
    town = next(node for node in report.network("hashtags")["nodes"] if node["name"] == "#town")
    assert report.behind(town) == ["x:5", "x:1"]
    counts = [community["behind"] for community in report.network("accounts")["communities"]]
    assert [sum(one[name] for one in counts) for name in ("flagged", "total")] == [3, 6]


def test_it_records_inputs_and_settings_and_what_was_not_assessed(report):
    assert report.bytes.startswith(OPENING)
    for said in ("posts 11", "keywords scored 11 posts", "Threshold for threat 0.4321", "Not assessed: 1 post."):
        assert said in report.words()
    assert "Left out" not in report.words()


def test_the_same_graph_gives_the_same_bytes(graph, report):
    assert report_bytes(replace(graph)) == report.bytes


def test_a_pseudonymised_report_names_nobody(case, tmp_path):
    case.export("report", tmp_path / "report.html", pseudonymise=True)
    masked = (tmp_path / "report.html").read_text("utf-8")
    assert ("gossip" in masked, '"vic"' in masked, "@vic" in masked) == (False, False, False)
    assert "I will kill you" in masked
    assert "Nothing is highlighted" in masked


def test_what_does_not_fit_is_counted_and_no_threat_gives_way(monkeypatch):
    monkeypatch.setattr(page, "_ROOM", 110_000)
    rumours = [post(key, "gossip", f"reportedly {key} " + "<" * 200) for key in range(200)]
    threats = [post(f"t{key}", "ann", f"I will kill {key} of you") for key in range(20)]
    copies = [post(f"c{key}", f"bot{key}", f"@to{key} vermin") for key in range(300)]
    report = report_of([*rumours, *threats, *copies])
    kept = {task: sum(task in row["flags"] for row in report.queue) for task in ("threat", "extremism", "rumour")}
    assert (kept["threat"], kept["extremism"]) == (20, 1)
    assert 0 < kept["rumour"] < 50
    assert f"Left out: {200 - kept['rumour']} of the 200 posts flagged for rumour." in report.words()
    assert (report.queue[20]["copies"]["count"], len(report.queue[20]["copies"]["listed"])) == (300, queue.MOST_COPIES)
    assert report.data["samples"]
    assert len(encoded(report.data)) <= 110_000


def test_bare_harmless_texts_get_a_report_that_says_what_is_missing():
    words = report_of(["Good morning", "Lovely weather"]).words()
    for said in (
        "Posts 2 with no authors",
        "Nothing was flagged",
        "have no authors",
        "have no times",
        "no communities",
    ):
        assert said in words


def test_erasing_the_only_account_leaves_a_report_without_it(tmp_path):
    with Project(tmp_path, detector=Keywords()) as case:
        case.add([post(1, "grimwald", "I will kill you", 0)])
        case.export("report", tmp_path / "report.html")
        case.erase("grimwald")
    assert b"grimwald" not in (left := (tmp_path / "report.html").read_bytes())
    assert b"Nothing was flagged" in left


def test_a_users_own_task_has_a_queue_and_counts_against_nobody():
    report = report_of([post(1, "ann", "buy pills"), post(2, "ann")], Keywords({"number": "pills"}))
    assert (report.data["tasks"], report.queue[0]["flags"]) == (["number"], {"number": 0.9})
    assert "most-flagged" not in report.markup


def test_the_timeline_keeps_empty_bars_and_leaves_out_a_stray_date():
    hours = [post(key, "ann", text, at) for key, (text, at) in enumerate([("kill", 0), ("hi", 1), ("hi", 2 * DAY)])]
    found = timeline(graph_of([*hours, post(9, "ann", at=-15_000 * DAY)]))
    assert (found.step, found.strays, found.bars[0]["label"]) == ("hour", 1, "7 Jan 12:00")
    assert (found.posts, found.flagged["threat"]) == ([2, *[0] * 47, 1], [1, *[0] * 48])
