"""Small graphs of invented threads."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from graphkit.graph.schema import PropertyGraph

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
_TIME = pl.Datetime("us", "UTC")
_POSTS = {"id": pl.String, "text": pl.String, "created_at": _TIME, "is_repost": pl.Boolean}
_POSTS |= {"reposts": pl.Int64, "likes": pl.Int64, "parent": pl.String, "author": pl.String}
_ACCOUNTS = {"id": pl.String, "created_at": _TIME, "verified": pl.Boolean}
_ACCOUNTS |= dict.fromkeys(("followers", "following", "total_posts", "listed"), pl.Int64)

ACCOUNTS = [
    {"id": "new", "created_at": NOON, "verified": False, "followers": 0, "following": 0, "total_posts": 3, "listed": 0},
    {"id": "old", "created_at": NOON - timedelta(900), "verified": True, "followers": 9000, "following": 10}
    | {"total_posts": 5000, "listed": 40},
    {"id": "unknown"},
]


def post(name, parent=None, minute=None, text="Some words", **more):
    time = None if minute is None else NOON + timedelta(minutes=minute)
    return {"id": name, "parent": parent, "created_at": time, "text": text, "is_repost": False, **more}


def graph_of(posts):
    """The graph, and vectors that say nothing."""
    rows = pl.DataFrame(posts, schema=_POSTS)
    edges = {
        "POSTED": rows.select(source="author", target="id").drop_nulls(),
        "REPLIES_TO": rows.select(source="id", target="parent").join(rows.select(target="id"), on="target"),
    }
    nodes = {"Post": rows.drop("parent", "author"), "Account": pl.DataFrame(ACCOUNTS, schema=_ACCOUNTS)}
    return PropertyGraph("invented", nodes, edges, {}), np.full((len(rows), 384), 384**-0.5, np.float16)


def threads(tell, count=36):
    """A graph, its vectors, labels and events. Rumours differ from the others only by `tell`."""
    posts, labels, events = [], {}, {}
    for number in range(count):
        root, rumour = f"t{number}", number % 2 == 0
        labels[root], events[root] = rumour, "abc"[number % 3]
        text = "Reports say the mill is burning" if rumour and tell == "text" else "We love the new mill"
        posts.append(post(root, None, 0, text, author="new" if rumour and tell == "profile" else "old"))
        for place in range(1, 4):
            parent = f"{root}-{place - 1}" if rumour and tell == "shape" and place > 1 else root
            posts.append(post(f"{root}-{place}", parent, place))
    return *graph_of(posts), labels, events
