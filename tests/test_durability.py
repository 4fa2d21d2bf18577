"""Kills, a full disk and a second writer, each with real processes."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from filelock import FileLock

from graphkit import GraphkitError, Project
from graphkit.store import record
from tests.traces import found_in

ROWS = 4500
OUTPUTS = ("threat.gexf", "extremism.gexf", "accounts.gexf", "flagged.csv")

# The command, killed before the nth SQL statement that opens with the given words, or the nth rename of an export.
DOOMED = """
import os, pathlib, signal, sqlite3, sys
words, left = sys.argv.pop(1), int(sys.argv.pop(1))
def watch(statement):
    global left
    left -= " ".join(statement.split()).startswith(words)
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.set_trace_callback(watch)
    return connection
sqlite3.connect = connect
pathlib.Path.replace = lambda *paths, real=pathlib.Path.replace: watch("rename") or real(*paths)
# So small that a transaction's pages reach the file before it commits.
import graphkit.store.record
graphkit.store.record._CACHE_KB = 20
from graphkit.cli import main
main()
"""


def run(*arguments, before=()):
    command = [*before, sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "posts.csv"
    rows = [f"{n},writer_{n % 7},{'I will hurt you' if n % 500 == 0 else 'good morning'} {n}\n" for n in range(ROWS)]
    path.write_text("id,author,text\n" + "".join(rows))
    return path


@pytest.fixture(scope="module")
def whole(posts):
    with Project(posts.parent / "whole") as project:
        project.add(posts)
        project.write_outputs()
    return project.folder


def outputs(folder):
    return {name: (folder / name).read_bytes() for name in OUTPUTS if (folder / name).exists()}


def counts(folder):
    """The posts, and the scored ones, of a project that opens and is sound."""
    with Project(folder) as project:
        found = project.graph().nodes["Post"]
    with closing(sqlite3.connect(folder / record.FILE)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return found.height, found["threat"].count()


@pytest.mark.parametrize(
    ("words", "times", "left"),
    [
        ("CREATE TABLE assessments", 1, (0, 0)),
        ("INSERT INTO staged", 3000, (0, 0)),
        ("DROP TABLE temp.staged", 1, (0, 0)),
        ("UPDATE posts SET model", 3500, (ROWS, 2000)),
        ("rename", 2, (ROWS, ROWS)),
        ("rename", 4, (ROWS, ROWS)),
    ],
)
def test_a_killed_analysis_opens_and_is_finished_without_redoing_it(posts, whole, tmp_path, words, times, left):
    case = tmp_path / "case"
    assert run("-c", DOOMED, words, times, "analyze", posts, "--out", case).returncode == -signal.SIGKILL
    assert counts(case) == left
    assert outputs(case).items() <= outputs(whole).items()
    steps = {}
    with Project(case, progress=lambda step, done, total: steps.update({step: done})) as project:
        project.add(posts)
        project.write_outputs()
    assert steps.get("Scoring", 0) == ROWS - left[1]
    assert outputs(case) == outputs(whole)
    assert sorted(os.listdir(case)) == sorted(os.listdir(whole))  # noqa: PTH208


@pytest.mark.parametrize(("words", "times"), [("DELETE FROM posts", 400), ("VACUUM", 1), ("rename", 3)])
def test_a_killed_erasure_is_finished_by_the_next(cli, whole, tmp_path, words, times):
    case = shutil.copytree(whole, tmp_path / "case")
    assert run("-c", DOOMED, words, times, "erase", case, "--account", "writer_3").returncode == -signal.SIGKILL
    assert counts(case)[0] in (ROWS, ROWS - 643)
    assert cli("erase", case, "--account", "writer_3")[0] == 0
    assert counts(case) == (ROWS - 643, ROWS - 643)
    assert found_in(case, [b"writer_3"]) == []


# Each run has a little more room than the last, until one ends well. What each left is copied out.
FILLING = """
disk=$1 kept=$2 && shift 2
mount -t tmpfs -o size=16k tmpfs "$disk" || exit 77
for size in 16 200 $(seq 500 200 3000); do
    mount -o remount,size=${size}k "$disk"
    "$@" 2> "$kept/$size.err"; status=$?
    echo $size $status >> "$kept/runs" && cp -r "$disk/case" "$kept/$size"
    [ $status = 0 ] && break
done
"""


def test_a_full_disk_gets_a_message_and_leaves_a_project_that_can_be_finished(posts, whole, tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or run("-V", before=own_mounts).returncode:
        if os.environ.get("GRAPHKIT_REQUIRE_SERVICES"):
            pytest.fail("cannot mount a small disk")
        pytest.skip("this system does not let a user mount a small disk")
    disk, kept = tmp_path / "disk", tmp_path / "kept"
    disk.mkdir()
    kept.mkdir()
    shell = [*own_mounts, "bash", "-c", FILLING, "-", disk, kept]
    run("-m", "graphkit", "analyze", posts, "--out", disk / "case", before=shell)
    *failed, (last, status) = (line.split() for line in (kept / "runs").read_text().splitlines())
    assert (status, outputs(kept / last)) == ("0", outputs(whole))
    left = []
    for size, status in failed:
        message = (kept / f"{size}.err").read_text()
        assert (status, "room" in message, "Traceback" in message) == ("2", True, False), message
        assert outputs(kept / size).items() <= outputs(whole).items()
        left.append(counts(kept / size))
    # It ran out before the posts were in, and again among their scores, and never lost what it had.
    assert left == sorted(left)
    assert left[0] == (0, 0)
    assert any(stored == ROWS and scored < ROWS for stored, scored in left)


def test_two_writers_at_once_both_finish(posts, write, tmp_path):
    files = (posts, write("more.csv", "text\nI will find you and hurt you\n"))
    command = [sys.executable, "-m", "graphkit", "analyze", "--out", tmp_path / "case"]
    writers = [subprocess.Popen([*command, file], stdout=subprocess.DEVNULL) for file in files]
    assert [writer.wait(300) for writer in writers] == [0, 0]
    assert counts(tmp_path / "case") == (ROWS + 1, ROWS + 1)
    assert b"find you" in (tmp_path / "case" / "flagged.csv").read_bytes()


def test_a_writer_that_has_waited_too_long_says_so(whole, monkeypatch):
    monkeypatch.setattr(record, "WAIT", 0.1)
    with FileLock(whole / ".lock"), Project(whole) as project:
        with pytest.raises(GraphkitError, match="Another program is writing"):
            project.add(["hello"])
        assert project.graph().nodes["Post"].height == ROWS


def test_adding_a_file_twice_changes_no_byte(cli, posts, whole):
    def files():
        return {path: path.read_bytes() for path in whole.rglob("*") if path.is_file()}

    before = files()
    assert cli("analyze", posts, "--out", whole)[0] == 0
    assert files() == before
