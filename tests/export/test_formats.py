"""GraphML, Gephi's tables, Turtle and figures, each read back by another library."""

import io
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import igraph
import networkx
import polars as pl
import pytest
import rdflib
from lxml import etree
from matplotlib import style
from rdflib import DCTERMS, RDF, SKOS, Literal

from graphkit.errors import InputError
from graphkit.export import figure
from graphkit.export.graphml import write_graphml
from graphkit.export.sheets import gephi_sheets
from graphkit.export.turtle import OWN, SIOC, write_turtle
from graphkit.graph.views import view
from tests.export.graphs import AWKWARD, awkward, busy_graph, make_graph
from tests.graph.corpora import NOON, graph_of, post


@pytest.fixture(scope="module")
def named():
    return awkward()


def written(write, shown, *arguments):
    write(shown, file := io.BytesIO(), *arguments)
    return file.getvalue()


def turtle(shown):
    return rdflib.Graph().parse(data=written(write_turtle, shown, "abc"), format="turtle")


def test_graphml_keeps_text_types_and_parallel_relations(named, tmp_path):
    (path := tmp_path / "a.graphml").write_bytes(written(write_graphml, named))
    read = networkx.read_graphml(path)
    assert sorted(label for _, label in read.nodes(data="label")) == sorted([*AWKWARD.values(), "vic"])
    assert {"posts": 0, "degree": 9, "estimated": False, "first_at": "2015-01-07T12:00:00Z"}.items() <= read.nodes[
        "vic"
    ].items()
    assert sorted(kind for *_, kind in read.in_edges("vic", data="kind")) == ["MENTIONS"] * 9 + ["TARGETS"] * 9
    other = igraph.Graph.Read_GraphML(str(path))
    assert (other.vcount(), other.ecount(), other.is_directed()) == (10, 18, True)


def test_a_column_may_have_any_name(named):
    odd = named.nodes.with_columns(**{"^a.*$": 1, 'count("<")': float("nan"), "SIZE": 2, "Label": pl.lit("mine")})
    shown = replace(named, nodes=odd)
    vic = networkx.parse_graphml(written(write_graphml, shown)).nodes["vic"]
    assert (vic["^a.*$"], vic["SIZE_"], vic["label"], vic["Label_"], 'count("<")' in vic) == (
        1,
        2,
        "vic",
        "mine",
        False,
    )
    assert set(turtle(shown).objects(None, OWN["%5Ea%2E%2A%24"])) == {Literal(1)}


def test_gephis_tables_are_safe_in_a_spreadsheet_and_keep_small_numbers(named):
    shown = replace(named, nodes=named.nodes.with_columns(label=pl.lit("=cmd()"), pagerank=1.25e-7))
    sheets = gephi_sheets(shown, Path("net.csv"))
    assert list(map(str, sheets)) == ["net.nodes.csv", "net.csv"]
    nodes, edges = map(pl.read_csv, sheets.values())
    assert nodes["Label", "pagerank"].unique().rows() == [("'=cmd()", 1.25e-7)]
    assert edges["first_at"].min() == "2015-01-07 12:00:00 UTC"
    assert edges.columns[:6] == ["Source", "Target", "Type", "Kind", "Weight", "Timeset"]
    assert ({*edges["Source"], *edges["Target"]}, nodes["Id"].n_unique()) == (set(nodes["Id"]), 10)


def test_turtle_keeps_awkward_names_as_text_and_edges_properties(named):
    read = turtle(named)
    assert sorted(map(str, read.objects(None, SIOC.name))) == sorted(
        label.removeprefix("\u2060") for label in (*AWKWARD.values(), "vic")
    )
    # SIOC's mentions are those of a post.
    assert (len(list(read[: OWN.mentions :])), list(read[: SIOC.mentions :])) == (9, [])
    threats = read.subjects(RDF.predicate, OWN.targets)
    assert [read.value(edge, OWN.flagged_posts) for edge in threats] == [Literal(1)] * 9


def test_turtle_puts_posts_in_sioc_and_terms_in_skos():
    posts = [post(1, "ann", "Morning #Tea https://a.example/x", 0), post(2, "bob", "@ann I kill you", 60, reply_to="1")]
    read = turtle(view(graph_of(posts), "all", max_nodes=0))
    reply = read.value(None, SIOC.content, Literal("@ann I kill you"))
    first = read.value(reply, SIOC.reply_of)
    assert (reply, RDF.type, SIOC.Post) in read
    assert read.value(first, DCTERMS.created).toPython() == NOON
    assert str(read.value(read.value(reply, SIOC.has_creator), SIOC.name)) == "bob"
    assert read.value(reply, SIOC.mentions) == read.value(reply, OWN.targets) == read.value(first, SIOC.has_creator)
    assert str(read.value(read.value(first, SIOC.topic), SKOS.prefLabel)) == "tea"
    assert str(read.value(read.value(first, SIOC.links_to), OWN.domain)) == "a.example"
    assert (read.value(reply, OWN.threat).toPython(), read.value(reply, OWN.threat_flagged).toPython()) == (0.9, True)
    assert (read.value(None, SKOS.prefLabel, Literal("kill")), SKOS.related, None) in read


def test_no_label_of_a_figure_overlaps_another_or_leaves_the_page():
    with style.context(["default", figure._STYLE]):
        drawn = figure.figure_of(view(busy_graph(), "extnet", max_nodes=40))
        drawn.set_dpi(300)
        boxes = [text.get_window_extent() for text in drawn.axes[0].texts if text.get_text()]
    assert len(boxes) > 40
    assert [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])] == []
    assert all(drawn.bbox.contains(*corner) for box in boxes for corner in box.get_points())


@pytest.mark.filterwarnings("error")
def test_a_figure_has_a_legend_keeps_text_as_text_and_is_the_same_each_time(named):
    svg = written(figure.write_figure, named, "svg")
    texts = [text.text for text in etree.fromstring(svg).iter("{*}text")]
    assert {"$\\frac$ \\ 1/1", "<html><b>bold 1/1", "\ufffdgnp.exe 1/1", "vic"} < set(texts)
    assert {"Community", "Size: posts (log scale)", "holds a flagged post"} < set(texts)
    assert svg == written(figure.write_figure, replace(named, nodes=named.nodes.reverse()), "svg")


def test_a_figure_of_nothing_is_refused():
    with pytest.raises(InputError, match="this graph has 0"):
        written(figure.write_figure, view(make_graph(), "threat"), "png")
