import os
import sys
from types import SimpleNamespace

import pytest

from graphkit import Project
from graphkit.api import default_detector
from graphkit.cli import main
from graphkit.networks.network import Network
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


@pytest.fixture(scope="session")
def slim():
    """The default detector's results, with only a threat's own terms listed as its networks.

    The whole networks are 100,000 nodes and edges, which take an engine many seconds to load.
    """
    real = default_detector()
    terms = {term for found in real.detect("I will find you and hurt you").threat.evidence for term in found.terms}
    networks = {
        name: Network(
            name,
            {term: stats for term, stats in network.terms.items() if term in terms},
            {pair: stats for pair, stats in network.edges.items() if terms.issuperset(pair)},
        )
        for name, network in real.networks.items()
    }
    same = {name: getattr(real, name) for name in ("version", "thresholds", "detect", "detect_many")}
    return SimpleNamespace(networks=networks, **same)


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
