import dataclasses

import pytest
from polars.testing import assert_frame_equal

from graphkit import Project
from graphkit.graph.saved import save_graph, saved_graph
from graphkit.workspace import TABLES
from tests.cypher.town import town
from tests.graph.corpora import Keywords, post


def test_the_graph_comes_back_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr("graphkit.graph.saved._PART", 7)
    graph = dataclasses.replace(town(), thresholds={"threat": 0.3})
    save_graph(graph, tmp_path / "tables", "1", lambda: True)
    assert saved_graph(tmp_path / "tables", "2") is None
    back = saved_graph(tmp_path / "tables", "1")
    assert (back.project, back.networks, back.thresholds) == (graph.project, graph.networks, graph.thresholds)
    tables = [{**one.nodes, **one.edges, 1: one.imports, 2: one.spans, 3: one.targets} for one in (graph, back)]
    assert list(tables[0]) == list(tables[1])
    for name in tables[0]:
        assert_frame_equal(tables[0][name], tables[1][name], check_exact=True)


@pytest.fixture
def case(tmp_path):
    with Project(tmp_path, detector=Keywords()) as project:
        project.add([post(1, "ann", "I will kill you"), post(2, "bob")])
        project.write_outputs()
    return tmp_path


def verdicts(folder):
    with Project(folder) as project:
        return project.graph().nodes["Post"]["threat_verdict"].to_list()


def test_the_tables_serve_until_the_record_changes(case, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr("graphkit.workspace.snapshot")
        assert verdicts(case) == [None, None]
    with Project(case) as project:
        project.review("x:1", "threat", "yes")
    assert verdicts(case) == ["yes", None]


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[:-40], lambda data: data.replace(b"ann", b"eve")])
def test_damaged_tables_are_passed_over_and_then_replaced(case, harm):
    (case / TABLES).write_bytes(harm(whole := (case / TABLES).read_bytes()))
    assert (case / TABLES).read_bytes() != whole
    with Project(case) as project:
        assert project.graph().nodes["Account"]["name"].to_list() == ["ann", "bob"]
        project.write_outputs()
        assert saved_graph(case / TABLES, project._space.revision)


def test_outputs_are_written_where_the_tables_cannot_be(case):
    (case / TABLES).unlink()
    (case / TABLES).mkdir()
    with Project(case) as project:
        assert all(path.is_file() for path in project.write_outputs())
