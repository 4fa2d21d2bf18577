"""Names for communities: the three terms that most set each apart."""

import polars as pl

from graphkit.text.lexicon import look_up
from graphkit.text.scraps import without_scraps
from graphkit.text.tokens import terms_of

NAMED = 100  # Communities, the largest first. No legend lists more.

_TERMS = 3
_COMMONEST = 6  # On the Zipf scale: once in a thousand words.
# Of each community's posts. With NAMED, these bound the reading to about a third of a second.
_POSTS, _CHARACTERS = 50, 280


def can_name(term: str) -> bool:
    """A target class, such as PRONOUNS, tells a reader nothing, and nor do "not", "rt" or the stub of a cut link."""
    return len(term) > 2 and not term.isupper() and not term.startswith("htt") and look_up(term).zipf < _COMMONEST


def by_labels(members: pl.DataFrame) -> pl.DataFrame:
    """Each `community` with a `name` from the `label`s that have the highest `lead`. One with no lead is never used."""
    leading = members.filter(pl.col("community") < NAMED).drop_nulls("lead")
    leading = leading.sort("lead", "label", descending=[True, False])
    return leading.group_by("community").agg(name=pl.col("label").head(_TERMS).str.join(", "))


def by_posts(members: pl.DataFrame, node_posts: pl.LazyFrame, texts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The same, from the terms of a sample of the members' posts.

    A term leads by its share p of a community's posts, against its share q of the others': p log(1 + p / q).
    """
    sample = (
        members.lazy()
        .filter(pl.col("community") < NAMED)
        .join(node_posts, on="id")
        .join(texts.lazy().select("post", "text"), on="post")
        .select("community", "text", lot=pl.col("text").hash(seed))
        .collect()
        .filter(pl.col("lot").rank("dense").over("community") <= _POSTS)
        .unique(["community", "lot"])
    )
    # An emoji would be read as the words of its name, such as "small triangle".
    whole = without_scraps(pl.col("text")).str.replace_all(r"\p{So}", " ")
    opening = (whole + " ").str.head(_CHARACTERS).str.replace(r"\S+$", "")
    rows = [
        (community, term)
        for community, text in sample.select("community", opening).iter_rows()
        for term in set(terms_of(text))
        if can_name(term)
    ]
    counts = pl.DataFrame(rows, {"community": pl.Int64, "label": pl.String}, orient="row").group_by(pl.all()).len()
    inside = pl.col("len") / pl.col("read")
    outside = (pl.col("len").sum().over("label") - pl.col("len") + 0.5) / (sample.height - pl.col("read") + 1)
    scored = counts.join(sample.group_by("community").len("read"), on="community")
    return by_labels(scored.with_columns(lead=inside * (inside / outside).log1p()))
