"""Later replies between PHEME's accounts, predicted from the earlier posts. `benchmarks.accounts` runs it."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import sparse

from graphkit.embedding.accounts import Accounts, accounts_of
from graphkit.embedding.fitting import fit_links
from graphkit.graph.projection import project
from graphkit.models.contract import Run
from graphkit.models.post_vectors import plain_words
from graphkit.post import Account, Post
from graphkit.readers.files import read_rows
from graphkit.readers.options import Options
from graphkit.store.record import Record
from graphkit.store.snapshot import snapshot
from graphkit.text.entities import entities
from training.corpora import DATA
from training.pheme_vectors import pheme_vectors

PHEME = DATA / "pheme" / "posts.jsonl.gz"
TEST, VALIDATION = (0.7, 1.0), (0.5, 0.7)
"""The shares of each event's posts, by time, at which the later part begins and ends."""
_RIVALS = 100

Rows = NDArray[np.int64]
Scorer = Callable[[Rows, Rows], NDArray[np.float64]]
"""Sources of shape (replies,) and targets of shape (replies, candidates) give a score for each target."""


@dataclass(frozen=True)
class Split:
    earlier: Accounts
    later: pl.DataFrame
    """The distinct `event`, `source` and `target` of later replies whose two accounts wrote earlier in that event."""
    authors: pl.DataFrame
    """The `event` and `account` of those who wrote earlier."""


def _lines(begin: float, end: float) -> pl.DataFrame:
    columns = dict.fromkeys(["id", "created_at", "in_reply_to", "event"], pl.String)
    lines = pl.read_ndjson(PHEME, schema=columns | {"user": pl.Struct({"id": pl.String})}).with_row_index("line")
    time = pl.col("created_at").str.to_datetime("%a %b %d %T %z %Y")
    share = (time.rank("min") / pl.len()).over("event")
    lines = lines.with_columns(
        author=pl.format("twitter:{}_{}", "event", pl.col("user").struct["id"]), earlier=share <= begin
    )
    # A tweet that is listed twice must not be on both sides.
    return lines.filter(share <= end).unique("id", keep="first", maintain_order=True)


def _within(event: str, post: Post) -> Post:
    """An account is a new one in each event, or its ties in a later event would help to predict an earlier one."""
    assert post.author
    return replace(
        post,
        author=replace(post.author, name=f"{event}_{post.author.name}", source_id=f"{event}_{post.author.source_id}"),
        mentions=tuple(Account(f"{event}_{name}") for kind, name in entities(post.text) if kind == "handle"),
    )


def split(begin: float, end: float) -> Split:
    """The earlier posts alone go the way of a user's: through the reader, the record and the projection."""
    lines = _lines(begin, end)
    earlier = lines.filter("earlier")
    wanted = np.isin(np.arange(len(vectors := pheme_vectors())), earlier["line"].to_numpy())
    with tempfile.TemporaryDirectory() as folder, closing(Record(Path(folder), create=True)) as record:
        read = (post for post, _ in compress(read_rows(PHEME, Options(), print), wanted))
        record.add([("pheme", map(_within, earlier["event"], read))], "none")
        graph = project(snapshot(record))
    posts, ids = graph.nodes["Post"], graph.nodes["Account"]["id"]
    rows = posts["source_id"].replace_strict(earlier["id"], earlier["line"]).to_numpy()
    accounts = accounts_of(graph, vectors[rows], np.array([bool(plain_words(text)) for text in posts["text"]]))
    lines = lines.with_columns(account=pl.col("author").replace_strict(ids, np.arange(len(ids)), default=None))
    authors = lines.filter("earlier").select("event", "account").unique(maintain_order=True)
    later = (
        lines.filter(~pl.col("earlier"))
        .join(lines.select(in_reply_to="id", target="account"), on="in_reply_to")
        .select("event", "target", source="account")
        .filter(pl.col("source") != pl.col("target"))
    )
    for side in ("source", "target"):
        later = later.join(authors.rename({"account": side}), on=["event", side], how="semi")
    return Split(accounts, later.unique().sort(pl.all()), authors)


def candidates(data: Split, seed: int, *, popular: bool) -> Rows:
    """Shape (replies, 1 + rivals): the true target, then others from its event that the source did not answer later.

    They are drawn evenly from the event's earlier authors or, if `popular`, as often as they are later answered.
    """
    draw, found = np.random.default_rng(seed), []
    pools = data.later.select("event", account="target") if popular else data.authors
    for (event,), replies in data.later.group_by("event", maintain_order=True):
        pool = pools.filter(event=event)["account"].to_numpy()
        for source, target in replies.select("source", "target").iter_rows():
            barred = [source, *data.later.filter(source=source)["target"]]
            found.append([target, *draw.choice(pool[~np.isin(pool, barred)], _RIVALS)])
    return np.array(found)


def _tied(accounts: Accounts) -> sparse.csr_array:
    sources, targets, _ = accounts.ties.T
    one_way = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(len(accounts),) * 2)
    return one_way + one_way.T


def baselines(accounts: Accounts) -> dict[str, Scorer]:
    counts = _tied(accounts)
    tied = (counts > 0).astype(float)
    shares = tied * (1 / np.log(np.maximum(tied.sum(1), 2)))
    received = np.bincount(accounts.ties[:, 1], minlength=len(accounts)).astype(float)

    def adamic_adar(sources: Rows, targets: Rows) -> NDArray[np.float64]:
        return np.take_along_axis((shares[sources] @ tied).toarray(), targets, 1)

    def in_turn(sources: Rows, targets: Rows) -> NDArray[np.float64]:
        earlier = np.take_along_axis(counts[sources].toarray(), targets, 1)
        return np.asarray(earlier * 1e9 + adamic_adar(sources, targets) * 1e3 + received[targets] / received.max())

    return {
        "popularity": lambda sources, targets: received[targets],
        "Adamic-Adar": adamic_adar,
        "earlier ties, then Adamic-Adar, then popularity": in_turn,
    }


def gnn(accounts: Accounts, run: Run) -> Scorer:
    model, head = fit_links(accounts, run)
    states = model.states(accounts, run)

    def score(sources: Rows, targets: Rows) -> NDArray[np.float64]:
        with torch.no_grad():
            return np.asarray(head(states[sources, None], states[targets])[:, 0], np.float64)

    return score


def measure(data: Split, scorers: dict[str, Scorer], seed: int) -> pl.DataFrame:
    """The share of rivals that rank below the true target (AUC), and its mean reciprocal rank. A draw counts half."""
    sources, rows = data.later["source"].to_numpy(), []
    is_new = _tied(data.earlier)[sources, data.later["target"].to_numpy()] == 0
    for rivals, popular in (("even", False), ("popular", True)):
        targets = candidates(data, seed, popular=popular)
        for name, score in scorers.items():
            parts = np.array_split(np.arange(len(sources)), 10)
            scores = np.concatenate([score(sources[part], targets[part]) for part in parts])
            above = (np.sign(scores[:, 1:] - scores[:, :1]) + 1).sum(1) / 2
            for pairs, kept in (("all", above), ("new", above[is_new])):
                rows.append((rivals, pairs, len(kept), name, 1 - kept.mean() / _RIVALS, (1 / (1 + kept)).mean()))
    return pl.DataFrame(rows, schema=["rivals", "pairs", "count", "method", "auc", "mrr"], orient="row")
