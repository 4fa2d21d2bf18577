import doctest
import importlib
import re
import shlex
import shutil

import pytest

from training.corpora import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


RUN = "detect projects review privacy cypher networks moderating researching models labelling".split()


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in RUN)])
def test_the_examples_run(page, cli, example, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if page in ("docs/models.md", "docs/labelling.md"):
        pytest.importorskip("sklearn", reason="the train extra is not installed")
    example.query("RETURN 1")
    example.write_outputs()
    shutil.copytree(example.folder, tmp_path / "case")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    commands = [line for kind, code in blocks if kind == "sh" for line in re.findall(r"\bgraphkit (.*)", code)]
    programs = [code for kind, code in blocks if kind == "python"]
    assert commands
    assert programs
    for command in commands:
        status, out, err = cli(*shlex.split(command))
        assert (status, bool(out)) == (0, True), f"{command}\n{err}"
    for program in programs:
        exec(program, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("module", ["api", "networks.counting", "text.tokens"])
def test_docstring_examples(module):
    results = doctest.testmod(importlib.import_module(f"graphkit.{module}"))
    assert (results.failed, results.attempted > 0) == (0, True)
