import json
import os
import shutil
import socket
import stat
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from graphkit import Project, load_detector
from graphkit.errors import InputError, ModelError, ServerError
from graphkit.readers.options import Options
from graphkit.store.record import Record
from graphkit.store.snapshot import snapshot
from tests.readers.samples import CHAT, ID, OTHER, V1_RETWEET, V2_PAGE, lines, tarred, v1, zipped

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")

from dask import config  # noqa: E402

from graphkit.cluster import Cluster, connection, planning  # noqa: E402
from tests.cluster.fakes import Words, die_while_reading, own_version, scored_by  # noqa: E402

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "posts.csv"
NOUNS = "house barn shed car boat van shop hall mill yard".split()
TABLE = "id,author,text\n" + "".join(f"{n},user{n % 4},@cy_ruspin I burn your {NOUNS[n % 10]} {n}\n" for n in range(30))
INPUTS = {
    "data/a/posts.csv": TABLE,
    "data/b/posts.csv": "text,author\nthey are vermin,cy_ruspin\n,nobody\nthey are vermin,dee\ngood morning,dee\n",
    "data/chat/result.json": json.dumps(CHAT),
    "data/chat/files/sent.txt": "an attachment",
    "data/cut.json": '{"text": "no',
    "data/inner.zip": zipped(
        {
            "x.txt": "one\nburn the mill htt\n",
            "again.jsonl": lines(V1_RETWEET),
            "a.jpg": b"\xff\xd8\xff\xe0",
        }
    ),
    f"data/pheme/{ID}/source-tweets/1.json": lines(v1("71", "burn it all")),
    f"data/pheme/{ID}/reactions/2.json": lines(v1("72", "half \ud83d a pair, burn", in_reply_to_status_id_str="71")),
    "tweets.jsonl": lines(V1_RETWEET, V2_PAGE) + "{cut\n" + lines(v1("71", "burn it all")),
    "more.tar.gz": tarred({"posts.csv": "text\nburn your barn\n"}),
}
PATHS = ["data", "tweets.jsonl", "more.tar.gz"]


