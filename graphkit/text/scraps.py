"""What looks like a word in a post, but was not its author's."""

import polars as pl

_SCRAPS = (
    r"\bht(?:t|tps?)?\b\S*",  # A link, wherever it was cut.
    r"\bpic\.tw\S*|\b[\w.-]+\.[a-z]{2,}/\S*",  # One with no scheme.
    r"\[erased\]",
)
_CUT_REPOST = r"(?s)^(RT @.*\s)\S+…$"  # Elsewhere, the word before an ellipsis is whole.
_BARE_PSEUDONYM = r"(^|[^@\w])user_\d{18}"


def without_scraps(texts: pl.Expr) -> pl.Expr:
    """Otherwise http, half a word or the "user" of a pseudonym would be a term, and could name a community."""
    texts = texts.str.replace(_CUT_REPOST, "${1}").str.replace_all(_BARE_PSEUDONYM, "${1}")
    return texts.str.replace_all("|".join(_SCRAPS), " ")
