"""Reading a report without a browser."""

import html
import json
import re

from graphkit.report.page import report_bytes
from tests.graph.corpora import graph_of


class Report:
    def __init__(self, graph):
        self.bytes = report_bytes(graph)
        page = self.bytes.decode()
        self.data = json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])
        self.markup = re.search(r"<main>(.*)</main>", page, re.DOTALL)[1]
        self.queue = self.data["queue"]

    def words(self, pattern=r".*"):
        """The text of the part of the markup that `pattern` matches."""
        part = re.search(pattern, self.markup, re.DOTALL)[0]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split())

    def ranking(self, name):
        return self.words(rf'(?<=id="{name}">).*?</table>')

    def network(self, name):
        return next(network for network in self.data["networks"] if network["name"] == name)

    def behind(self, part):
        """The ids of the posts that a click on a node, a tie or a community shows."""
        ids = {post["number"]: post["id"] for post in (*self.queue, *self.data["samples"])}
        return [ids[number] for number in part["behind"]["sample"]]


def report_of(posts, detector=None):
    return Report(graph_of(posts, detector))


def marked(card, kind):
    return [text for text, mark in card["text"] if mark == kind]
