"""Speed within one process: `python -m benchmarks.throughput [--peer]`. `--peer` needs the `train` extra."""

import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import networkx

from graphkit import detect, detect_many
from graphkit.api import default_detector
from graphkit.detection.heads import NETWORK_OF
from graphkit.detection.loading import load_cascade
from graphkit.networks.counting import count_network, pairs
from graphkit.networks.lookup import Lookup
from graphkit.text.tokens import terms_of
from training.corpora import held_out_rows, read_set


def tweets() -> list[str]:
    """About 20,000 distinct held-out ones, mixed."""
    replies, ordinary = held_out_rows("pheme").drop_nulls("in_reply_to"), held_out_rows("tweeteval-sentiment")
    return sorted({*replies.head(10_000)["text"], *ordinary.head(10_000)["text"]}, key=lambda text: text[::-1])


def rate(name: str, texts: list[str], score: Callable[[list[str]], Iterable[object]]) -> None:
    start = time.perf_counter()
    done = sum(1 for _ in score(texts))
    print(f"{name} | {done / (time.perf_counter() - start):,.0f} posts/s", flush=True)


def many(texts: list[str]) -> None:
    detect("load the model")
    rate("detect_many", texts, detect_many)


def unrefereed(texts: list[str]) -> None:
    detector = load_cascade()
    detector.encoder.referee = None
    detector.detect("load the lexicon")
    rate("the same with no referee", texts, detector.detect_many)


def single(texts: list[str]) -> None:
    times, statuses = [], []
    for text in texts:
        start = time.perf_counter()
        statuses.append(detect(text).threat.status)
        times.append(1000 * (time.perf_counter() - start))
    cuts = statistics.quantiles(times[1:], n=100)
    print(f"one detect() | median {cuts[49]:.2f} ms, 99th percentile {cuts[98]:.2f} ms")
    print(f"read by the encoder | {statuses.count('read') / len(statuses):.0%}")


def look_up(texts: list[str]) -> None:
    lookup = Lookup(*(default_detector().networks[name] for name in NETWORK_OF.values()))

    def sums(texts: list[str]) -> Iterator[object]:
        for start in range(0, len(texts), 500):
            yield from lookup.find(list(map(terms_of, texts[start : start + 500]))).sums

    terms_of("load the lexicon")
    rate("three networks from raw text, every word new", texts, sums)
    rate("the same again, every word known", texts, sums)


def plain_network(posts: Sequence[Sequence[str]]) -> Any:
    terms, edges, graph = Counter[str](), Counter[tuple[str, str]](), networkx.DiGraph()
    for post in posts:
        terms.update(post)
        edges.update(pairs(post))
    graph.add_nodes_from((term, {"count": count}) for term, count in terms.items() if count >= 3)
    graph.add_edges_from(
        (*pair, {"count": count})
        for pair, count in edges.items()
        if count >= 3 and pair[0] in graph and pair[1] in graph
    )
    return graph


def counting(texts: list[str]) -> None:
    posts, start = list(map(terms_of, texts)), time.perf_counter()
    plain, middle = plain_network(posts), time.perf_counter()
    counted, end = count_network("all", posts), time.perf_counter()
    if networkx.get_edge_attributes(plain, "count") != {pair: stats.count for pair, stats in counted.edges.items()}:
        raise SystemExit("The counts differ.")
    print(f"PHEME's network | {end - middle:.2f} s | Counter and networkx {middle - start:.2f} s")


def peer(texts: list[str]) -> None:
    from benchmarks.detoxify import FORMS, Detoxify

    for form in FORMS:
        rate(f"Detoxify, {form}, sorted batches", texts, Detoxify(form).score)


if __name__ == "__main__":
    mixed = tweets()
    jobs = [(job, mixed) for job in (many, unrefereed, single, look_up)]
    jobs.append((counting, read_set("pheme")["text"].to_list()))
    # A process each, so that none finds words that another has read.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for job, given in jobs + [(peer, mixed[::40])] * ("--peer" in sys.argv):
            pool.submit(job, given).result()
