import errno
import os

import pytest

from graphkit.errors import GraphkitError, InputError
from graphkit.export.files import check_destination, whole_file
from graphkit.export.gexf import write_gexf
from graphkit.graph.views import view
from tests.export.graphs import THRNET, make_graph

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, pipes and modes")


def export_view(shown, path):
    with whole_file(path) as file:
        write_gexf(shown, file)


@pytest.fixture
def shown():
    return view(make_graph(networks=[THRNET]), "thrnet")


@pytest.fixture
def earlier(tmp_path):
    export_view(view(make_graph(), "threat"), tmp_path / "earlier.gexf")
    return tmp_path / "earlier.gexf"


def test_folders_are_made_by_the_export_and_not_by_the_check(shown, tmp_path):
    path = tmp_path / "new" / "deeper" / "graph.GEXF"
    check_destination(path)
    assert not any(tmp_path.iterdir())
    export_view(shown, path)
    assert list(path.parent.iterdir()) == [path]


def test_an_earlier_export_is_replaced(shown, earlier):
    export_view(shown, earlier)
    assert b"kill" in earlier.read_bytes()


def test_a_file_that_another_program_wrote_is_kept(shown, earlier):
    for content in (earlier.read_bytes().replace(b">graphkit<", b">Gephi 0.10<"), b"notes", b""):
        earlier.write_bytes(content)
        with pytest.raises(InputError, match="will not be overwritten"):
            export_view(shown, earlier)
        assert earlier.read_bytes() == content


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "graph.gexf"
    with pytest.raises(InputError, match="will not be overwritten"), whole_file(path):
        path.write_text("notes")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["notes"]


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), GraphkitError, r"earlier\.gexf: No space left"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
    ],
)
def test_a_failed_write_changes_nothing(earlier, failure, raised, message):
    before = earlier.read_bytes()
    with pytest.raises(raised, match=message), whole_file(earlier) as file:
        file.write(b"half")
        file.flush()
        raise failure
    assert [path.read_bytes() for path in earlier.parent.iterdir()] == [before]


def test_a_path_that_cannot_be_a_file_is_refused_early(earlier):
    with pytest.raises(InputError, match="is a folder"):
        check_destination(earlier.parent)
    with pytest.raises(InputError, match="not a writable folder"):
        check_destination(earlier / "graph.gexf")


@posix_only
def test_a_pipe_is_refused_without_reading_it(tmp_path):
    os.mkfifo(tmp_path / "pipe.gexf")
    with pytest.raises(InputError, match="will not be overwritten"):
        check_destination(tmp_path / "pipe.gexf")


@posix_only
def test_a_link_and_a_files_permissions_survive(shown, earlier):
    earlier.chmod(0o640)
    link = earlier.with_name("link.gexf")
    link.symlink_to(earlier)
    export_view(shown, link)
    assert link.is_symlink()
    assert b"kill" in earlier.read_bytes()
    assert earlier.stat().st_mode & 0o777 == 0o640
