import numpy as np
import pytest
from typer import Typer
from typer.testing import CliRunner

from graphkit.cli.padding import padding
from graphkit.errors import InputError
from graphkit.models.cleaning import propose_padding, read_padding, words


def test_the_three_levels():
    text = "@ann The 20 Bridges burned today http://a.example"
    assert words(text, "raw") == ["ann", "the", "20", "bridges", "burned", "today", "http", "example"]
    assert words(text, "clean") == ["bridge", "burn", "today"]
    assert words(text, "no-padding", {"today"}) == ["bridge", "burn"]


def test_padding_is_frequent_everyday_and_says_nothing_of_the_class():
    pytest.importorskip("sklearn")
    posts = [["today", "wj", "you", "kill", "caliphate", "home"]] * 20 + [["today", "wj"]] * 19 + [["year"]]
    assert propose_padding(posts) == {"today": 39, "wj": 39, "home": 20}
    assert propose_padding(posts, np.repeat([1, 0], 20)) == {"today": 39, "wj": 39}


def test_a_list_in_another_encoding_is_refused(write):
    with pytest.raises(InputError, match="not UTF-8"):
        read_padding(write("list.txt", "today".encode("utf-16")))


def test_the_command_writes_a_list_and_never_replaces_one(write, tmp_path):
    app, out = Typer(), tmp_path / "padding.txt"
    app.command()(padding)
    arguments = [str(write("posts.csv", "text\nBridges burned today\nToday the bridges fell\n")), "--out", str(out)]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert read_padding(out) == {"today"}
    out.write_text("mine")
    assert "exists" in str(CliRunner().invoke(app, arguments).exception)
    assert out.read_text() == "mine"
