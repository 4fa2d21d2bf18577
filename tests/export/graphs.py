"""Small property graphs for the tests of views and exports."""

import random
from dataclasses import replace
from datetime import timedelta

import polars as pl

from graphkit.graph.schema import RELATIONS, PropertyGraph
from graphkit.graph.terms import term_tables
from graphkit.graph.views import view
from graphkit.networks.network import Network, Stats
from tests.graph.corpora import NOON

ENDS = {"source": pl.String, "target": pl.String}
PROPERTIES = {"EVIDENCE": {"task": pl.String, "weight": pl.Float64}}


def post(key, author=None, **fields):
    return {"id": key, "author": author, "text": "some words", "is_repost": False} | fields


def make_graph(posts=(), *, names=None, networks=(), tasks=("threat", "extremism"), **links):
    """Accounts come from the posts' authors and from `names`. Each keyword is a relation's rows."""
    names = {row["author"]: row["author"] for row in posts if row["author"]} | (names or {})
    links["POSTED"] = [(row["author"], row["id"]) for row in posts if row["author"]]
    schema = {
        "id": pl.String,
        "text": pl.String,
        "created_at": pl.Datetime("us", "UTC"),
        "is_repost": pl.Boolean,
        "note": pl.String,
    }
    for task in tasks:
        schema |= {task: pl.Float64, f"{task}_flagged": pl.Boolean}
        schema |= {f"{task}_verdict": pl.String, f"{task}_reviewer": pl.String, f"{task}_reviewed_at": pl.Datetime}
    terms, pairs, synonyms = term_tables(networks)
    nodes = {
        "Account": pl.DataFrame(list(names.items()), {"id": pl.String, "name": pl.String}, orient="row"),
        "Post": pl.DataFrame(list(posts), schema),
        "Term": terms,
    }
    edges = {
        kind: pl.DataFrame(links.get(kind, []), ENDS | PROPERTIES.get(kind, {}), orient="row") for kind in RELATIONS
    }
    models = {network.name: network for network in networks if network.name not in tasks}
    return PropertyGraph("test", nodes, edges | {"CO_OCCURS": pairs, "SYNONYM_OF": synonyms}, models)


def counted(name, terms, pairs):
    def stats(counts):
        return {key: Stats(count, float(count)) for key, count in counts.items()}

    return Network(name, stats(terms), stats(pairs))


def hairball():
    """Ten topics of twenty words, each word tied to its whole topic and, far more strongly, to PRONOUNS."""
    draw = random.Random(0)
    topics = [[f"topic{topic}word{word}" for word in range(20)] for topic in range(10)]
    terms = {word: draw.randint(40, 90) for words in topics for word in words}
    pairs = {(a, b): draw.randint(3, 9) for words in topics for a in words for b in words if a < b}
    pairs |= {("PRONOUNS", word): draw.randint(20, 40) for word in terms}
    return counted("extnet", terms | {"PRONOUNS": 9000}, pairs | {("PRONOUNS", "PRONOUNS"): 4000})


THRNET = Network(
    "thrnet",
    {
        "PRONOUNS": Stats(90, -0.2),
        "kill": Stats(20, 2.0),
        "time": Stats(30, -0.5),
        "thanks": Stats(40, -3.0),
        "stab": Stats(4, 1.0),
    },
    {
        ("kill", "PRONOUNS"): Stats(15, 1.5),
        ("kill", "time"): Stats(5, -2.5),
        ("thanks", "PRONOUNS"): Stats(9, 0.0),
        ("kill", "kill"): Stats(3, 0.25),
    },
    {"slay": ("kill",)},
)


def busy_graph():
    """More terms and accounts than a default view keeps, with many draws in every ranking."""
    draw = random.Random(1)
    accounts = [f"user{number}" for number in range(250)]
    posts = [
        post(f"p{number}", draw.choice(accounts), threat=0.9, threat_flagged=draw.random() < 0.2)
        for number in range(600)
    ]
    return make_graph(
        posts,
        names=dict.fromkeys(accounts),
        networks=[hairball(), THRNET],
        REPLIES_TO=[(row["id"], draw.choice(posts[:40])["id"]) for row in posts[40:]],
        MENTIONS=[(row["id"], account) for row in posts for account in draw.sample(accounts, 2)],
        EVIDENCE=[(row["id"], f"thrnet:{word}", "threat", 1.0) for row in posts for word in ("kill", "stab")],
    )


# Each name, with the label that a reader should see.
AWKWARD = {
    "bell\x07\x00\uffff": "bell\ufffd\ufffd\ufffd",
    "bell\x08\x00\uffff": "bell\ufffd\ufffd\ufffd",
    "bell%07%00%EF%BF%BF": "bell%07%00%EF%BF%BF",
    "🔪 👩‍👩‍👧 مرحبا": "🔪 👩‍👩‍👧 مرحبا",
    "\"/><node id='x'> &amp; ]]>": "\"/><node id='x'> &amp; ]]>",
    'two\nlines\tapart\\"': 'two\nlines\tapart\\"',
    "$\\frac$ \\": "$\\frac$ \\",
    "\u202egnp.exe": "\ufffdgnp.exe",
    "<html><b>bold": "\u2060<html><b>bold",
}


def awkward():
    """Accounts with those names, each of which mentions and targets vic, an hour after the one before."""
    posts = [
        post(f"p{hour}", name, threat_flagged=True, created_at=NOON + timedelta(hours=hour))
        for hour, name in enumerate(AWKWARD)
    ]
    links = [(row["id"], "vic") for row in posts]
    shown = view(make_graph(posts, names={"vic": "vic"}, MENTIONS=links, TARGETS=links), "accounts")
    return replace(shown, nodes=shown.nodes.with_columns(kind=pl.lit("Account")))


def shuffled(graph, seed):
    def mix(tables):
        return {name: table.sample(fraction=1, shuffle=True, seed=seed) for name, table in tables.items()}

    return replace(graph, nodes=mix(graph.nodes), edges=mix(graph.edges))
