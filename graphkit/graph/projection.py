"""The one projection of the record into nodes and edges."""

import polars as pl

from graphkit.graph.findings import Details, findings, property_name
from graphkit.graph.people import People
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.similarity import similar_accounts, similar_posts, thread_scores
from graphkit.graph.terms import term_tables
from graphkit.store.snapshot import Snapshot
from graphkit.text.entities import entities

_LINKS = {"REPLIES_TO": "reply_to", "REPOSTS": "repost_of", "QUOTES": "quote_of"}
_LISTS = {"handle": "mentions", "hashtag": "hashtags", "url": "urls"}
# No entity holds a space, and each holds one of these, if only as an escape.
_MARKED = r"\S*(?:[@#/&]|www\.)\S*"
_DOMAIN = r"^(?:https?://)?(?:[^/?#@]*@)?(?:www\.)?([^/?#:]+)"


def _linked(posts: pl.DataFrame) -> pl.DataFrame:
    """Add the key and id of each post's parent, original and quoted post, where the project has them."""
    # An id that several posts claim leads to none of them: a guess could name the wrong target.
    known = posts.select("source", "source_id", "key", "id").unique(["source", "source_id"], keep="none")
    for link in _LINKS.values():
        other = known.select("source", **{link: "source_id", f"{link}_key": "key", f"{link}_id": "id"})
        # Here and below, a join is given only the columns that it needs, because it copies them all.
        found = posts.select("source", link).join(other, on=["source", link], how="left", maintain_order="left")
        posts = posts.hstack(found.drop("source", link))
    return posts.with_columns(
        is_repost=pl.col("repost_of").is_not_null() | pl.col("text").str.contains(r"^RT @\w+:"),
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
    return words.join(pl.concat([pl.DataFrame(schema=schema), *read]), on="word", maintain_order="left_right").drop(
        "word"
    )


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
        found = pl.concat([listed, written.drop("kind")], how="diagonal").sort("key", maintain_order=True)
        tables.append(found.join(posts.select("key", "id", "source", "platform"), on="key", maintain_order="left"))
    return tables


def _edges(rows: pl.DataFrame, source: str, target: str) -> pl.DataFrame:
    return rows.select(source=source, target=target).drop_nulls().unique(maintain_order=True)


def project(snapshot: Snapshot) -> PropertyGraph:
    """The plain graph: that of docs/schema.md, less what `analysed` adds. Posts keep the snapshot's order."""
    posts = _linked(snapshot.posts)
    scored = posts.select(
        "id",
        pl.coalesce("native_id", "source_id").alias("source_id"),
        "text",
        pl.col("created_at").cast(pl.Datetime("us", "UTC")),
        *("is_repost", "reposts", "likes", "model"),
    ).hstack([*findings(posts, snapshot.assessments, snapshot.reviews), *thread_scores(snapshot)])
    handles, tags, urls = _entities(posts)
    people = People(posts, handles)
    term_nodes, co_occurs, synonyms = term_tables(snapshot.networks.values())
    details = Details(posts, snapshot.assessments)
    evidence = details.evidence_edges(term_nodes["id"])
    words = scored.select("id").join(details.evidence_words(evidence), on="id", how="left", maintain_order="left")
    nodes = {
        "Account": people.nodes(),
        "Post": scored.hstack(words.drop("id")),
        "Hashtag": tags.select(id="name", name="name").unique(maintain_order=True),
        "Url": urls.select(id="name", url="name", domain=pl.col("name").str.to_lowercase().str.extract(_DOMAIN)).unique(
            maintain_order=True
        ),
        "Term": term_nodes,
    }
    edges = {
        "POSTED": _edges(
            people.authors.select("key", "account").join(posts.select("key", "id"), on="key", maintain_order="left"),
            "account",
            "id",
        ),
        **{
            relation: posts.select(source="id", target=f"{link}_id").filter(pl.col("source") != pl.col("target"))
            for relation, link in _LINKS.items()
        },
        "MENTIONS": _edges(people.mentions, "id", "account"),
        "TAGGED": _edges(tags, "id", "name"),
        "LINKS_TO": _edges(urls, "id", "name"),
        "EVIDENCE": evidence,
        "TARGETS": details.target_edges(people),
        "CO_OCCURS": co_occurs,
        "SYNONYM_OF": synonyms,
        "SIMILAR_TO": similar_posts(snapshot),
        "SIMILAR_ACCOUNT": similar_accounts(snapshot, people.authors),
    }
    thresholds = {property_name(task): score for task, score in snapshot.thresholds.items()}
    return PropertyGraph(
        snapshot.project,
        nodes,
        edges,
        snapshot.networks,
        snapshot.imports,
        details.spans(),
        details.targets(),
        thresholds,
    )
