"""`embed` on whole projects, with a bag of words in place of the sentence model."""

import sqlite3
import sys
import zlib
from contextlib import closing

import numpy as np
import polars as pl
import pytest

from graphkit import Account, GraphkitError, Post, Project
from graphkit.embedding.accounts import accounts_of, unit
from graphkit.graph.projection import project as projection
from graphkit.store.record import FILE, Record
from graphkit.store.snapshot import snapshot
from tests.graph.corpora import Keywords

torch = pytest.importorskip("torch", reason="the train extra is not installed")

THEMES = {"baker": "flour oven dough butter", "sailor": "mast harbour anchor rudder"}
NAMES = [f"{theme}_{letter}q" for theme in THEMES for letter in "abcdef"]
LABELS = {name: name.partition("_")[0] for name in NAMES}
TABLES = ("post_vectors", "results", "account_model")


def tweet(number, text, author, **fields):
    return Post(text, source_id=str(number), platform="twitter", author=Account(author), **fields)


POSTS = [
    *(
        tweet(at, f"{THEMES[LABELS[name]]} {word}", name, reply_to=str(at - at % 6) if at % 6 else None)
        for at, (name, word) in enumerate(zip(NAMES, "red blue green pink grey tan".split() * 2, strict=True))
    ),
    tweet(20, "flour oven dough butter red", "baker_bq", repost_of="0"),
    tweet(21, "@baker_aq @only_named what a loaf", "baker_cq", reply_to="0"),
    tweet(22, "mast harbour in the fog", "hermit_q"),
    tweet(23, "", "mute_q"),
    tweet(24, "https://example.org/a", "linker_q"),
]


@pytest.fixture(autouse=True)
def read(monkeypatch):
    """The texts that the sentence model was given."""
    texts = []

    def bags(given, run):
        texts.extend(given)
        words = [[zlib.crc32(word.encode()) % 384 for word in text.split() or [""]] for text in given]
        return unit(np.float32([np.bincount(row, minlength=384) for row in words])).astype(np.float16)

    monkeypatch.setattr("graphkit.embedding.posts.post_vectors", bags)
    monkeypatch.setattr("graphkit.embedding.fitting._MOST_EPOCHS", 1)
    return texts


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "case", detector=Keywords()) as project:
        project.add(POSTS)
        yield project


def graph_of(project, **options):
    """Without the analysis of `project.graph()`, which takes longer than `embed`."""
    with closing(Record(project.folder, create=False)) as record:
        return projection(snapshot(record, **options))


def near(project, relation, source):
    return graph_of(project).edges[relation].filter(source=source)["target"].to_list()


def kept(project):
    with closing(sqlite3.connect(project.folder / FILE)) as connection:
        return {table: connection.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}


def has_results(project):
    graph = graph_of(project)
    parts = (graph.edges["SIMILAR_TO"], graph.edges["SIMILAR_ACCOUNT"], graph.nodes["Post"]["thread_rumour"])
    return {len(part.drop_nulls()) > 0 for part in parts}


def test_neighbours_and_thread_scores_join_the_graph(project):
    assert has_results(project) == {False}
    done = project.embed(neighbours=3)
    assert (done.posts, done.new_posts, done.accounts, done.trained, done.predictions) == (17, 17, 15, True, None)
    assert near(project, "SIMILAR_TO", "twitter:20")[0] == "twitter:0"
    assert {f"twitter:{at}" for at in range(6, 12)} > set(near(project, "SIMILAR_TO", "twitter:7")) != set()
    for account in ("sailor_bq", "hermit_q"):
        assert ["sailor" in other for other in near(project, "SIMILAR_ACCOUNT", f"twitter:@{account}")] == [True] * 3
    posts, accounts = (project.graph().edges[relation] for relation in ("SIMILAR_TO", "SIMILAR_ACCOUNT"))
    assert not {"twitter:23", "twitter:24"} & {*posts["source"], *posts["target"]}
    assert "twitter:20" not in posts["target"]
    assert not {"twitter:@only_named", "twitter:@mute_q"} & {*accounts["source"], *accounts["target"]}
    scored = project.graph().nodes["Post"].drop_nulls("thread_rumour")
    assert {"twitter:0", "twitter:6"} <= set(scored["id"]) and "twitter:1" not in scored["id"]
    assert len(scored) == done.threads
    for of, edges, count in (("posts", posts, 17), ("accounts", accounts, 15)):
        vectors = {id_: np.array(vector) for id_, vector in project.vectors(of).rows()}
        assert len(vectors) == count
        cosines = [vectors[source] @ vectors[target] for source, target, _ in edges.rows()]
        assert cosines == pytest.approx(edges["similarity"].to_list(), abs=0.002)


