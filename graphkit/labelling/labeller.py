"""Labelling each ideology from its seeds, then merging and checking the classes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.errors import InputError
from graphkit.labelling.checks import compare_classes, telling_terms
from graphkit.labelling.embedding import class_similarity, prose
from graphkit.labelling.inputs import seeds_for
from graphkit.labelling.results import Checks, Embed
from graphkit.labelling.topics import check_size, find_topics
from graphkit.labelling.words import Words, content_words, count_words
from graphkit.progress import Progress

_CHOICE = {"label": pl.String, "similarity": pl.Float64, "margin": pl.Float64}
NO_TOPICS = pl.DataFrame(
    schema={"ideology": pl.String, "topic": pl.Int64, **_CHOICE, "posts": pl.Int64, "words": pl.List(pl.String)}
)
_TIE = 1e-6  # About the rounding of a cosine in float32.


@dataclass(frozen=True)
class _Ideology:
    name: str
    posts: pl.DataFrame
    seeds: pl.DataFrame
    classes: list[str]

    def step(self, progress: Progress, doing: str) -> Callable[[int, int], None]:
        return lambda done, total: progress(f"{doing} {self.name}", done, total)


def _choose(cosines: NDArray[np.float64], classes: Sequence[str], floor: float) -> pl.DataFrame:
    """Each row's nearest class, unless it is no nearer than `floor` or another is as near."""
    second, first = np.sort(cosines, axis=1)[:, -2:].T
    nearest = pl.Series(classes).gather(cosines.argmax(axis=1))
    chosen = pl.DataFrame({"label": nearest, "similarity": first, "margin": first - second}, _CHOICE)
    return chosen.select(pl.when((pl.col("similarity") > floor) & (pl.col("margin") > _TIE)).then(pl.all()))


class Labeller:
    """A corpus and its seeds, divided by ideology."""

    def __init__(self, posts: pl.DataFrame, seeds: pl.DataFrame, progress: Progress) -> None:
        self._progress = progress
        self.classes: list[str] = seeds["label"].unique(maintain_order=True).to_list()
        # One numbering for both, which is that of the rows of the word counts.
        self._posts, self._seeds = posts.with_row_index("row"), seeds.with_row_index("row", len(posts))
        self._ideologies = []
        for (name,), own in self._posts.drop_nulls("ideology").group_by("ideology", maintain_order=True):
            examples = seeds_for(name, self._seeds)
            classes = [label for label in self.classes if label in examples["label"]]
            self._ideologies.append(_Ideology(name, own, examples, classes))
        if not self._ideologies:
            raise InputError("Every post's ideology is blank. Fill the column in, or remove it.")
        self._words = count_words([*posts["text"], *seeds["text"]], progress)

    def _words_of(self, *tables: pl.DataFrame) -> Words:
        return self._words.take(np.concatenate([table["row"].to_numpy() for table in tables]))

    def _check_seeds(self, read: Callable[[str], Any]) -> None:
        for ideology in self._ideologies:
            readable = {label for text, label in ideology.seeds.select("text", "label").rows() if read(text)}
            if empty := [label for label in ideology.classes if label not in readable]:
                raise InputError(
                    f"The seeds of the class {empty[0]!r} for {ideology.name!r} hold only links, numbers or stop "
                    "words. Give fuller examples."
                )

    def _merged(self, chosen: list[pl.DataFrame]) -> pl.DataFrame:
        rows = pl.concat([ideology.posts["row"] for ideology in self._ideologies])
        return self._posts.join(pl.concat(chosen).with_columns(rows), on="row", how="left", maintain_order="left")

    def by_topics(self, count: int | None, floor: float, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The labelled posts, and the topics."""
        self._check_seeds(content_words)
        for ideology in self._ideologies:
            check_size(ideology.name, self._words_of(ideology.posts), count or len(ideology.classes))
        chosen, topics = [], []
        for ideology in self._ideologies:
            found = find_topics(
                self._words_of(ideology.posts, ideology.seeds),
                ideology.seeds["label"].to_numpy(),
                ideology.classes,
                topics=count or len(ideology.classes),
                seed=seed,
                advance=ideology.step(self._progress, "Finding the topics of"),
            )
            chosen.append(_choose(found.post_similarity(), ideology.classes, floor))
            matched = _choose(found.similarity, ideology.classes, floor).with_columns(
                ideology=pl.lit(ideology.name),
                topic=pl.int_range(pl.len()),
                posts=np.bincount(found.of_post[found.of_post >= 0], minlength=len(found.words)),
                words=pl.Series(found.words, dtype=pl.List(pl.String)),
            )
            topics.append(matched.select(NO_TOPICS.columns))
        return self._merged(chosen), pl.concat(topics)

    def by_embedding(self, load: Callable[[], Embed], floor: float) -> pl.DataFrame:
        """The labelled posts."""
        self._check_seeds(prose)
        embed, chosen = load(), []
        for ideology in self._ideologies:
            seeds = ideology.seeds.filter(pl.Series([bool(prose(text)) for text in ideology.seeds["text"]]))
            cosines = class_similarity(
                ideology.posts["text"].to_list(),
                seeds["text"].to_list(),
                seeds["label"].to_numpy(),
                ideology.classes,
                embed=embed,
                advance=ideology.step(self._progress, "Embedding"),
            )
            chosen.append(_choose(cosines, ideology.classes, floor))
        return self._merged(chosen)

    def checks(self, table: pl.DataFrame, seed: int) -> Checks:
        labelled = table.drop_nulls("label")
        words, labels = self._words_of(labelled), labelled["label"].to_numpy()
        classes = [label for label in self.classes if label in labelled["label"]]
        seed_terms = [
            telling_terms(self._words_of(ideology.seeds), ideology.seeds["label"].to_numpy(), ideology.classes).select(
                pl.lit(ideology.name).alias("ideology"), pl.all()
            )
            for ideology in self._ideologies
        ]
        return Checks(
            compare_classes(words, labels, classes, seed), telling_terms(words, labels, classes), pl.concat(seed_terms)
        )

    def warnings(self, table: pl.DataFrame, unit: str) -> Iterator[str]:
        """`unit` is what the method matches to a class: a topic or a post."""
        for ideology in self._ideologies:
            given = table.filter(pl.col("ideology") == ideology.name)["label"]
            for label in self.classes:
                if label not in ideology.classes:
                    yield f"{ideology.name!r} has no seeds of the class {label!r}, so none of its posts has that label."
                elif label not in given:
                    remedy = (
                        "Add seeds, or give more --topics" if unit == "topic" else "Add seeds, if it should have some"
                    )
                    yield f"No {unit} of {ideology.name!r} was matched to the class {label!r}. {remedy}."
        names = {ideology.name for ideology in self._ideologies}
        for name in self._seeds["ideology"].drop_nulls().unique(maintain_order=True):
            if name not in names:
                yield f"No post has the ideology {name!r}, so its seeds were not used."
        if blank := table["ideology"].null_count():
            yield f"Posts with a blank ideology, and so no label: {blank:,}."
