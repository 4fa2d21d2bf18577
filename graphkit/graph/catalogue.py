"""The networks that a project has, each whole and measured."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from graphkit.graph.accounts import accounts, threats
from graphkit.graph.alike import alike_accounts, alike_posts
from graphkit.graph.comparing import Build, compared
from graphkit.graph.coordination import coordination
from graphkit.graph.drafts import Draft
from graphkit.graph.hashtags import hashtags
from graphkit.graph.measures import measured
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph, once, scored_tasks
from graphkit.graph.selection import during, in_group, post_table
from graphkit.graph.threads import threads
from graphkit.graph.words import model_terms, own_terms

CUTS = ("since", "until", "only", "compare", "against")


class Entry(NamedTuple):
    """How a network is built, and the options that it takes besides `seed`."""

    build: Build
    options: tuple[str, ...]


_FIXED = {
    "hashtags": Entry(hashtags, (*CUTS, "min_count")),
    "accounts": Entry(accounts, (*CUTS, "by")),
    "who-threatens-whom": Entry(threats, CUTS),
    "threads": Entry(threads, CUTS),
    "coordination": Entry(coordination, (*CUTS, "within", "min_count")),
    "similar-posts": Entry(alike_posts, CUTS),
    "similar-accounts": Entry(alike_accounts, CUTS),
}


def catalogue(graph: PropertyGraph) -> dict[str, Entry]:
    """The project's networks by name."""
    counted = (*CUTS, "window", "min_count", "weighting")
    own = {task: Entry(partial(own_terms, task=task), counted) for task in scored_tasks(graph)}
    return own | {name: Entry(partial(model_terms, network=name), ()) for name in sorted(graph.networks)} | _FIXED


def finished(graph: PropertyGraph, draft: Draft, seed: int) -> Draft:
    """`draft` with its view measured."""
    texts = post_table(graph) if draft.named_by is None else None
    view = measured(draft.view, centralities=draft.centralities, texts=texts, named_by=draft.named_by, seed=seed)
    return replace(draft, view=view)


def network(graph: PropertyGraph, entry: Entry, options: ViewOptions) -> Draft:
    """The network of the posts that `options` choose."""
    posts = during(post_table(graph), options.since, options.until)
    if options.only is not None:
        posts = in_group(graph, posts, options.only)
    if options.compare is None:
        return finished(graph, entry.build(graph, posts, options), options.seed)
    return finished(graph, compared(entry.build, graph, posts, options, options.compare), options.seed)


@once
def default_network(graph: PropertyGraph, name: str) -> Draft:
    """The network with no option given. The exports, the report and Cypher all ask for it."""
    return network(graph, catalogue(graph)[name], ViewOptions())
