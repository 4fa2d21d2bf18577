"""What labelling gives back."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import polars as pl
from numpy.typing import NDArray

from graphkit.readers.problems import Problem

Method = Literal["topics", "embedding"]
Embed = Callable[[Sequence[str]], NDArray[Any]]
"""Texts to an array of shape (texts, width)."""


@dataclass(frozen=True)
class Checks:
    """Whether the classes use different words. That does not show that the labels are right."""

    pairs: pl.DataFrame
    """For each pair of classes, the cosine and Wilcoxon's test, beside what shuffled labels give."""
    terms: pl.DataFrame
    """Each class's ten words by chi-square."""
    seed_terms: pl.DataFrame
    """Likewise within each ideology's seeds."""


@dataclass(frozen=True)
class Labelling:
    """A corpus with machine-made labels."""

    table: pl.DataFrame
    """The posts in the order given: id, text, ideology, label, similarity and margin. The last three can be null."""
    method: Method
    classes: tuple[str, ...]
    topics: pl.DataFrame
    """Each topic's ideology, number, label, similarity, margin, posts and words. Empty for the embedding method."""
    checks: Checks
    warnings: tuple[str, ...]
    problems: tuple[Problem, ...]
    """The rows of the corpus that gave no post."""

    def counts(self) -> pl.DataFrame:
        """The number of posts of each ideology and label."""
        return self.table.group_by("ideology", "label").len("posts").sort("ideology", "label", nulls_last=True)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the posts, as plain values."""
        return {
            "method": self.method,
            "classes": list(self.classes),
            "posts": len(self.table),
            "unlabelled": self.table["label"].null_count(),
            "skipped": sum(problem.skipped for problem in self.problems),
            "counts": self.counts().to_dicts(),
            "topics": self.topics.to_dicts(),
            "checks": {name: table.to_dicts() for name, table in vars(self.checks).items()},
            "warnings": list(self.warnings),
        }

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the table as CSV. It appears whole or not at all, and replaces only a file that graphkit wrote."""
        from graphkit.export.spreadsheet import write_csv

        write_csv(self.table, Path(path))
