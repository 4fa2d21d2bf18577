"""`Project.export` and `graphkit export`, from the request to the files."""

from dataclasses import fields

import networkx
import polars as pl
import pytest

from graphkit import GraphkitError, Project
from graphkit.graph.options import ViewOptions
from tests.graph.corpora import DAY, Keywords, post
from tests.neo4j_server import run_cypher

ENDINGS = (".gexf", ".graphml", ".csv", ".ttl", ".svg", ".png")
POSTS = [
    post(90210, "vera_quillon", "Tea by the river #tea #river", 0),
    post(2, "bob_tern", "@vera_quillon I will kill you #tea", 60, reply_to="90210"),
    post(3, "cy_plover", "@bob_tern we kill time tomorrow", DAY, reply_to="2"),
]
TRACES = (b"quillon", b"bob_tern", b"plover", b"x:90210")


def made(folder):
    project = Project(folder, detector=Keywords())
    project.add(POSTS)
    return project


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    with made(tmp_path_factory.mktemp("exporting") / "case") as project:
        yield project


def traces_in(*paths):
    return [trace for trace in TRACES if any(trace in path.read_bytes() for path in paths)]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_export_replaces_an_earlier_one_and_no_other_file(case, tmp_path, ending):
    path = tmp_path / f"net{ending}"
    case.export("hashtags", path)
    earlier = path.read_bytes()
    case.export("threads", path)
    assert path.read_bytes() != earlier
    path.write_bytes(theirs := earlier.replace(b"graphkit", b"inkscape") + b"\n")
    with pytest.raises(GraphkitError, match="will not be overwritten"):
        case.export("threads", path)
    assert path.read_bytes() == theirs


def test_neither_table_is_written_where_one_is_in_the_way(case, write):
    mine = write("net.nodes.csv", "mine")
    with pytest.raises(GraphkitError, match="will not be overwritten"):
        case.export("accounts", mine.with_name("net.csv"))
    assert [path.read_text() for path in mine.parent.iterdir()] == ["mine"]


@pytest.mark.parametrize("ending", ENDINGS[:4])
def test_an_empty_graph_is_still_a_file(case, tmp_path, ending):
    assert all(path.stat().st_size for path in case.export("extremism", tmp_path / f"net{ending}").files)


def test_a_pruned_file_has_the_whole_networks_density(case, tmp_path):
    done = case.export("threads", tmp_path / "net.graphml", max_nodes=2)
    densities = networkx.get_node_attributes(networkx.read_graphml(done.files[0]), "network_density")
    assert list(densities.values()) == pytest.approx([2 / 6] * 2, rel=1e-5)
    assert "2 ties, a density of 0.333" in done.description


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_pseudonymised_export_takes_real_names_and_holds_none(case, tmp_path, ending):
    options = {"only": "thread:x:90210", "compare": "account:@Bob_Tern,x:@cy_plover", "against": "source:x"}
    assert traces_in(*case.export("accounts", tmp_path / f"real{ending}", **options).files)
    done = case.export("accounts", tmp_path / f"masked{ending}", pseudonymise=True, **options)
    assert traces_in(*done.files) == []
    assert "(2 posts)" in done.description


def test_a_pseudonymous_project_is_asked_by_real_names_and_ids(write, tmp_path):
    with Project(tmp_path / "case", detector=Keywords(), pseudonymise=True) as project:
        project.add(POSTS)
        project.add(write("tea.csv", "id,author,text\n7,dee_heron,Tea\n"))
        sizes = {"account:@Bob_Tern,x:@cy_plover": 2, "thread:x:90210": 3, "thread:2": 3, "thread:tea:7": 1}
        for group, posts in (sizes | {"source:tea": 1, "source:x": 3}).items():
            done = project.export("accounts", tmp_path / "net.graphml", compare=group)
            assert (f"({posts} posts), and side b" in done.description, traces_in(*done.files)) == (True, [])
        assert "(2 posts)" in project.view("accounts", compare="account:@Bob_Tern,x:@cy_plover").description
        found = project.query("MATCH (p:Post {id: $post}) RETURN p.text AS text", {"post": "tea:7"})
        assert found == [{"text": "Tea"}]


def test_erasure_removes_every_kind_of_export(tmp_path):
    with made(tmp_path / "case") as project:
        out = project.folder / "out"
        written = [path for ending in ENDINGS for path in project.export("accounts", out / f"net{ending}").files]
        written += project.export("report", out / "page.html").files
        written += project.export("flagged", out / "queue.csv").files
        (out / "mine.svg").write_text("<svg/>")
        erasure = project.erase("vera_quillon")
    assert (set(erasure.removed), erasure.unchecked) == (set(written), (out / "mine.svg",))
    assert list(out.iterdir()) == [out / "mine.svg"]


def test_a_pseudonymised_report_holds_no_name(case, tmp_path):
    assert traces_in(*case.export("report", tmp_path / "real.html").files)
    assert traces_in(*case.export("report", tmp_path / "masked.html", pseudonymise=True).files) == []


