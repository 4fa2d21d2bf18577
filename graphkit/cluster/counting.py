"""The terms and pairs of the flagged posts in a folder of shares.

As in a project's networks, each wording counts once. Counts of single shares cannot be added for that, since a post
may be in two. So the wordings are dealt out by their hashes, which brings all copies to one task.
"""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

import polars as pl

from graphkit.cluster.connection import Connection
from graphkit.cluster.tasks import using, write_table
from graphkit.networks.counting import pair_table
from graphkit.progress import Progress
from graphkit.store import shares
from graphkit.store.share_tables import flags

TERMS, PAIRS = "terms.parquet", "pairs.parquet"

_SHARES_WORTH = 10  # Of flagged posts in one task. By default that is 100,000, with some five million pairs.
_COUNT = pl.len().cast(pl.Int64).alias("count")


def _kept(folder: Path) -> shares.Shares:
    return shares.find(folder) or shares.Shares([])


@dataclass(frozen=True, repr=False)
class Count:
    """Counts one of `lots` parts of the wordings."""

    folder: Path
    aside: Path
    lot: int
    lots: int

    def __call__(self) -> None:
        with using(self.folder):
            # Should the folder be out of sight, this says so.
            self.aside.stat()
            posts = pl.scan_parquet(_kept(self.folder).files(), glob=False)
            own = posts.filter(pl.col("wording") % self.lots == self.lot, ~pl.col("is_echo"))
            found = own.select("terms", "scores").collect(engine="streaming")
            terms, pairs = [], []
            for task, flagged in flags(posts).items():
                wordings, name = found.filter(flagged)["terms"].unique(), pl.lit(task).alias("task")
                terms.append(wordings.explode().drop_nulls().to_frame("term").group_by(name, "term").agg(_COUNT))
                pairs.append(pair_table(wordings.to_list()).group_by(name, "first", "second").agg(_COUNT))
            for kind, tables in ((TERMS, terms), (PAIRS, pairs)):
                write_table(pl.concat(tables), self.aside / f"{self.lot}-{kind}", self.aside)


@dataclass(frozen=True, repr=False)
class Total:
    """Adds up what the `Count` tasks left, most frequent first."""

    path: Path
    aside: Path
    lots: int

    def __call__(self) -> None:
        with using(self.path.parent):
            counts = pl.scan_parquet([self.aside / f"{lot}-{self.path.name}" for lot in range(self.lots)], glob=False)
            keys = counts.drop("count").collect_schema().names()
            totals = counts.group_by(keys).sum().sort("task", -pl.col("count"), *keys[1:])
            write_table(totals.collect(engine="streaming"), self.path, self.aside)


def write_counts(connection: Connection, folder: Path, aside: Path, share_size: int, progress: Progress) -> None:
    flagged = sum(sum(manifest.flagged.values()) for _, manifest in _kept(folder).inputs)
    lots = max(ceil(flagged / (_SHARES_WORTH * share_size)), 1)
    progress("Counting", 0, lots)
    for done, _ in enumerate(connection.results(Count(folder, aside, lot, lots) for lot in range(lots)), 1):
        progress("Counting", done, lots)
    list(connection.results(Total(folder / name, aside, lots) for name in (TERMS, PAIRS)))