def local_cluster(workers, folder):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=folder,
    )


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler and two worker processes."""
    # Watching itself would take Dask more time than the tests do.
    with (
        config.set({"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}),
        local_cluster(2, tmp_path_factory.mktemp("dask")) as workers,
        workers.get_client() as client,
    ):
        yield client


@pytest.fixture
def address(dask):
    dask.wait_for_workers(2)
    return dask.scheduler.address


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    """The paths are relative, and the workers are in another folder."""
    for name, content in INPUTS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (tmp_path / "log").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(planning, "_FILES", 2)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def cluster(address, log):
    with Cluster(address, partial(Words, log), share_size=7) as cluster:
        yield cluster


def stored(project):
    with closing(Record(project.folder, create=False)) as record:
        found = snapshot(record)
    return found.posts.rows(), found.assessments.rows(), found.imports.drop("imported_at").rows(), found.thresholds


def assert_as_one_process(project, added, paths=PATHS):
    with Project("alone", detector=Words()) as alone:
        assert added == [alone.add(path) for path in paths]
        assert stored(project) == stored(alone)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*")}


def test_the_workers_give_what_one_process_does(cluster, log):
    with Project("case", detector=cluster) as project:
        added = project.add_files(PATHS)
        assert_as_one_process(project, added)
        assert all(project.flagged()[task] for task in ("threat", "extremism"))
        with Project("alone") as alone:
            tables, others = ({**one.graph().nodes, **one.graph().edges} for one in (project, alone))
    assert tables.keys() == others.keys()
    for name, table in tables.items():
        assert_frame_equal(table, others[name], check_row_order=False)
    assert {problem.file for problem in added[0].problems} >= {"data/cut.json", "data/inner.zip/a.jpg"}
    assert files_in("case") <= {"record.sqlite", ".lock"}
    work = scored_by(log)
    assert work.pop(os.getpid()) == ["loaded"]
    assert [done.count("loaded") for done in work.values()] == [1, 1]


def test_the_commands_take_thresholds_to_the_workers(address, cli):
    options = ["--threshold", "threat=0.02"]
    alone = cli("detect", "--input", EXAMPLE, *options)[:2]
    assert alone == cli("detect", "--input", EXAMPLE, *options, "--scheduler", address)[:2]
    assert cli("score", EXAMPLE, "--shares", "kept", *options, "--scheduler", address)[0] == 0
    status, out, err = cli("analyze", EXAMPLE, "kept", "--out", "case", *options, "--scheduler", address)
    assert (status, "kept: 30 posts read, 0 new" in out, "scored again" in err) == (0, True, False)
    with Project("case") as project, Project("alone", detector=load_detector(thresholds={"threat": 0.02})) as other:
        other.add(EXAMPLE)
        assert stored(project) == stored(other)


def test_an_error_in_a_file_is_that_of_one_process(cluster):
    Path("data/z.csv").write_text("text,date\na,01/02/2024\n")
    with Project("case", detector=cluster) as project:
        with pytest.raises(InputError, match=r"^data/z\.csv: Line 2.*--day-first"):
            project.add_files(["data"])
        assert files_in("case") <= {"record.sqlite", ".lock"}
        with pytest.raises(InputError, match="No file in it holds posts"):
            project.add_files(["log"])
        assert project.add_files(["data/z.csv"], Options(day_first=True))[0].new == 1


def test_results_before_a_bad_post_are_kept(cluster):
    def texts():
        yield from ["burn", *NOUNS]
        raise InputError("bad")

    found = []
    with pytest.raises(InputError, match="bad"):
        found.extend(cluster.detect_many(texts()))
    assert found == list(Words().detect_many(["burn", *NOUNS]))


def test_erased_accounts_stay_out_and_left_shares_go(cluster):
    with Project("case", detector=cluster) as project:
        project.add("data/b/posts.csv")
        cluster.score(["data/b"], "kept")
        shutil.copytree("kept", "case/.shares-of-a-killed-run")
        assert project.erase("cy_ruspin").unchecked == ()
        assert not list(Path("case").glob(".shares*"))
        assert project.add_files(["data"])[0].erased == 1
        assert project.flagged()["threat"] >= 30
    assert b"cy_ruspin" not in Path("case/record.sqlite").read_bytes()


def test_the_workers_of_a_pseudonymous_project_see_no_name(cluster, log):
    with Project("case", detector=cluster, pseudonymise=True) as project:
        project.add_files(["data/a"])
        assert project.flagged()["threat"] == 30
    work = scored_by(log)
    assert work.pop(os.getpid()) == ["loaded"]
    texts = [text for done in work.values() for text in done if text != "loaded"]
    assert (len(texts), any("cy_ruspin" in text for text in texts)) == (30, False)


def test_kept_shares_are_taken_in_without_scoring(cluster, log):
    kept = cluster.score(PATHS, "kept")
    assert {stat.S_IMODE(path.stat().st_mode) for path in [Path("kept"), *Path("kept").rglob("*")]} == {0o600, 0o700}
    table = pl.read_parquet("kept/*/*.parquet")
    assert table["post"].count() == sum(found.posts for _, found in kept.inputs)
    assert table.select(pl.col("scores").struct["extremism"].struct["flagged"].sum()).item() == 2
    before = scored_by(log)
    assert cluster.score(PATHS, "kept") == kept
    with Project("case", detector=Words(log)) as project, Project("whole", detector=Words()) as whole:
        assert_as_one_process(project, [project.add(folder) for folder, _ in kept.inputs])
        whole.add("kept")
        assert stored(project) == stored(whole)
    assert scored_by(log) == before | {os.getpid(): ["loaded", "loaded"]}


def test_kept_shares_meet_pseudonyms_other_models_and_damage(cluster):
    kept = cluster.score(["data/a"], "kept")
    with Project("masked", detector=Words(), pseudonymise=True) as project:
        project.add("kept")
        assert project.flagged()["threat"] == 30
    assert b"cy_ruspin" not in Path("masked/record.sqlite").read_bytes()
    with Project("case", detector=Words(version="newer")) as project:
        (problem,) = project.add("kept").problems
        assert "scored again" in problem.message
        assert set(project.graph().nodes["Post"]["model"]) == {"newer"}
        kept.files()[-1].write_bytes(b"PAR1")
        with pytest.raises(InputError, match=r"00004\.parquet: It is damaged"):
            project.add("kept")
        kept.files()[0].unlink()
        with pytest.raises(InputError, match=r"00000\.parquet: No such file"):
            project.add("kept")


def test_a_post_in_two_files_is_counted_once(address):
    Path("copy.csv").write_text(TABLE)
    retweet = v1("80", "RT @bertha: burn the mill", retweeted_status=v1(OTHER, "burn the mill", "bertha"))
    Path("echo.jsonl").write_text(lines(retweet))
    with Cluster(address, Words, share_size=4) as cluster:
        cluster.score(["data/a", "data/b", "echo.jsonl"], "kept")
        once = [pl.read_parquet(f"kept/{name}.parquet") for name in ("terms", "pairs")]
        cluster.score(["copy.csv"], "kept")
    terms, pairs = (pl.read_parquet(f"kept/{name}.parquet") for name in ("terms", "pairs"))
    assert (terms.equals(once[0]), pairs.equals(once[1])) == (True, True)
    with Project("case", detector=Words()) as project:
        project.add("kept")
        for task in ("threat", "extremism"):
            view = project.view(task, max_nodes=0, min_count=1)
            assert set(terms.filter(task=task).drop("task").rows()) == set(view.nodes["label", "count"].rows())
            edges = view.edges.select(pl.col("source", "target").str.strip_prefix(f"{task}:"), "count")
            assert set(pairs.filter(task=task).drop("task").rows()) == set(edges.rows())


def test_a_folder_with_no_flag_has_empty_counts(cluster):
    cluster.score(["data/chat"], "kept")
    assert pl.read_parquet("kept/pairs.parquet").shape == (0, 4)


def test_where_shares_may_not_be_kept(cluster, address):
    with Project("case", detector=Words()) as project:
        project.add(["a post"])
    cluster.score(["more.tar.gz"], "kept")
    for path, folder, message in [
        ("data", "data/kept", "would be read as posts"),
        ("data", "case/kept", "erase would miss"),
        ("data", "log", "holds other files"),
        ("-", "new", "is a pipe"),
        ("kept", "new", "shares already"),
    ]:
        with pytest.raises(InputError, match=message):
            cluster.score([path], folder)
    with Cluster(address, partial(Words, version="newer")) as other, pytest.raises(InputError, match="model words,"):
        other.score(["data"], "kept")


def test_a_worker_that_sees_other_files_is_an_error(cluster, monkeypatch):
    def after_planning(change):
        return lambda step, done, total: change() if done else None

    # More files than are read ahead, so that the last is planned before it changes and read after.
    monkeypatch.setattr(connection, "_AHEAD", 0)
    last = Path("more.tar.gz")
    with pytest.raises(InputError, match=r"more\.tar\.gz: A worker sees 3 bytes"):
        cluster.score(["data/a", last], "kept", progress=after_planning(partial(last.write_bytes, b"new")))
    last.write_bytes(INPUTS[last.name])
    with pytest.raises(InputError, match=r"more\.tar\.gz: A worker cannot open it.*same paths"):
        cluster.score(["data/a", last], "other", progress=after_planning(partial(last.unlink, missing_ok=True)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a path that each process sees differently")
def test_a_worker_that_cannot_see_the_folder_is_an_error(cluster):
    with pytest.raises(ServerError, match=r"tcp://127\.0\.0\.1:\d+: A worker cannot use .*kept.*same path"):
        cluster.score(["data"], "/proc/self/cwd/kept")


def test_a_stopped_run_goes_on_from_its_shares(cluster, log, monkeypatch):
    def stop(step, done, total):
        if done == 14:
            raise KeyboardInterrupt

    monkeypatch.setattr(connection, "_AHEAD", 0)
    with pytest.raises(KeyboardInterrupt):
        cluster.score(["data/a"], "kept", progress=stop)
    with Project("case", detector=Words()) as project:
        with pytest.raises(InputError, match="no finished shares"):
            project.add("kept")
        cluster.score(["data/a"], "kept")
        assert_as_one_process(project, [project.add("kept")], ["data/a"])
    assert sum(text != "loaded" for done in scored_by(log).values() for text in done) == 30


def test_a_worker_with_another_model_is_refused(address):
    with pytest.raises(
        ModelError, match=rf"A worker has the model words-\d+, and this machine has words-{os.getpid()}"
    ):
        Cluster(address, own_version)


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_a_scheduler_that_cannot_be_reached(listening):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        with pytest.raises(ServerError, match=r"Cannot reach a Dask scheduler.*dask scheduler"):
            Cluster(f"tcp://127.0.0.1:{port.getsockname()[1]}", Words, timeout=0.2)


def test_a_scheduler_with_no_workers(tmp_path):
    with local_cluster(0, tmp_path) as empty, pytest.raises(ServerError, match=r"no workers.*dask worker"):
        Cluster(empty.scheduler_address, Words, timeout=1)


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "graphkit.cluster.connection")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ModelError, match=r'pip install "\.\[cluster\]"'):
        Cluster("")


def test_compose_keeps_the_cluster_private():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    scheduler, worker = services["scheduler"], services["worker"]
    assert (scheduler["profiles"], worker["profiles"]) == (["cluster"], ["cluster"])
    assert (scheduler["ports"], worker.get("ports")) == (["127.0.0.1:8786:8786"], None)
    assert worker["volumes"][0]["source"] == worker["volumes"][0]["target"]


def test_killed_workers_lose_and_double_nothing(dask, address, log):
    # One dies inside the file's third table, and one on the fourth post of its second.
    dask.run(die_while_reading, log / "killed reading", "00000-00002.parquet")
    fatal = "@cy_ruspin I burn your house 10"
    with Cluster(address, partial(Words, log, fatal), share_size=7) as cluster:
        kept = cluster.score(["data/a/posts.csv"], "kept")
    assert {path.name for path in log.glob("killed *")} == {"killed reading", "killed scoring"}
    assert sum(done.count(fatal) for done in scored_by(log).values()) == 2
    assert pl.read_parquet("kept/*/*.parquet")["source_id"].to_list() == [str(n) for n in range(30)]
    assert len(files_in(kept.inputs[0][0])) == len(kept.files()) + 2
    with Project("case", detector=Words()) as project:
        assert_as_one_process(project, [project.add("kept")], ["data/a/posts.csv"])
