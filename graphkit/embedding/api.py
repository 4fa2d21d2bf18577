"""`embed`: from a record to its vectors, neighbours and thread scores."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.embedding.accounts import Accounts, accounts_of, authorship
from graphkit.embedding.fitting import fit_labels, fit_links, held_back_auc
from graphkit.embedding.labels import Given, Labels, read_labels
from graphkit.embedding.model import AccountModel
from graphkit.embedding.nearest import nearest
from graphkit.embedding.posts import embed_posts
from graphkit.embedding.results import Embedded
from graphkit.errors import InputError
from graphkit.evaluation.labels import Note
from graphkit.graph.schema import PropertyGraph
from graphkit.models.contract import Run
from graphkit.models.descent import device_of
from graphkit.progress import Progress
from graphkit.store import vectors as store
from graphkit.store.pseudonyms import Pseudonyms
from graphkit.store.record import Record
from graphkit.threads.scoring import thread_rumours

_MOST_NEIGHBOURS = 100
_OUTGROWN = 2  # Times as many accounts as a model was trained on. It has then seen under half of them.


@dataclass(frozen=True)
class Request:
    """The arguments of `Project.embed`."""

    labels: Given | None
    predict: bool
    neighbours: int
    retrain: bool
    epochs: int | None
    seed: int | None
    device: str

    def __post_init__(self) -> None:
        device_of(Run(device=self.device))
        if not 1 <= self.neighbours <= _MOST_NEIGHBOURS:
            raise InputError(f"Cannot keep {self.neighbours} neighbours. Give a number from 1 to {_MOST_NEIGHBOURS}.")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"Cannot train for {self.epochs} epochs. Give 1 or more.")
        if not 0 <= (self.seed or 0) < 2**32:
            raise InputError(f"Cannot use the seed {self.seed}. Give a number from 0 to {2**32 - 1}.")
        if self.predict and self.labels is None:
            raise InputError("Predictions need labels to learn from, and no class is ever stored. Give --labels.")

    @property
    def trains(self) -> bool:
        return self.retrain or any(given is not None for given in (self.labels, self.epochs, self.seed))


def _saved_model(record: Record, accounts: Accounts, note: Note) -> AccountModel | None:
    """The record's model, if it still serves."""
    with record.transaction() as connection:
        data = store.read_account_model(connection)
    model = AccountModel.from_bytes(data) if data else None
    if model and (len(accounts) > _OUTGROWN * model.accounts or len(accounts.ties) > _OUTGROWN * model.ties):
        if not model.labelled:
            return None
        note("The project has more than doubled since its account model learned your labels. Give --labels again.")
    elif model and model.labelled:
        note("Used the account model that learned your labels. --retrain replaces it with one that has seen none.")
    return model


def _predictions(graph: PropertyGraph, labels: Labels, scores: NDArray[np.float32]) -> pl.DataFrame:
    given = pl.Series(labels.places).replace_strict(dict(enumerate(labels.classes)), default=None)
    columns = {f"score_{name}": column for name, column in zip(labels.classes, scores.T, strict=True)}
    return graph.nodes["Account"].select(account="id", name="name").with_columns(label=given, **columns)


def _neighbours(
    keys: pl.Series,
    vectors: NDArray[Any],
    asked: NDArray[np.bool_],
    offered: NDArray[np.bool_],
    most: int,
    run: Run,
    of: str,
) -> pl.DataFrame:
    pairs = nearest(vectors, most, asked=asked, offered=offered, advance=partial(run.progress, f"Finding similar {of}"))
    return pairs.with_columns(row=keys.gather(pairs["row"]), other=keys.gather(pairs["other"])).rename({"row": "post"})


def embed(record: Record, graph: PropertyGraph, request: Request, progress: Progress) -> Embedded:
    """`graph` is the record's, and the caller keeps other writers out."""
    run, notes = Run(request.seed or 0, request.device, progress), list[str]()
    if graph.nodes["Post"].is_empty():
        raise InputError("The project has no posts to embed. Add some with: graphkit analyze FILE --out DIR")
    authors, labels = authorship(graph).unique("account", keep="first", maintain_order=True), None
    if request.labels is not None:
        if authors.is_empty():
            raise InputError("No post has an author, so there is no account to learn from. Leave --labels out.")
        pseudonyms = Pseudonyms(record.secret) if record.pseudonymous else None
        labels = read_labels(request.labels, graph.nodes["Account"], pseudonyms, notes.append)

    new = embed_posts(record, run)
    with record.transaction() as connection:
        (posts, vectors), ids = store.read_post_vectors(connection), store.post_ids(connection)
    has_words = posts["has_words"].to_numpy()
    # Or a popular post's neighbours would all be its own reposts.
    repeats = ids["id"].is_in(graph.edges["REPOSTS"]["source"].implode()).to_numpy()
    threads = thread_rumours(graph, vectors, run).join(ids, on="id", maintain_order="left")
    tables = {
        "thread_scores": threads.select("post", "thread_rumour"),
        "similar_posts": _neighbours(
            posts["post"], vectors, has_words, has_words & ~repeats, request.neighbours, run, "posts"
        ),
    }
    if threads.is_empty():
        notes.append("No post answers another, so there are no threads to score.")

    trained, roc_auc, predictions = False, None, None
    if authors.is_empty():
        notes.append("No post has an author, so there are no account vectors.")
    else:
        accounts, rows = accounts_of(graph, vectors, has_words), authors["account"].to_numpy()
        model = None if request.trains else _saved_model(record, accounts, notes.append)
        trained = model is None
        if labels:
            roc_auc = held_back_auc(accounts, labels.places, run, epochs=request.epochs)
            model, scores = fit_labels(accounts, labels.places, run, epochs=request.epochs)
            predictions = _predictions(graph, labels, scores)[rows] if request.predict else None
        model = model or fit_links(accounts, run, epochs=request.epochs)[0]
        with record.transaction("IMMEDIATE") as connection:
            store.save_account_model(connection, model.to_bytes())
        found, keys = model.vectors(accounts, run)[rows], posts["post"].gather(authors["post"])
        # With neither a word nor a tie, nothing is known of an account.
        known = accounts.words[rows].any(1) | np.isin(rows, accounts.ties[:, :2])
        tables["account_vectors"] = pl.DataFrame({"post": keys, "vector": found})
        tables["similar_accounts"] = _neighbours(keys, found, known, known, request.neighbours, run, "accounts")
    with record.writing() as connection:
        store.save_results(connection, tables)
    return Embedded(len(posts), new, len(authors), len(threads), trained, roc_auc, predictions, tuple(notes))
