import re
from datetime import date, datetime

import pytest

from graphkit.cypher.library import describe, names, resolve, text_parameters, why_empty
from graphkit.errors import QueryError
from training.corpora import ROOT


@pytest.mark.parametrize("name", names())
def test_a_file_documents_exactly_the_parameters_it_uses(name):
    query = describe(name)
    code = re.sub("//.*", "", query.text)
    assert {parameter.name for parameter in query.parameters} == set(re.findall(r"\$(\w+)", code))
    assert query.text.startswith(f"// {query.purpose}\n")


@pytest.mark.parametrize("name", ["term-neighbours", "term-neighbours.cypher"])
def test_a_name_gets_its_text_and_defaults(name):
    text, parameters = resolve(name, {"term": "kill", "limit": 3})
    assert "CO_OCCURS" in text
    assert parameters == {"term": "kill", "network": "thrnet", "limit": 3}


def test_cypher_text_passes_through():
    assert resolve("RETURN $a", {"a": 1, "b": 2}) == ("RETURN $a", {"a": 1, "b": 2})
    assert resolve("RETURN 1", None) == ("RETURN 1", {})


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("top-threat", {}, "no query named 'top-threat'.*top-threats"),
        ("../queries/detthr", {}, "no query named"),
        ("why-flagged", {}, r"needs the parameter 'post'.*\n  post \(text, required\)"),
        ("top-threats", {"limt": 1}, r"no parameter 'limt'.*\n  limit \(integer, default 20\)"),
        ("top-threats", {"limit": True}, "needs integer for 'limit'"),
        ("why-flagged", {"post": 1}, "needs text for 'post'"),
        ("detthr", {"tokens": "kill you"}, "needs list for 'tokens'"),
        ("top-threats", {"limit": -1}, "a number from 0 to"),
        ("top-threats", {"limit": 2**32}, "a number from 0 to"),
        ("timeline", {"by": "week"}, r"needs hour\|day\|month for 'by', not 'week'"),
        ("rising-accounts", {"until": "noon"}, r"(?s)a time such as.*\n  until \(time, optional\)"),
    ],
)
def test_a_mistake_lists_what_is_valid(name, parameters, message):
    with pytest.raises(QueryError, match=message):
        resolve(name, parameters)


def test_text_parameters():
    assert text_parameters("term-neighbours") == {"term", "network"}
    assert text_parameters("RETURN $term") == set()


@pytest.mark.parametrize("given", ["2015-01-07", date(2015, 1, 7), datetime(2015, 1, 7)])
def test_a_time_is_read_and_an_optional_parameter_is_null(given):
    assert resolve("rising-accounts", {"until": given})[1]["until"] == datetime(2015, 1, 7)
    assert resolve("rising-accounts")[1] == {"days": 7, "until": None, "limit": 20}


def test_a_query_says_what_it_needs():
    assert "`graphkit embed DIR`" in why_empty("posts-like")
    assert why_empty("RETURN 1") == ""
    assert str(describe("bursts")).splitlines()[1:] == [
        "    limit (integer, default 20): the most rows to return",
        f"    {why_empty('bursts')}",
    ]


def test_the_manual_lists_every_query_once():
    table = (ROOT / "docs" / "cypher.md").read_text("utf-8").split("| To find | Ask |")[1].split("\n\n")[0]
    assert sorted(re.findall("`(.+?)`", table)) == names()
