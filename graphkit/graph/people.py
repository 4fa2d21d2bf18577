"""Who is who: authors and mentioned handles as one set of accounts."""

import polars as pl

from graphkit.graph.schema import looked_up

REALM = pl.col("platform").fill_null("table")
"""Where a name is unique. Tables share one realm, so that January's file and February's agree on their authors."""
REPOSTED = pl.col("text").str.extract(r"^RT @(\w+):").str.to_lowercase()
"""The name of the account that a post says it reposts."""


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
        authors = posts.select("key", "created_at", name="author_name", account_id="author_id")
        origins = posts.select("key", "source", "platform")
        seen = [
            _identified(rows.hstack(looked_up(rows, origins, "key"))).select("key", "name", "handle", "native")
            for rows in (mentions, authors.sort("created_at", "key"))
        ]
        owners = pl.concat(rows.select("handle", owner="native").drop_nulls() for rows in seen)
        owners = owners.unique("handle", keep="last")
        self.mentions, self.authors = (
            rows.hstack(looked_up(rows, owners, "handle"))
            .select("key", "name", account=pl.coalesce("native", "owner", "handle"))
            .drop_nulls("account")
            for rows in seen
        )
        """Each with the `key` of its post, its `account` and its `name`. Authors are oldest first."""
        self._profiles = posts.select("key", "profile").drop_nulls()

    def nodes(self) -> pl.DataFrame:
        """Every account, with the name and counts that it last wrote with, or the name it was last mentioned by."""
        last = pl.all().last(ignore_nulls=True)
        names = pl.concat([self.mentions, self.authors]).drop("key").group_by("account").agg(last).sort("account")
        profiles = self.authors.drop("name").join(self._profiles, on="key", maintain_order="left")
        profiles = profiles.drop("key").unnest("profile").group_by("account").agg(last)
        return (
            names.hstack(looked_up(names, profiles, "account"))
            .rename({"account": "id", "posts": "total_posts"})
            .with_columns(pl.col("created_at").str.head(19).str.to_datetime("%FT%T", time_unit="us", time_zone="UTC"))
        )
