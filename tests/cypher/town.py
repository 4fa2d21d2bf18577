"""Invented posts that give every query of the library something to find."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import polars as pl

from graphkit.detection.results import Evidence
from graphkit.graph.analysis import analysed
from tests.cypher.known_graph import EXTNET, THRNET
from tests.graph.corpora import DAY, NOON, Keywords, graph_of, post

AGENDA = "Council meets today #town https://town.example/agenda"
KILL = "I will kill you!!!"
KNIFE = "kill you with a knife!"
BOTH = "I will hurt and kill you, vermin!! #town https://bad.example/a"
BRIDGE = "The bridge reportedly fell https://news.example/1"
MAYOR = "The mayor reportedly left!"
HATE = "Every immigrant is vermin #out https://bad.example/b"
FAIR = "Come to the summer fair on Sunday"

POSTS = [
    # Ann and bob threaten Cat, and eve only reposts them.
    post(1, "Cat", AGENDA, 0),
    post(2, "ann", KILL, 100, reply_to="1"),
    post(3, "ann", KNIFE, 8 * DAY, reply_to="1"),
    post(4, "bob", BOTH, 9 * DAY, reply_to="1"),
    post(5, "Cat", "Please stop", 200, reply_to="2"),
    post(6, "eve", KILL, 300, repost_of="2"),
    post(7, "eve", BOTH, 9 * DAY + 100, repost_of="4"),
    post(8, "ann", "Nice weather #town", 9 * DAY + 50),
    post(9, "bob", "vermin everywhere!", 8 * DAY),
    # Two rumours go round dan, fay and gus. A post with no author and no time threatens dan.
    post(10, "dan", BRIDGE, DAY),
    post(11, "fay", "Is that so", DAY + 100, reply_to="10"),
    post(12, "gus", MAYOR, DAY + 200, reply_to="11"),
    post(13, "dan", "Where to", DAY + 300, reply_to="12"),
    post(14, "gus", BRIDGE, DAY + 3600),
    post(15, "fay", BRIDGE, DAY + 400, repost_of="14"),
    post(16, "gus", "Look at this", DAY + 500, quote_of="10"),
    post(17, None, "kill you", reply_to="10"),
    post(18, "fay", "Good morning @Cat", DAY + 600),
    # Two groups post in step, and hal later reposts bob.
    post(19, "hal", HATE, 2 * DAY),
    post(20, "ivy", HATE, 2 * DAY + 10),
    post(21, "jon", HATE, 2 * DAY + 20),
    post(22, "kim", FAIR, 2 * DAY + 30),
    post(23, "lee", FAIR, 2 * DAY + 35),
    post(24, "hal", "vermin everywhere!", 8 * DAY + 10, repost_of="9"),
]
_SIMILAR = {
    "SIMILAR_TO": [("x:2", "x:5", 0.25), ("x:2", "x:6", 1.0), ("x:2", "x:17", 0.75), ("x:3", "x:2", 0.5)],
    "SIMILAR_ACCOUNT": [("x:@ann", "x:@cat", 0.25), ("x:@ann", "x:@bob", 0.75), ("x:@dan", "x:@ann", 0.5)],
}


class Exclamations(Keywords):
    """A flagged post scores 0.6, and 0.1 more for each exclamation mark. "Hurt" is evidence of a threat too."""

    def _assess(self, task, word, text):
        found = super()._assess(task, word, text)
        if not found.flagged:
            return found
        more = [Evidence("attention", ("hurt",), 2.0, (), ("hurt",))] if task == "threat" and "hurt" in text else []
        return replace(found, score=(6 + text.count("!")) / 10, evidence=(*found.evidence, *more))


def at(seconds):
    return NOON + timedelta(seconds=seconds)


@cache
def town():
    graph = graph_of(POSTS, Exclamations(networks=(THRNET, EXTNET)))
    similar = {
        relation: pl.DataFrame(rows, graph.edges[relation].schema, orient="row") for relation, rows in _SIMILAR.items()
    }
    return analysed(replace(graph, edges={**graph.edges, **similar}))
