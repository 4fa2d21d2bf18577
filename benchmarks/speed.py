"""The commands' times in docs/performance.md: `python -m benchmarks.speed [--neo4j URI]`, on a quiet machine.

Each runs as a new process. `--neo4j` needs an empty database, and leaves it empty.
"""

import argparse
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import polars as pl

from graphkit.cypher.ledger import KEY
from graphkit.cypher.server import Connection, Server
from training.corpora import DATA, ROOT, read_set

PHEME = DATA / "pheme" / "posts.jsonl.gz"
QUERY = (
    "MATCH (a:Account)-[:POSTED]->(p:Post) WHERE p.threat > 0.5 RETURN a.name, p.text ORDER BY p.threat DESC LIMIT 20"
)


def process(name: str, *arguments: object, runs: int = 1) -> float:
    """Print the median time and the peak memory of a Python process."""
    seconds, peak = [], 0
    for _ in range(runs):
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{name} failed")
        seconds.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss)
    print(f"{name} | {statistics.median(seconds):.2f} s | {peak / 1024:.0f} MB", flush=True)
    return statistics.median(seconds)


def commands(folder: Path, neo4j: str | None) -> None:
    def graphkit(name: str, *arguments: object, runs: int = 1) -> float:
        return process(name, "-m", "graphkit", *arguments, runs=runs)

    process("import and first detect()", "-c", "import graphkit; graphkit.detect('I will hurt you')", runs=7)
    graphkit("--help", "--help", runs=7)
    graphkit("analyze, the example", "analyze", ROOT / "examples" / "posts.csv", "--out", folder / "small")
    graphkit("first query, the example", "query", folder / "small", QUERY)
    graphkit("analyze, PHEME", "analyze", PHEME, "--out", folder / "case")
    graphkit("first query, PHEME", "query", folder / "case", QUERY)
    graphkit("later query, PHEME", "query", folder / "case", QUERY, runs=3)
    if not neo4j:
        return
    # The first sync also pays for the server's JIT compiler.
    for server in ("just started", "warm"):
        seconds = graphkit(f"sync, server {server}", "sync", folder / "case", "--neo4j", neo4j)
        print(f"sync, server {server} | {read_set('pheme').height / seconds:,.0f} posts/s")
        graphkit("sync with no change", "sync", folder / "case", "--neo4j", neo4j)
        graphkit("query on Neo4j", "query", folder / "case", QUERY, "--neo4j", neo4j, runs=3)
        with closing(Connection(Server.from_environment(neo4j))) as link, link.session(write=True) as session:
            session.run(f"MATCH (n) WHERE n.{KEY} IS NOT NULL CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS").consume()


def streams(folder: Path) -> None:
    tweets = pl.concat([read_set("pheme").drop_nulls("in_reply_to")["text"], read_set("tweeteval-sentiment")["text"]])
    tweets = tweets.unique().sort().sample(100_000, shuffle=True, seed=0)
    tweets.to_frame().write_ndjson(file := folder / "tweets.jsonl")
    seconds = process("detect --input, 100,000 tweets", "-m", "graphkit", "detect", "--input", file)
    print(f"detect --input | {len(tweets) / seconds:,.0f} posts/s")
    waits, command = [], [sys.executable, "-m", "graphkit", "detect", "--input", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        assert child.stdin and child.stdout
        answers = io.BufferedReader(child.stdout)  # type: ignore[type-var]
        for line in file.read_bytes().splitlines(keepends=True)[:1001]:
            start = time.perf_counter()
            child.stdin.write(line)
            answers.readline()
            waits.append(1000 * (time.perf_counter() - start))
    print(f"a live line, once started | median {statistics.median(waits[1:]):.1f} ms, longest {max(waits[1:]):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--neo4j")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the projects")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # In this order, because a child's peak memory is at least this process's.
        commands(options.keep or Path(scratch), options.neo4j)
        streams(Path(scratch))
