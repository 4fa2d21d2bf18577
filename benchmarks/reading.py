"""Reading and storing, with no scoring: `python -m benchmarks.reading`, on a quiet machine.

The files are made from real posts, with new ids, and each is stored by a new process.
"""

import csv
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from graphkit.readers.fields import Options
from graphkit.readers.files import read_sources
from graphkit.store.record import Record


def store(path: Path) -> None:
    with closing(Record(path.with_suffix(".project"), create=True)) as record:
        sources = read_sources(path, Options(), print)
        record.add(((source.name, source.posts) for source in sources), "none")


def rows(texts: list[str], count: int) -> Iterator[list[object]]:
    """Halves of real texts, recombined, with ids in no order."""
    chance, start = random.Random(0), datetime(2024, 1, 1, tzinfo=UTC)
    ids = chance.sample(range(10 * count), count)
    for number, post in enumerate(ids):
        first, second = chance.choices(texts, k=2)
        time = (start + timedelta(seconds=number)).strftime("%Y-%m-%dT%H:%M:%SZ")
        parent = ids[chance.randrange(number)] if number % 2 else ""
        text = first[: len(first) // 2] + second[len(second) // 2 :]
        yield [post, f"writer_{int(chance.paretovariate(0.3)) % count}", time, parent, text]


def write_table(path: Path, texts: list[str], count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "author", "created_at", "reply_to", "text"])
        writer.writerows(rows(texts, count))


def write_records(path: Path, sample: Path, count: int) -> None:
    """A sample's tweets over and over, each time under other ids."""
    lines = sample.read_text("utf-8").splitlines()
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            tweet = json.loads(lines[number % len(lines)])
            for one in (tweet, tweet.get("retweeted_status"), *tweet.get("referenced_tweets", ())):
                if one:
                    one.update((key, str(int(one[key]) + number)) for key in ("id", "id_str") if key in one)
            print(json.dumps(tweet), file=file)


def main(folder: Path) -> None:
    from benchmarks.speed import process
    from training.corpora import DATA, read_set

    def timed(name: str, path: Path, count: int) -> None:
        seconds = process(f"{name}, {path.stat().st_size / 1e6:,.0f} MB", "-m", "benchmarks.reading", path)
        print(f"{name} | {count / seconds:,.0f} posts/s", flush=True)
        path.unlink()

    texts = read_set("pheme")["text"].to_list()
    for count in (100_000, 1_000_000):
        write_table(path := folder / f"table-{count}.csv", texts, count)
        timed(f"CSV, {count:,} rows", path, count)
    for sample in ("twitter-v1/pheme-ebola.jsonl", "twitter-v1/twitwi-sources.jsonl", "twitter-v2-flat/flat.jsonl"):
        write_records(path := folder / Path(sample).name, DATA.parent / "formats" / sample, 50_000)
        timed(f"50,000 tweets like those of {sample}", path, 50_000)


if __name__ == "__main__":
    if sys.argv[1:]:
        store(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
