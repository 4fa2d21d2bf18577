"""Who is who: authors and mentioned handles as one set of accounts."""

import polars as pl

REALM = pl.col("platform").fill_null("table")
"""Where a name is unique. Tables share one realm, so that January's file and February's agree on their authors."""


def _identified(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the `handle` and the `native` id that a table's `name` and `account_id` stand for."""
    handle = pl.concat_str(REALM, pl.lit(":@"), pl.col("name").str.to_lowercase())
    native = (
        pl.when(pl.col("platform").is_not_null())
        .then(pl.concat_str("platform", "account_id", separator=":"))
        # Two tables may each number their authors from 1, so a table's id alone proves nothing.
        .when(pl.col("name").is_null())
        .then(pl.concat_str("source", "account_id", separator=":"))
        .otherwise(pl.concat_str(handle, "account_id", separator=":"))
    )
    return rows.with_columns(handle=handle, native=native)


class People:
    """The accounts behind posts and mentions. A bare handle stands for the account that last wrote under it."""

    def __init__(self, posts: pl.DataFrame, mentions: pl.DataFrame) -> None:
        authors = posts.select(
            "key", "created_at", "source", "platform", "profile", name="author_name", account_id="author_id"
        )
        authors = authors.sort("created_at", "key").drop("created_at")
        seen = [_identified(mentions), _identified(authors)]
        owners = pl.concat(rows.select("handle", owner="native") for rows in seen).drop_nulls()
        self.mentions, self.authors = (
            rows.join(owners.unique("handle", keep="last"), on="handle", how="left", maintain_order="left")
            .with_columns(account=pl.coalesce("native", "owner", "handle"))
            .drop("native", "owner", "handle", "source", "platform")
            .drop_nulls("account")
            for rows in seen
        )
        """Each with the `key` of its post, its `account` and its `name`. Authors are oldest first."""

    def nodes(self) -> pl.DataFrame:
        """Every account, with the name and counts that it last wrote with, or the name it was last mentioned by."""
        seen = pl.concat([self.mentions.select("account", "name"), self.authors], how="diagonal")
        latest = seen.select("account", "name", pl.col("profile").struct.unnest()).rename({"posts": "total_posts"})
        return (
            latest.group_by("account")
            .agg(pl.all().last(ignore_nulls=True))
            .rename({"account": "id"})
            .with_columns(pl.col("created_at").str.head(19).str.to_datetime("%FT%T", time_unit="us", time_zone="UTC"))
            .sort("id")
        )
