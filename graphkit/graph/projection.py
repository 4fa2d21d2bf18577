"""The one projection of the record into nodes and edges."""

import polars as pl

from graphkit.graph.findings import Details, findings, property_name
from graphkit.graph.people import REALM, REPOSTED, People
from graphkit.graph.schema import PropertyGraph, looked_up
from graphkit.graph.similarity import similar_accounts, similar_posts, thread_scores
from graphkit.graph.terms import term_tables
from graphkit.store.snapshot import Snapshot
from graphkit.text.entities import entities

Tables = dict[str, pl.DataFrame]

_LINKS = {"REPLIES_TO": "reply_to", "REPOSTS": "repost_of", "QUOTES": "quote_of"}
_LISTS = {"handle": "mentions", "hashtag": "hashtags", "url": "urls"}
# No entity holds a space, and each holds one of these, if only as an escape.
_MARKED = r"\S*(?:[@#/&]|www\.)\S*"
_DOMAIN = r"^(?:https?://)?(?:[^/?#@]*@)?(?:www\.)?([^/?#:]+)"
_OPENING = 100  # Characters. X cuts a repost at 140, of which "RT @name: " takes up to 21.


def _copied(posts: pl.DataFrame) -> pl.DataFrame:
    """For each post, the key of the one post that its "RT @name: words" repeats, as tables give no id for that."""
    text = pl.col("text")
    copies = posts.filter(pl.col("repost_of").is_null(), REPOSTED.is_not_null())
    copies = copies.select("key", realm=REALM, name=REPOSTED, words=text.str.extract(r"(?s): (.+?)…?$"))
    name = pl.col("author_name").str.to_lowercase()
    written = posts.select("text", copied="key", realm=REALM, name=name).join(copies, on="name", how="semi")
    written = written.with_columns(opening=text.str.head(_OPENING)).unique(["realm", "name", "opening"], keep="none")
    pairs = copies.with_columns(opening=pl.col("words").str.head(_OPENING)).join(written, ["realm", "name", "opening"])
    # Words that the reposter added must not hide behind the original's score.
    return looked_up(posts, pairs.filter(text.str.starts_with(pl.col("words"))).select("key", "copied"), "key")


def _linked(posts: pl.DataFrame) -> pl.DataFrame:
    """Add the key of each post's parent, original and quoted post, where the project has them."""
    # An id that several posts claim leads to none of them: a guess could name the wrong target.
    known = posts.select("source", "source_id", "key").unique(["source", "source_id"], keep="none")
    for link in _LINKS.values():
        other = known.rename({"source_id": link, "key": f"{link}_key"})
        posts = posts.hstack(looked_up(posts, other, "source", link))
    posts = posts.with_columns(pl.coalesce("repost_of_key", _copied(posts).to_series()))
    return posts.with_columns(
        is_repost=pl.col("repost_of").is_not_null() | REPOSTED.is_not_null(),
        scored_as=pl.coalesce("repost_of_key", "key"),
    )


def _written(posts: pl.DataFrame) -> pl.DataFrame:
    """The `kind` and `name` of each entity in the texts, in order. Python reads each marked word just once."""
    words = posts.select("key", word=pl.col("text").str.extract_all(_MARKED)).explode("word").drop_nulls()
    schema = dict.fromkeys(("word", "kind", "name"), pl.String)
    read = [
        pl.DataFrame([(word, *entity) for word in some["word"] for entity in entities(word)], schema, orient="row")
        for some in words.select("word").unique().iter_slices()
    ]
    known = pl.concat([pl.DataFrame(schema=schema), *read])
    return words.join(known, on="word", maintain_order="left_right").drop("word")


def _entities(posts: pl.DataFrame) -> list[pl.DataFrame]:
    """The mentions, hashtags and links: those that a source lists, or else those of the text."""
    read = _written(
        posts.select("key", "text", unlisted=pl.any_horizontal(pl.col(*_LISTS.values()).is_null())).filter("unlisted")
    )
    tables = []
    for kind, column in _LISTS.items():
        listed = posts.select("key", name=column).filter(pl.col("name").list.len() > 0).explode("name")
        if kind == "handle":
            listed = listed.unnest("name").rename({"source_id": "account_id"})
        elif kind == "hashtag":
            listed = listed.with_columns(pl.col("name").str.to_lowercase())
        written = read.filter(kind=kind).join(
            posts.select("key", column).filter(pl.col(column).is_null()), on="key", how="semi", maintain_order="left"
        )
        tables.append(pl.concat([listed, written.drop("kind")], how="diagonal").sort("key", maintain_order=True))
    return tables


def _edges(posts: pl.DataFrame, rows: pl.DataFrame, other: str) -> pl.DataFrame:
    """From the post that each row's `key` names to the row's `other`."""
    rows = rows.select("key", target=other).drop_nulls().unique(maintain_order=True)
    return looked_up(rows, posts.select("key", source="id"), "key").with_columns(rows["target"])


def _named(snapshot: Snapshot, posts: pl.DataFrame, details: Details) -> tuple[Tables, Tables]:
    """The nodes and edges of accounts, hashtags and links."""
    handles, tags, urls = _entities(posts)
    people = People(posts, handles)
    domain = pl.col("url").str.to_lowercase().str.extract(_DOMAIN)
    nodes = {
        "Account": people.nodes(),
        "Hashtag": tags.select(id="name", name="name").unique(maintain_order=True),
        "Url": urls.select(id="name", url="name").unique(maintain_order=True).with_columns(domain=domain),
    }
    return nodes, {
        "POSTED": _edges(posts, people.authors, "account").select(source="target", target="source"),
        "MENTIONS": _edges(posts, people.mentions, "account"),
        "TAGGED": _edges(posts, tags, "name"),
        "LINKS_TO": _edges(posts, urls, "name"),
        "TARGETS": details.target_edges(people),
        "SIMILAR_ACCOUNT": similar_accounts(snapshot, people.authors),
    }


def project(snapshot: Snapshot) -> PropertyGraph:
    """The plain graph: that of docs/schema.md, less what `analysed` adds. Posts keep the snapshot's order."""
    posts = _linked(snapshot.posts)
    details = Details(posts, snapshot.assessments)
    nodes, edges = _named(snapshot, posts, details)
    nodes["Term"], edges["CO_OCCURS"], edges["SYNONYM_OF"] = term_tables(snapshot.networks.values())
    edges["EVIDENCE"], edges["SIMILAR_TO"] = details.evidence_edges(nodes["Term"]["id"]), similar_posts(snapshot)
    for relation, link in _LINKS.items():
        linked = posts.select("key", other=f"{link}_key").filter(pl.col("key") != pl.col("other"))
        others = looked_up(linked, posts.select("id", other="key"), "other")
        edges[relation] = _edges(posts, linked.hstack(others), "id")
    nodes["Post"] = posts.select(
        "id",
        pl.coalesce("native_id", "source_id").alias("source_id"),
        "text",
        pl.col("created_at").cast(pl.Datetime("us", "UTC")),
        *("is_repost", "reposts", "likes", "model"),
    ).hstack(
        [
            *findings(posts, snapshot.assessments, snapshot.reviews),
            *thread_scores(snapshot),
            *looked_up(posts, details.evidence_words(edges["EVIDENCE"]), "id"),
        ]
    )
    return PropertyGraph(
        snapshot.project,
        nodes,
        edges,
        snapshot.networks,
        snapshot.imports,
        details.spans(),
        details.targets(),
        {property_name(task): score for task, score in snapshot.thresholds.items()},
    )