def test_a_reply_is_one_tie_though_it_names_its_parent(project):
    graph = graph_of(project)
    accounts, names = (
        accounts_of(graph, np.ones((17, 2), np.float16), np.ones(17, bool)),
        graph.nodes["Account"]["name"],
    )
    ties = [(names[source], names[target], kind) for source, target, kind in accounts.ties.tolist()]
    assert [tie[1:] for tie in ties if tie[0] == "baker_cq"] == [("baker_aq", 0), ("baker_aq", 0), ("only_named", 2)]
    assert [tie[1:] for tie in ties if tie[0] == "baker_bq"] == [("baker_aq", 0), ("baker_aq", 1)]


def test_new_posts_drop_the_results_and_only_they_are_read_again(project, read):
    project.embed()
    project.add(POSTS[:3])
    project.review("twitter:1", "threat", "no")
    assert (has_results(project), project.needs_embedding()) == ({True}, False)
    read.clear()
    project.add([tweet(30, "oven dough butter", "newcomer_q", reply_to="0")])
    assert (has_results(project), project.needs_embedding()) == ({False}, True)
    for of in ("posts", "accounts"):
        with pytest.raises(GraphkitError, match="graphkit embed"):
            project.vectors(of)
    done = project.embed()
    assert (done.new_posts, done.trained, read) == (1, False, ["oven dough butter"])
    assert "baker" in near(project, "SIMILAR_ACCOUNT", "twitter:@newcomer_q")[0]
    assert project.embed(retrain=True).trained
    project.add([tweet(40 + at, "oven", f"crowd_{at}") for at in range(20)])
    assert project.embed().trained


def test_a_post_whose_text_is_completed_is_read_again(project, read):
    whole = "the tide turned early this morning and left every boat in the harbour on its side"
    project.add([tweet(30, f"{whole[:60]}…", "hermit_q")])
    project.embed()
    project.add([tweet(30, whole, "hermit_q")])
    assert (project.embed().new_posts, read[-1]) == (1, whole)


def test_a_stopped_run_keeps_the_vectors_that_it_had(project, read, monkeypatch):
    from graphkit.embedding import posts

    bags = posts.post_vectors
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(posts, "_SAVE_EVERY", 4)
        patch.setattr(posts, "post_vectors", lambda *given: sys.exit() if read else bags(*given))
        project.embed()
    # The fifth is a repost of the first.
    assert project.embed().new_posts == 17 - 5


def test_erasure_leaves_nothing_that_was_made_from_the_account(project):
    project.embed(labels=LABELS)
    before = kept(project)
    # Its post, the five replies, the repost and the mention.
    gone = [vector for key, _, vector in before["post_vectors"] if key in (1, 2, 3, 4, 5, 6, 13, 14)]
    project.erase("baker_aq")
    assert {table: len(rows) for table, rows in kept(project).items()} == dict(zip(TABLES, (9, 0, 0), strict=True))
    data = (project.folder / FILE).read_bytes()
    assert not any(trace in data for trace in (*gone, b"PAR1", b"first.own.weight"))
    assert has_results(project) == {False}
    assert project.embed().trained


def test_a_pseudonymous_graph_has_the_same_edges_and_no_name(project):
    project.embed()
    masked = graph_of(project, pseudonymous=True)
    for relation, label in (("SIMILAR_TO", "Post"), ("SIMILAR_ACCOUNT", "Account")):
        edges, plain = masked.edges[relation], graph_of(project).edges[relation]
        assert edges["similarity"].equals(plain["similarity"])
        assert {*edges["source"], *edges["target"]} <= set(masked.nodes[label]["id"]) - set(plain["source"])


