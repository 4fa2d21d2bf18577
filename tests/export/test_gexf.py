import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

from graphkit.export.drawing import draw
from graphkit.export.gexf import write_gexf
from graphkit.export.graphml import write_graphml
from graphkit.export.sheets import gephi_sheets
from graphkit.graph.views import view
from tests.export.graphs import AWKWARD, THRNET, awkward, busy_graph, counted, hairball, make_graph, post
from tests.graph.corpora import NOON
from tests.maven import java_command

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT.parent / "shared" / "formats" / "gexf" / "schema-1.3" / "gexf.rng"


def export_view(shown, path):
    with path.open("wb") as file:
        write_gexf(shown, file)


@pytest.fixture(scope="module")
def views():
    busy, named = busy_graph(), awkward()
    return {
        "awkward": named,
        "undirected": replace(named, directed=False),
        "extnet": view(busy, "extnet"),
        "accounts": view(busy, "accounts"),
        "thrnet": view(make_graph(networks=[THRNET]), "thrnet", max_nodes=0),
        "single": view(make_graph(networks=[counted("extnet", {"kill": 3}, {})]), "extnet"),
        "empty": view(make_graph(), "threat"),
    }


@pytest.fixture(scope="module")
def files(views, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gexf")
    paths = {name: folder / f"{name}.gexf" for name in views}
    for name, path in paths.items():
        export_view(views[name], path)
    return paths


@pytest.fixture(scope="module")
def schema():
    if not SCHEMA.exists():
        pytest.skip("needs the GEXF 1.3 RelaxNG schema in ../shared/formats/gexf/schema-1.3")
    return etree.RelaxNG(etree.parse(SCHEMA))


@pytest.fixture(scope="module")
def gephi(files, views):
    """What Gephi holds after opening each file, the awkward one in other formats, and a broken one."""
    broken = files["single"].with_name("broken.gexf")
    broken.write_bytes(files["single"].read_bytes().replace(b'label="kill', b'label="\x07'))
    sheets = gephi_sheets(views["awkward"], broken.with_name("awkward.csv"))
    for path, data in sheets.items():
        path.write_bytes(data)
    with (graphml := broken.with_name("awkward.graphml")).open("wb") as file:
        write_graphml(views["awkward"], file)
    paths = files | {"broken": broken, "graphml": graphml} | dict(zip(("nodes.csv", "edges.csv"), sheets, strict=True))
    java, *arguments = java_command(ROOT / "tests" / "java" / "gephi", "ReadGexf.java")
    run = subprocess.run(
        [java, "-Djava.awt.headless=true", *arguments, *paths.values()],
        cwd=broken.parent,
        capture_output=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr.decode(errors="replace")
    return {name: json.loads(Path(f"{path}.json").read_bytes()) for name, path in paths.items()}


def test_files_meet_the_schema(schema, files):
    for path in files.values():
        schema.assertValid(etree.parse(path))


@pytest.mark.parametrize(("good", "bad"), [(b" kind=", b" type="), (b'<viz:size value="', b'<viz:size value="-')])
def test_the_schema_refuses_a_broken_file(schema, files, good, bad):
    assert not schema.validate(etree.fromstring(files["thrnet"].read_bytes().replace(good, bad)))


def test_gephi_reads_every_node_and_edge_without_complaint(gephi, views):
    for name, shown in views.items():
        assert [issue for issue in gephi[name]["issues"] if not issue.startswith("INFO")] == []
        assert (len(gephi[name]["nodes"]), len(gephi[name]["edges"])) == (
            shown.nodes.height,
            shown.edges.height,
        )


def test_gephi_refuses_a_raw_control_character(gephi):
    assert "error" in gephi["broken"]


@pytest.mark.parametrize("name", ["awkward", "graphml", "nodes.csv"])
def test_gephi_sees_awkward_names_as_text(gephi, name):
    assert sorted(node["label"] for node in gephi[name]["nodes"]) == sorted([*AWKWARD.values(), "vic"])


@pytest.mark.parametrize("name", ["awkward", "graphml", "edges.csv"])
def test_gephi_keeps_parallel_relations_apart(gephi, name):
    edges = [(edge["kind"], edge["target"], edge["directed"]) for edge in gephi[name]["edges"]]
    assert sorted(edges) == sorted([("MENTIONS", "vic", True), ("TARGETS", "vic", True)] * len(AWKWARD))


def test_gephi_sees_no_direction_where_there_is_none(gephi):
    assert {edge["directed"] for edge in gephi["undirected"]["edges"]} == {False}


def test_gephis_two_tables_agree_on_ids(gephi):
    nodes, ends = ({node["id"] for node in gephi[name]["nodes"]} for name in ("nodes.csv", "edges.csv"))
    assert (nodes, len(nodes)) == (ends, len(AWKWARD) + 1)


@pytest.mark.parametrize(("nodes", "edges"), [("awkward", "awkward"), ("nodes.csv", "edges.csv")])
def test_gephi_gets_times_for_its_timeline(gephi, nodes, edges):
    times = [(NOON.timestamp() + 3600 * hour) * 1000 for hour in range(len(AWKWARD))]
    assert [node["timeset"] for node in gephi[nodes]["nodes"] if node["id"] == "vic"] == [[times[0], times[-1]]]
    assert sorted(edge["timeset"] for edge in gephi[edges]["edges"]) == sorted([[time, time] for time in times] * 2)


def test_gephi_gets_typed_attributes_and_weights(gephi):
    read = gephi["thrnet"]
    types = {"is_target": "Boolean", "count": "Long", "weight": "Double", "community": "Long"}
    assert types.items() <= read["types"].items()
    nodes = {node["label"]: node for node in read["nodes"]}
    assert {"is_target": True, "count": 90, "weight": -0.2}.items() <= nodes["PRONOUNS"].items()
    assert "count" not in nodes["slay"]
    (edge,) = (edge for edge in read["edges"] if edge["target"] == "thrnet:time")
    assert (edge["weight"], edge["signed_weight"], edge["count"]) == (2.5, -2.5, 5)


def test_gephis_automatic_scaling_leaves_the_drawing_as_it_is(gephi, views):
    drawing = draw(views["extnet"])
    nodes = sorted(gephi["extnet"]["nodes"], key=lambda node: node["id"])
    assert [node["size"] for node in nodes] == pytest.approx(drawing.sizes, abs=0.01)
    assert [tuple(node["colour"]) for node in nodes] == drawing.node_colours
    # Gephi moves the centre to the origin.
    for axis, name in enumerate("xy"):
        shifts = [node[name] - at[axis] for node, at in zip(nodes, drawing.positions, strict=True)]
        assert max(shifts) - min(shifts) < 0.1


def test_topics_come_out_as_communities_of_one_colour():
    drawing = draw(view(make_graph(networks=[hairball()]), "extnet", max_nodes=0))
    looks = {
        (row["label"].partition("word")[0], row["community"], colour)
        for row, colour in zip(drawing.nodes.to_dicts(), drawing.node_colours, strict=True)
        if row["label"] != "PRONOUNS"
    }
    assert len(looks) == len({colour for _, _, colour in looks}) == 10


def test_flags_change_the_look_of_edges_and_never_of_accounts():
    def drawn(flagged):
        posts = [post(f"p{number}", f"user{number % 4}", threat_flagged=flagged) for number in range(9)]
        links = [(row["id"], "vic") for row in posts]
        return draw(view(make_graph(posts, names={"vic": "vic"}, MENTIONS=links), "accounts"))

    calm, hostile = drawn(False), drawn(True)
    assert (calm.sizes, calm.node_colours) == (hostile.sizes, hostile.node_colours)
    assert set(calm.edge_colours).isdisjoint(hostile.edge_colours)
    assert hostile.sizes[hostile.nodes["id"].index_of("vic")] == min(hostile.sizes)


def test_the_order_of_a_views_rows_does_not_matter(views, files, tmp_path):
    shown = views["accounts"]
    export_view(replace(shown, nodes=shown.nodes.reverse(), edges=shown.edges.reverse()), tmp_path / "a.gexf")
    assert (tmp_path / "a.gexf").read_bytes() == files["accounts"].read_bytes()


EXPORT_SHUFFLED = """
import sys
from pathlib import Path
from graphkit.export.gexf import write_gexf
from graphkit.graph.views import view
from tests.export.graphs import busy_graph, shuffled

for name in ("extnet", "accounts"):
    with Path(sys.argv[1], f"{name}.gexf").open("wb") as file:
        write_gexf(view(shuffled(busy_graph(), int(sys.argv[2])), name), file)
"""


def test_a_graph_too_large_to_lay_out_is_still_valid(schema, views, tmp_path, monkeypatch):
    monkeypatch.setattr("graphkit.export.drawing._MOST_PLACED", 100)
    monkeypatch.setattr("graphkit.export.markup._ROWS", 7)
    export_view(views["accounts"], tmp_path / "a.gexf")
    schema.assertValid(read := etree.parse(tmp_path / "a.gexf"))
    counts = [len(read.findall(f".//{{*}}{tag}")) for tag in ("position", "size", "edge")]
    assert counts == [0, 150, views["accounts"].edges.height]


def test_another_process_writes_the_same_bytes(files, tmp_path):
    seed = "3"
    environment = os.environ | {"PYTHONHASHSEED": seed, "POLARS_MAX_THREADS": seed}
    subprocess.run([sys.executable, "-c", EXPORT_SHUFFLED, tmp_path, seed], cwd=ROOT, env=environment, check=True)
    for name in ("extnet", "accounts"):
        assert (tmp_path / f"{name}.gexf").read_bytes() == files[name].read_bytes()
