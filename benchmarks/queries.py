"""How long each query of the library takes once the engine is up: `python -m benchmarks.queries DIR [--neo4j URI]`.

Each runs once, on the project's busiest author, rumour and terms. `--neo4j` syncs first. `--crowd` first adds one
text that is posted 50,000 times and one account with 100,000 replies, and is meant for a new folder.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from graphkit import Account, Post, Project
from graphkit.cypher import library
from graphkit.cypher.engine import Row

TARGET = 3.0  # Seconds.

_BUSIEST = {
    "account": "MATCH (a:Account) WHERE a.posts > 0 RETURN a.id ORDER BY a.degree DESC, a.id LIMIT 1",
    "post": "MATCH (p:Post {depth: 0, rumour_flagged: true}) RETURN p.id ORDER BY p.thread_posts DESC, p.id LIMIT 1",
    "term": "MATCH (t:Term {network: 'threat'}) RETURN t.text ORDER BY t.count DESC, t.id LIMIT 1",
    "to": "MATCH (t:Term {network: 'threat'}) WHERE t.degree > 0 RETURN t.text ORDER BY t.closeness, t.id LIMIT 1",
}


def crowd() -> Iterator[Post]:
    """Half of the replies threaten the account, and every copy of the text is a rumour that shares a tag and a link."""
    start = datetime(2020, 1, 1, tzinfo=UTC)

    def post(number: int, author: str, text: str, reply_to: str | None = None) -> Post:
        time = start + timedelta(seconds=number)
        return Post(text, source_id=str(number), author=Account(author), created_at=time, reply_to=reply_to)

    copied = "BREAKING: police reportedly say that the dam has burst #flood https://news.example/dam"
    yield post(0, "hub", copied)
    for number in range(1, 100_001):
        yield post(number, f"fan{number % 20_000}", "I will find you and kill you" if number % 2 else "Thank you", "0")
    for number in range(100_001, 150_000):
        yield post(number, f"bot{number % 20_000}", copied)


def measure(ask: Callable[..., list[Row]]) -> float:
    """Print each query's time and rows, and return the longest time."""
    values: dict[str, Any] = {"group": 0, "tokens": ["PRONOUNS", "will", "kill", "PRONOUNS"]}
    for name, text in _BUSIEST.items():
        values[name] = next((value for row in ask(text) for value in row.values()), "")
    values |= {"from": values["term"], "target": values["term"]}
    longest = 0.0
    for query in map(library.describe, library.names()):
        given = {parameter.name: values[parameter.name] for parameter in query.parameters if parameter.required}
        if query.name.startswith("term-"):
            given["network"] = "threat"
        start = time.perf_counter()
        rows = ask(query.name, given)
        longest = max(longest, seconds := time.perf_counter() - start)
        print(f"{query.name} | {seconds:.2f} s | {len(rows)} rows", flush=True)
    return longest


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--neo4j")
    parser.add_argument("--crowd", action="store_true")
    options = parser.parse_args()
    with Project(options.folder) as project:
        if options.crowd:
            project.add(crowd())
        if options.neo4j:
            project.sync(options.neo4j)
        print(f"slowest | {measure(partial(project.query, neo4j=options.neo4j)):.2f} s, against {TARGET:g} s")