def test_labels_shape_the_vectors_and_no_class_is_stored(tmp_path, write, cli):
    with Project(tmp_path / "case", detector=Keywords(), pseudonymise=True) as project:
        project.add(POSTS)
    rows = [f"@{name.upper()};kind_{label}" for name, label in LABELS.items()]
    labels, out = write("labels.csv", "\n".join(["Account;Label", *rows, "nobody;kind_baker"])), tmp_path / "out.csv"
    status, said, noted = cli("embed", project.folder, "--labels", labels, "--predictions", out, "--epochs", 3)
    assert (status, "held back: 1.000" in said, "lacks 1 labelled account ('nobody')" in noted) == (0, True, True)
    table = pl.read_csv(out)
    assert (len(table), table["label"].count()) == (15, 12)
    assert set(table.drop_nulls("label").filter(pl.col("score_kind_baker") > 0.5)["label"]) == {"kind_baker"}
    assert b"kind_" not in (project.folder / FILE).read_bytes()
    status, said, noted = cli("embed", project.folder)
    assert (status, "Used the saved" in said, "learned your labels" in noted) == (0, True, True)


@pytest.mark.parametrize(
    ("posts", "accounts", "notes"),
    [
        (["flour oven", "oven dough", ""], 0, 2),
        ([tweet(1, "", "ann")], 1, 1),
        ([tweet(1, "oven", "ann"), tweet(2, "oven", "bob", reply_to="1")], 2, 0),
        ([tweet(1, "oven", "ann", reply_to="2"), tweet(2, "mast", "ann", reply_to="1")], 1, 0),
    ],
)
def test_the_smallest_projects_work(tmp_path, posts, accounts, notes):
    with Project(tmp_path / "case", detector=Keywords()) as project:
        project.add(posts)
        done = project.embed()
        assert (done.accounts, len(done.notes), project.needs_embedding()) == (accounts, notes, False)
        assert (len(project.vectors("posts")), len(project.vectors("accounts"))) == (len(posts), accounts)


def test_with_no_ties_accounts_are_alike_by_their_words_alone(tmp_path):
    with Project(tmp_path / "case", detector=Keywords()) as project:
        project.add([tweet(1, "oven dough", "ann"), tweet(2, "oven flour", "bob"), tweet(3, "mast", "cy")])
        project.embed()
        edges = graph_of(project).edges["SIMILAR_ACCOUNT"].rows()
    assert edges == [("twitter:@ann", "twitter:@bob", 0.5), ("twitter:@bob", "twitter:@ann", 0.5)]


def test_bad_input_is_refused_before_any_post_is_read(project, read, cli, write, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    refusals = {
        ("--device", "cuda"): "no GPU",
        ("--neighbours", 0): "from 1 to 100",
        ("--epochs", 0): "1 or more",
        ("--seed", -1): "from 0",
        ("--predictions", tmp_path / "out.csv"): "Give --labels",
        ("--predictions", project.folder / "out.csv"): "outside",
        ("--labels", tmp_path / "missing.csv"): "Cannot read",
        ("--labels", write("empty.csv", "")): "holds no labels",
        ("--labels", write("columns.csv", "who,label\nbaker_aq,x")): "columns account and label",
        ("--labels", write("few.csv", "account,label\nbaker_aq,x\nbaker_bq,y")): "at least 5",
        ("--labels", write("twice.csv", "account,label\nbaker_aq,x\ntwitter:@baker_aq,y")): "both 'x' and 'y'",
    }
    for arguments, message in refusals.items():
        status, _, noted = cli("embed", project.folder, *arguments)
        assert (status, message in noted) == (2, True), noted
    monkeypatch.delitem(sys.modules, "graphkit.embedding.api")
    monkeypatch.delitem(sys.modules, "graphkit.embedding.fitting")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(GraphkitError, match="needs torch, from the train extra"):
        project.embed()
    assert read == []
