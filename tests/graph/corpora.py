"""Small corpora, scored by a detector that goes by keywords."""

import re
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

from graphkit import Account, Post, Project
from graphkit.detection.results import Assessment, Detection, Evidence, Target
from graphkit.graph.projection import project
from graphkit.store.record import Record
from graphkit.store.snapshot import snapshot

NOON = datetime(2015, 1, 7, 12, tzinfo=UTC)
DAY = 86_400


class Keywords:
    """Flags a text that holds a task's word. A threat aims at "you" where the text has that."""

    version = "keywords"

    def __init__(self, words=None, networks=()):
        self.words = words or {"threat": "kill", "extremism": "vermin", "rumour": "reportedly"}
        self.thresholds = {}
        self.networks = {network.name: network for network in networks}

    def detect(self, text):
        return Detection({task: self._assess(task, word, text) for task, word in self.words.items()}, self.version)

    def detect_many(self, texts):
        return map(self.detect, texts)

    def _assess(self, task, word, text):
        if not (found := re.search(word, text, re.IGNORECASE)):
            return Assessment(0.1, False, "screened")
        you = re.search(r"\byou\b", text) if task == "threat" else None
        evidence = Evidence("attention", (word,), 1.0, (found.span(),), (word,))
        return Assessment(0.9, True, "read", (evidence,), (Target("you", "addressee", you.span()),) if you else ())


def post(key, author, text="hello", at=None, **links):
    """Its id is x:<key>, and its author's x:@<author>. `at` is in seconds after NOON."""
    time = None if at is None else NOON + timedelta(seconds=at)
    return Post(text, source_id=str(key), platform="x", author=author and Account(author), created_at=time, **links)


def graph_of(posts, detector=None):
    """The plain graph of a project of `posts`."""
    with tempfile.TemporaryDirectory() as folder, Project(folder, detector=detector or Keywords()) as case:
        case.add(posts)
        with closing(Record(case.folder, create=False)) as record:
            return project(snapshot(record))


def nodes_of(view):
    return {row["label"]: row for row in view.nodes.to_dicts()}


def edges_of(view, column=None):
    """By the labels of their ends, with the kind between: the rows, or one column of them."""
    labels = dict(view.nodes["id", "label"].iter_rows())
    return {
        (labels[row["source"]], row["kind"], labels[row["target"]]): row[column] if column else row
        for row in view.edges.to_dicts()
    }
