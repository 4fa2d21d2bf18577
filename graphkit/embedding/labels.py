"""The user's table of accounts and their labels."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.errors import InputError
from graphkit.evaluation.labels import Note, class_names, counted, listed, spelling
from graphkit.export.spreadsheet import unguarded
from graphkit.readers import columns
from graphkit.readers.archives import file_member
from graphkit.readers.formats import read_records
from graphkit.readers.given import rows_of
from graphkit.readers.options import Options
from graphkit.readers.problems import FileError, NoPostsError, OptionError
from graphkit.readers.streams import Content
from graphkit.store.names import bare
from graphkit.store.pseudonyms import Pseudonyms

Given = str | os.PathLike[str] | pl.DataFrame | Mapping[str, Any] | Iterable[Mapping[str, Any]]
"""A file, a table or rows with `account` and `label`, or a dict from account to label."""

FEWEST = 5  # Of a class, so that a fifth can be held back.
_FORM = "Give a table with the columns account and label."


@dataclass(frozen=True)
class Labels:
    classes: tuple[str, ...]
    places: NDArray[np.int64]
    """Each account's place in `classes`, or -1."""


def _file_rows(path: Path) -> Iterator[object]:
    try:
        content = Content(file_member(path))
        for line, row in read_records(content, Options(text_column="label"), chosen=False):
            if isinstance(row, InputError):
                raise InputError(f"{path}, line {line}: {row}")
            yield row
        content.close()
    except NoPostsError, OptionError:
        raise InputError(f"{path} holds no labels. {_FORM}") from None
    except FileError as error:
        raise InputError(f"Cannot read {path}: {str(error).partition('. Give')[0]}. {_FORM}") from None


def _pairs(given: Given) -> Iterator[tuple[object, object]]:
    if isinstance(given, Mapping):
        yield from given.items()
        return
    for row in _file_rows(Path(given)) if isinstance(given, str | os.PathLike) else rows_of(given):
        cells = {columns.bare(name): cell for name, cell in row.items()} if isinstance(row, Mapping) else {}
        if not cells.keys() >= {"account", "label"}:
            raise InputError(f"A row of the labels has {listed(cells) or 'no columns'}. {_FORM}")
        yield cells["account"], cells["label"]


def _cell(value: object) -> object:
    """The table may be one that graphkit wrote for a spreadsheet."""
    return unguarded(value) if isinstance(value, str) else value


def read_labels(given: Given, accounts: pl.DataFrame, pseudonyms: Pseudonyms | None, note: Note) -> Labels:
    """An account is given by its id in the graph or by its name, which a pseudonymous project finds by `pseudonyms`."""
    pairs = [(spelling(_cell(account)), _cell(label)) for account, label in _pairs(given)]
    by_id, by_name = {id_: row for row, id_ in enumerate(accounts["id"])}, defaultdict[str, list[int]](list)
    for row, name in enumerate(accounts["name"]):
        if name:
            by_name[bare(name)].append(row)
    found, unknown = dict[int, str](), list[str]()
    for (account, _), label in zip(pairs, class_names("label", [label for _, label in pairs], note), strict=True):
        if not (account and label):
            continue
        rows = [by_id[account]] if account in by_id else by_name[(pseudonyms.name if pseudonyms else bare)(account)]
        if len(rows) > 1:
            ids = ", ".join(accounts["id"].gather(rows[:20]))
            raise InputError(f"Several accounts are called {account!r}. In the labels, give an id: {ids}.")
        if not rows:
            unknown.append(account)
        elif found.setdefault(rows[0], label) != label:
            raise InputError(f"The account {account!r} is labelled both {found[rows[0]]!r} and {label!r}. Keep one.")
    counts = Counter(found.values())
    left_out = f"The project lacks {counted(len(unknown), 'labelled account')} ({listed(unknown, 5)}). " * bool(unknown)
    if len(counts) < 2 or min(counts.values()) < FEWEST:
        held = ", ".join(f"{count:,} {label!r}" for label, count in counts.most_common()) or "none"
        raise InputError(
            f"{left_out}Of the project's accounts, the labels give {held}. "
            f"Label at least {FEWEST} in each of two or more classes, by name or by id."
        )
    if unknown:
        note(f"{left_out}Those were left out.")
    classes, places = tuple(sorted(counts)), np.full(len(accounts), -1)
    places[list(found)] = list(map(classes.index, found.values()))
    return Labels(classes, places)
