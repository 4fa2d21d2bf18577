import codecs
import csv
from datetime import UTC, datetime

import pytest

from graphkit.export import flagged as export
from graphkit.export.spreadsheet import csv_bytes, unguarded
from tests.export.graphs import THRNET, busy_graph, make_graph, post, shuffled


@pytest.fixture
def queue(tmp_path):
    def read(graph):
        (tmp_path / "flagged.csv").write_bytes(csv_bytes(export.queue(graph)))
        with (tmp_path / "flagged.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


def flagged(key, author=None, **fields):
    return post(key, author, **{"threat": 0.9, "threat_flagged": True} | fields)


def test_a_row_holds_what_a_reviewer_needs(queue):
    at = datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    graph = make_graph(
        [
            flagged(
                "x:1",
                "x:7",
                text='kill, "you"\n🔪',
                created_at=at,
                extremism=0.12345,
                extremism_flagged=False,
            )
        ],
        names={"x:7": "ann", "x:8": "vic", "x:9": None},
        networks=[THRNET],
        EVIDENCE=[("x:1", "thrnet:kill", "threat", 1.0), ("x:1", "thrnet:stab", "threat", 2.0)],
        TARGETS=[("x:1", "x:9"), ("x:1", "x:8")],
    )
    assert queue(graph) == [
        {
            "id": "x:1",
            "author": "ann",
            "created_at": "2024-05-06T07:08:09Z",
            "is_repost": "false",
            "threat": "0.9000",
            "threat_flagged": "true",
            "extremism": "0.1235",
            "extremism_flagged": "false",
            "evidence": "stab, kill",
            "targets": "vic, x:9",
            "text": 'kill, "you"\n🔪',
            "threat_verdict": "",
            "extremism_verdict": "",
            "note": "",
        }
    ]


def test_only_flagged_posts_by_their_highest_flagged_score(queue):
    posts = [
        flagged("low", threat=0.4, extremism=0.7, extremism_flagged=False),
        post("unflagged", threat=0.3, threat_flagged=False),
        flagged("middle", threat=0.6),
        post("high", extremism=0.8, extremism_flagged=True),
    ]
    assert [row["id"] for row in queue(make_graph(posts))] == ["high", "middle", "low"]


def test_rumours_come_after_every_harm(queue):
    posts = [
        post("rumour", rumour=0.99, rumour_flagged=True),
        post("lesser rumour", rumour=0.7, rumour_flagged=True),
        flagged("both", threat=0.5, rumour=0.98, rumour_flagged=True),
        post("extremism", extremism=0.6, extremism_flagged=True),
    ]
    rows = queue(make_graph(posts, tasks=("threat", "extremism", "rumour")))
    assert [row["id"] for row in rows] == ["extremism", "both", "rumour", "lesser rumour"]


def test_an_empty_queue_has_its_header_and_byte_order_mark(queue, tmp_path):
    assert queue(make_graph([post("1")])) == []
    assert (tmp_path / "flagged.csv").read_bytes().startswith(codecs.BOM_UTF8 + b'"id","author"')


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-A1", "'-A1"),
        ("@ann hello", "'@ann hello"),
        ("＝1+1", "'＝1+1"),
        ("\t =1+1", "\t '=1+1"),
        ('so;=1+1;"=2\n\n=3', "so;'=1+1;\"'=2\n\n'=3"),
        ("552783238415265792", "'552783238415265792"),
        ("\x00=1+1", "\ufffd=1+1"),
        ("2 + 2 = 4 - ask @ann", "2 + 2 = 4 - ask @ann"),
    ],
)
def test_users_text_stays_text(queue, text, cell):
    (row,) = queue(make_graph([flagged(text, text, text=text)], TARGETS=[(text, text)]))
    assert [row[column] for column in ("id", "author", "targets", "text")] == [cell] * 4
    assert unguarded(cell) == text.replace("\x00", "\ufffd")


def test_only_text_too_long_for_a_cell_is_cut_and_says_so(queue):
    fits, cut = queue(make_graph([flagged("a", text="a" * 32_767), flagged("b", text="🔪" * 20_000)]))
    assert fits["text"] == "a" * 32_767
    assert cut["text"].endswith("🔪 [cut short]")
    assert len(cut["text"].encode("utf-16-le")) // 2 <= 32_767


def test_the_order_of_the_graphs_rows_does_not_matter(queue):
    assert queue(shuffled(busy_graph(), 1)) == queue(busy_graph())
