import os
import sys

import pytest

from graphkit import Project
from graphkit.cli import main
from training.corpora import DATA, ROOT

# The tests' models are tiny, and on a busy machine their threads would mostly wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest_plugins = ["tests.neo4j_server"]

EXAMPLE = ROOT / "examples" / "posts.csv"


@pytest.fixture(scope="session")
def corpora():
    if not DATA.is_dir():
        pytest.skip(f"the public corpora are not in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The example's project. Tests must not add to it."""
    with Project(tmp_path_factory.mktemp("example") / "case") as project:
        project.add(EXAMPLE)
        yield project


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process, and give its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["graphkit", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
