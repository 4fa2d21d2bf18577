"""The library on posts with no authors, times, links, vectors or rumour scores."""

import pytest

from graphkit.cypher.library import names, resolve
from graphkit.graph.analysis import analysed
from tests.cypher.answers import answers
from tests.graph.corpora import Keywords, graph_of, post

# The first case of each of these asks for nothing that the posts lack.
ANSWERED = {"top-threats", "why-flagged", "posts-with-term", "top-terms", "detthr", "rumour-spread"}


@pytest.fixture(scope="module")
def graph():
    posts = [post(4, None, "I will kill you"), post(10, None, "Good morning"), post(11, None, "kill", repost_of="99")]
    return analysed(graph_of(posts, Keywords({"threat": "kill"})))


def test_a_query_that_lacks_what_it_needs_gives_no_rows(engine):
    first = {name: case[0] for name, (_, case, *_) in answers().items()}
    assert {name for name in names() if engine.query(*resolve(name, first[name]))} == ANSWERED


def test_a_repost_stands_in_for_a_missing_original(engine):
    assert {row["post"] for row in engine.query(*resolve("top-threats", {}))} == {"x:4", "x:11"}
