"""The one projection of the record into nodes and edges."""

import polars as pl

from graphkit.detection.heads import TASKS
from graphkit.graph.findings import evidence_edges, evidence_words, findings, own_network, target_edges
from graphkit.graph.people import People
from graphkit.graph.schema import PropertyGraph
from graphkit.graph.terms import term_tables
from graphkit.store.snapshot import Snapshot
from graphkit.text.entities import entities

_LINKS = {"REPLIES_TO": "reply_to", "REPOSTS": "repost_of", "QUOTES": "quote_of"}
_LISTS = {"handle": "mentions", "hashtag": "hashtags", "url": "urls"}
_DOMAIN = r"^(?:https?://)?(?:[^/?#@]*@)?(?:www\.)?([^/?#:]+)"


def _linked(posts: pl.DataFrame) -> pl.DataFrame:
    """Add the key and id of each post's parent, original and quoted post, where the project has them."""
    # An id that several posts claim leads to none of them: a guess could name the wrong target.
    known = posts.unique(["source", "source_id"], keep="none")
    for link in _LINKS.values():
        other = known.select("source", **{link: "source_id", f"{link}_key": "key", f"{link}_id": "id"})
        posts = posts.join(other, on=["source", link], how="left", maintain_order="left")
    return posts.with_columns(
        is_repost=pl.col("repost_of").is_not_null() | pl.col("text").str.contains(r"^RT @\w+:"),
        scored_as=pl.coalesce("repost_of_key", "key"),
    )


def _entities(posts: pl.DataFrame) -> list[pl.DataFrame]:
    """The mentions, hashtags and links: those that a source lists, or else those of the text."""
    unlisted = posts.filter(pl.any_horizontal(pl.col(*_LISTS.values()).is_null())).select("key", "text")
    rows = [(key, *entity) for key, text in unlisted.iter_rows() for entity in entities(text)]
    read = pl.DataFrame(rows, schema={"key": pl.Int64, "kind": pl.String, "name": pl.String}, orient="row")
    tables = []
    for kind, column in _LISTS.items():
        listed = posts.filter(pl.col(column).list.len() > 0).select("key", name=column).explode("name")
        if kind == "handle":
            listed = listed.unnest("name").rename({"source_id": "account_id"})
        elif kind == "hashtag":
            listed = listed.with_columns(pl.col("name").str.to_lowercase())
        written = read.filter(kind=kind).join(
            posts.filter(pl.col(column).is_null()), on="key", how="semi", maintain_order="left"
        )
        found = pl.concat([listed, written.drop("kind")], how="diagonal").sort("key", maintain_order=True)
        tables.append(found.join(posts.select("key", "id", "source", "platform"), on="key", maintain_order="left"))
    return tables


def _edges(rows: pl.DataFrame, source: str, target: str) -> pl.DataFrame:
    return rows.select(source=source, target=target).drop_nulls().unique(maintain_order=True)


def project(snapshot: Snapshot) -> PropertyGraph:
    """The graph that docs/cypher.md describes."""
    posts = _linked(snapshot.posts)
    scored = posts.select(
        "id",
        pl.coalesce("native_id", "source_id").alias("source_id"),
        "text",
        pl.col("created_at").cast(pl.Datetime("us", "UTC")),
        *("is_repost", "reposts", "likes", "model"),
    ).hstack(findings(posts, snapshot.assessments, snapshot.reviews))
    handles, tags, urls = _entities(posts)
    people = People(posts, handles)
    counted = [own_network(scored, task) for task in TASKS]
    term_nodes, co_occurs, synonyms = term_tables([*snapshot.networks.values(), *counted])
    evidence = evidence_edges(posts, snapshot.assessments, term_nodes["id"])
    words = evidence_words(posts, snapshot.assessments, evidence)
    nodes = {
        "Account": people.nodes(),
        "Post": scored.join(words, on="id", how="left", maintain_order="left"),
        "Hashtag": tags.select(id="name", name="name").unique(maintain_order=True),
        "Url": urls.select(id="name", url="name", domain=pl.col("name").str.to_lowercase().str.extract(_DOMAIN)).unique(
            maintain_order=True
        ),
        "Term": term_nodes,
    }
    edges = {
        "POSTED": _edges(people.authors.join(posts, on="key", maintain_order="left"), "account", "id"),
        **{
            relation: _edges(posts.filter(pl.col("key") != pl.col(f"{link}_key")), "id", f"{link}_id")
            for relation, link in _LINKS.items()
        },
        "MENTIONS": _edges(people.mentions, "id", "account"),
        "TAGGED": _edges(tags, "id", "name"),
        "LINKS_TO": _edges(urls, "id", "name"),
        "EVIDENCE": evidence,
        "TARGETS": target_edges(posts, snapshot.assessments, people),
        "CO_OCCURS": co_occurs,
        "SYNONYM_OF": synonyms,
    }
    return PropertyGraph(snapshot.project, nodes, edges, snapshot.networks)
