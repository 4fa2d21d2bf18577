"""The figures of docs/cluster.md: `python -m benchmarks.cluster [--posts N]`, on a quiet machine.

It starts a scheduler and one worker on 127.0.0.1. The worker's rates are per second of its processor time.
"""

import argparse
import math
import tempfile
import time
from pathlib import Path

import polars as pl
from distributed import LocalCluster

from graphkit import Project, load_detector
from graphkit.cluster import Cluster
from graphkit.cluster.api import SHARE_SIZE
from graphkit.readers.files import read_sources
from graphkit.readers.options import USUAL
from graphkit.store.share_tables import post_tables
from training.corpora import held_out_rows

A_DAY = 500_000_000
WANTED = A_DAY / 86_400  # Posts a second.


def write_posts(path: Path, count: int) -> None:
    """Distinct real tweets, half of them PHEME's, with invented ids, authors and times."""
    sets = [held_out_rows(name)["text"].unique(maintain_order=True) for name in ("pheme", "tweeteval-sentiment")]
    texts = pl.concat(texts.head(count // 2) for texts in sets).unique(maintain_order=True).shuffle(seed=0)
    row = pl.int_range(pl.len())
    texts.to_frame().with_columns(
        id=(row.hash(1) // 8).cast(pl.String),
        author="user" + (row.hash(2) % count).cast(pl.String),
        created_at=pl.from_epoch(1_700_000_000 + row).dt.to_string("%FT%TZ"),
    ).write_ndjson(path)


def measure(folder: Path, count: int) -> None:
    write_posts(file := folder / "posts.jsonl", count)
    with (
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=folder
        ) as workers,
        workers.get_client() as client,
        Cluster(workers.scheduler_address) as cluster,
    ):
        starts: dict[str, float] = {}

        def clock(step: str, done: int = 0, total: int | None = None) -> None:
            if step not in starts:
                (starts[step],) = client.run(time.process_time).values()

        # The worker's first task pays for its imports.
        (folder / "first.txt").write_text("I will find you and hurt you\n")
        cluster.score([folder / "first.txt"], folder / "first")
        kept = cluster.score([file], folder / "shares", progress=clock)
        clock("end")
        (memory,) = (worker["metrics"]["memory"] for worker in client.scheduler_info()["workers"].values())
    posts, (start, counting, end) = kept.inputs[0][1].posts, starts.values()
    size = sum(path.stat().st_size for path in kept.files()) / posts

    reading = time.process_time()
    for _ in post_tables(((one.name, one.posts) for one in read_sources(file, USUAL, print)), SHARE_SIZE):
        pass
    reading = time.process_time() - reading
    with Project(folder / "case", detector=load_detector()) as project:
        taking = time.perf_counter()
        project.add(folder / "shares")
        taking = time.perf_counter() - taking

    print(f"posts | {posts:,}")
    print(f"a worker core reads, scores and counts | {posts / (end - start):,.0f} posts/s")
    print(f"of that time, counting | {(end - counting) / (end - start):.1%}")
    print(f"a core only reads | {posts / reading:,.0f} posts/s")
    print(f"a worker's memory afterwards | {memory / 1e6:,.0f} MB")
    print(f"shares | {size:.0f} bytes a post")
    print(f"a project takes shares in | {posts / taking:,.0f} posts/s")
    cores = WANTED * (end - start) / posts
    print(f"500 million a day: cores | {math.ceil(cores)}, and {math.ceil(2 * cores)} for twice the mean")
    print(f"500 million a day: shares | {A_DAY * size / 1e9:,.0f} GB")
    print(f"500 million a day: taking them in | {A_DAY * taking / posts / 3600:,.1f} hours, if the rate held")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=2 * SHARE_SIZE)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().posts)