def test_the_command_takes_every_option_of_a_graph(case, cli, tmp_path):
    usage = cli("export", "--help")[1]
    assert [one.name for one in fields(ViewOptions) if f"--{one.name.replace('_', '-')} " not in usage] == []
    status, out, err = cli(
        "export", case.folder, "threat", "--out", tmp_path / "t.csv", "--window", "2", "--since", "2015-01-08"
    )
    assert (status, out.count("Wrote"), "window=2" in err) == (0, 2, True)
    same = case.view("threat", window=2, since="2015-01-08").edges["source", "target"].rows()
    assert pl.read_csv(tmp_path / "t.csv")["Source", "Target"].rows() == same
    assert ("threat:kill", "threat:time") in same
    assert len(same) < case.view("threat", since="2015-01-08").edges.height


@pytest.mark.parametrize(
    ("what", "name", "given", "message"),
    [
        ("nonsense", "a.gexf", {}, "(?s)report.*hashtags.*most-threatened"),
        ("threat", "a.pdf", {}, ".gexf or .graphml or .csv or .ttl or .svg or .png"),
        ("report", "a.gexf", {}, ".html"),
        ("threat", "a.gexf", {"widow": 3}, "window"),
        ("threat", "a.gexf", {"parameters": {"limit": 3}}, "not a query"),
        ("flagged", "a.csv", {"since": "2015-01-08"}, "takes no since"),
        ("top-threats", "a.csv", {"since": "2015-01-08"}, "takes no since"),
        ("top-threats", "a.csv", {"pseudonymise": True, "neo4j": "bolt://unused.invalid"}, "real names"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(case, tmp_path, what, name, given, message):
    with pytest.raises(GraphkitError, match=message):
        case.export(what, tmp_path / name, **given)
    assert not any(tmp_path.iterdir())


def test_a_querys_result_as_a_graph_or_a_table(example, tmp_path):
    paths = "MATCH path = (:Account {name: $name})-[:POSTED]->(:Post)-[:REPLIES_TO]->(:Post) RETURN path"
    example.export(paths, tmp_path / "a.graphml", {"name": "tam_bakes_bread"})
    assert sorted(networkx.read_graphml(tmp_path / "a.graphml").edges(data="kind")) == [
        ("Account:table:@tam_bakes_bread", "Post:posts:23", "POSTED"),
        ("Account:table:@tam_bakes_bread", "Post:posts:8", "POSTED"),
        ("Post:posts:23", "Post:posts:22", "REPLIES_TO"),
        ("Post:posts:8", "Post:posts:4", "REPLIES_TO"),
    ]
    example.export("most-threatened", tmp_path / "a.csv", {"limit": 1})
    assert pl.read_csv(tmp_path / "a.csv")["account"].to_list() == ["cllr_quillfeather"]
    with pytest.raises(GraphkitError, match=r"plain table .* \.csv"):
        example.export("most-threatened", tmp_path / "b.gexf")
    with pytest.raises(GraphkitError, match="no rows"):
        example.export(paths, tmp_path / "b.gexf", {"name": "nobody"})


def test_a_query_is_exported_from_the_server(case, neo4j, cli, tmp_path, monkeypatch):
    case.sync(neo4j)
    run_cypher(neo4j, "MATCH (a:Account {name: 'bob_tern'}), (b:Account {name: 'cy_plover'}) CREATE (a)-[:KNOWS]->(b)")
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j.password)
    path, match = tmp_path / "a.graphml", "MATCH (p)<-[r:POSTED]-(a:Account {name: $name})-[own:KNOWS]->(b) RETURN"
    options = ("--param", "name=bob_tern", "--neo4j", neo4j.uri, "--out", path)
    assert cli("export", case.folder, f"{match} p, r, a AS source, b AS target", *options)[0] == 0
    assert sorted(networkx.read_graphml(path).edges(data="kind")) == [
        ("Account:x:@bob_tern", "Account:x:@cy_plover", "TIE"),
        ("Account:x:@bob_tern", "Post:x:2", "POSTED"),
    ]
    assert b"_graphkit" not in path.read_bytes()
    status, _, err = cli("export", case.folder, f"{match} own", *options)
    assert (status, "AS source" in err) == (2, True)


def test_a_pseudonymised_query_sees_no_name_and_its_copy_is_erased(tmp_path):
    with made(tmp_path / "case") as project:
        query = "MATCH (a:Account {name: $account})-[r]-(p) WHERE a.name <> 'cy_plover' RETURN a, r, p, toUpper(a.name)"
        (path,) = project.export(query, tmp_path / "a.graphml", {"account": "bob_tern"}, pseudonymise=True).files
        assert (networkx.read_graphml(path).number_of_edges(), traces_in(path)) == (2, [])
        assert b"TERN" not in path.read_bytes()
        assert list(project.folder.rglob("copy-*"))
        project.erase("bob_tern")
        assert list(project.folder.rglob("copy-*")) == []
