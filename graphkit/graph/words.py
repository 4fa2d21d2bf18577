"""Term networks: those counted from the project's flagged posts, and the model's."""

import polars as pl

from graphkit.graph.backbone import Pruning
from graphkit.graph.drafts import Draft, tally
from graphkit.graph.naming import can_name
from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph, once
from graphkit.graph.selection import originals
from graphkit.graph.terms import term_ids
from graphkit.graph.view import EDGE, View
from graphkit.networks.counting import pair_table
from graphkit.text.scraps import without_scraps
from graphkit.text.targets import is_target
from graphkit.text.tokens import terms_of

LEAST_WEIGHT = 0.001  # Gephi drops an edge of weight 0. This is too little to move a layout.
DRAWN_WEIGHT = pl.max_horizontal(pl.col("signed_weight").abs(), LEAST_WEIGHT)

_BACKGROUND = 1_500_000  # Characters of unflagged text: about 15,000 tweets, which take about a second to read.
_AT_ONCE = 10_000  # Texts in Python's hands, where they take several times their room in a table.
_PAIR = ("first", "second")
_ARROW = "An edge runs from the earlier word to the later."


@once
def _read(graph: PropertyGraph) -> list[pl.DataFrame]:
    """Each `text` that was tokenised so far, with its `terms`. Tasks, periods and groups share many."""
    return [pl.DataFrame(schema={"text": pl.String, "terms": pl.String})]


def _with_terms(graph: PropertyGraph, texts: pl.Series) -> pl.DataFrame:
    """Each distinct `text`, and its `terms` with tabs between them."""
    read, distinct = _read(graph), texts.unique().to_frame("text")
    for new in distinct.join(pl.concat(read), on="text", how="anti").iter_slices(_AT_ONCE):
        words = new.select(without_scraps(pl.col("text"))).to_series()
        read.append(new.with_columns(terms=pl.Series(["\t".join(terms_of(text)) for text in words], dtype=pl.String)))
    return distinct.join(pl.concat(read).unique("text"), on="text")


class _Counts:
    """The terms and pairs of some posts. Each wording counts once, however often it was posted."""

    def __init__(self, graph: PropertyGraph, texts: pl.Series, window: int, term: pl.Categorical) -> None:
        read = _with_terms(graph, texts)
        wordings = read.select("terms").unique().with_row_index("wording")
        self.texts = read.join(wordings, on="terms").drop("terms")
        self.wordings = wordings.height
        pairs, terms = [], []
        for start in range(0, wordings.height or 1, _AT_ONCE):
            part = wordings.slice(start, _AT_ONCE).select("wording", term=pl.col("terms").str.split("\t"))
            found = pair_table(part["term"].to_list(), window)
            pairs.append(found.select(pl.col(_PAIR).cast(term), wording=pl.col("post") + start))
            terms.append(part.explode("term").filter(pl.col("term") != "").cast({"term": term}))
        self.pairs, self.terms = pl.concat(pairs), pl.concat(terms)


def _background(posts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Posts drawn by their texts' hashes, so that neither their order nor their copies matter."""
    drawn = posts.with_columns(lot=pl.col("text").hash(seed)).unique("lot").sort("lot")
    return drawn.filter(pl.col("text").str.len_chars().cum_sum() <= _BACKGROUND)


def _log_odds(rows: pl.DataFrame, others: pl.DataFrame, sizes: tuple[int, int], by: tuple[str, ...]) -> pl.DataFrame:
    """Add the log odds ratio of being in a flagged wording, with Haldane's half added to each count."""
    found = others.join(rows, on=by, how="semi").unique().group_by(by).len("elsewhere")

    def odds(column: str, size: int) -> pl.Expr:
        count = pl.col(column).fill_null(0).cast(pl.Float64)
        return ((count + 0.5) / (size - count + 0.5)).log()

    ratio = pl.when(sizes[1] > 0).then(odds("wordings", sizes[0]) - odds("elsewhere", sizes[1]))
    return rows.join(found, on=by, how="left").with_columns(log_odds=ratio.round(4)).drop("wordings", "elsewhere")


def _npmi() -> pl.Expr:
    """Normalised pointwise mutual information (Bouma, 2009), over all the pairs that were seen."""
    count = pl.col("count")
    joint, first, second = (part / count.sum() for part in (count, *(count.sum().over(end) for end in _PAIR)))
    return pl.when(joint < 1).then((joint / (first * second)).log() / -joint.log()).otherwise(1.0).round(4)


def own_terms(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions, *, task: str) -> Draft:
    """The terms of the posts that are flagged for `task`."""
    flag = pl.col(f"{task}_flagged")
    flagged = originals(graph, posts.filter(flag))
    # One draw serves every task, unless so much is flagged that it would leave too little.
    pool = posts if 2 * flagged.height < posts.height else posts.filter(~flag)
    others = _background(pool.select("text", flag).head(pool.height if flagged.height else 0), options.seed)
    term = pl.Categorical(pl.Categories.random())
    ours, theirs = (_Counts(graph, rows["text"], options.window, term) for rows in (flagged, others.filter(~flag)))
    sizes = (ours.wordings, theirs.wordings)
    # The paper's minimum of 3 came from 1,000 threats, and would leave nothing of a few dozen.
    min_count = options.min_count or (1 if ours.wordings < 50 else 2 if ours.wordings < 500 else 3)

    counts = {"count": pl.len().cast(pl.Int64), "wordings": pl.n_unique("wording")}
    nodes = ours.terms.group_by("term").agg(**counts).filter(pl.col("count") >= min_count)
    nodes = _log_odds(nodes, theirs.terms, sizes, ("term",)).with_columns(id=term_ids(pl.lit(task), "term"))
    often = [pl.col("count") >= min_count, *(pl.col(end).is_in(nodes["term"].implode()) for end in _PAIR)]
    edges = ours.pairs.group_by(_PAIR).agg(**counts).with_columns(npmi=_npmi()).filter(often)
    edges = _log_odds(edges, theirs.pairs, sizes, _PAIR).with_columns(
        source=term_ids(pl.lit(task), "first"), target=term_ids(pl.lit(task), "second"), kind=pl.lit("CO_OCCURS")
    )

    worded = flagged.join(ours.texts, on="text").select("post", "wording")
    node_posts = _behind(nodes, ours.terms, worded, ("term",), ("id",))
    edge_posts = _behind(edges, ours.pairs, worded, _PAIR, EDGE)
    nodes = nodes.select(
        "id",
        label=pl.col("term").cast(pl.String),
        is_target=pl.Series(map(is_target, nodes["term"]), dtype=pl.Boolean),
        count="count",
        weight=pl.col("count").cast(pl.Float64),
        log_odds="log_odds",
    ).join(tally(node_posts, flagged, ("id",)).drop("flagged_posts"), on="id")
    edges = (
        edges.select(*EDGE, "count", "npmi", "log_odds")
        .with_columns(signed_weight=pl.col(options.weighting.replace("-", "_")).cast(pl.Float64))
        .with_columns(weight=DRAWN_WEIGHT)
        .join(tally(edge_posts, flagged).drop("flagged_posts"), on=EDGE)
    )
    against = f"against {sizes[1]:,} unflagged ones" if sizes[1] else "absent, as there is no unflagged one"
    view = View(
        f"The {task} term network, from {sizes[0]:,} flagged wordings. Log odds are {against}. {_ARROW} Its weight "
        f"is the {options.weighting}. Size shows count, and colour shows community.",
        nodes,
        edges,
        size_by="count",
        node_posts=node_posts,
        edge_posts=edge_posts,
    )
    telling = pl.col("count") * pl.col("log_odds").fill_null(1)
    rank = telling if options.weighting == "log-odds" else pl.col("count")
    pruning = Pruning([rank], pl.col("signed_weight"), thin_hubs=True)
    return Draft(view, pruning, named_by=_naming(nodes, telling))


def _naming(nodes: pl.DataFrame, lead: pl.Expr) -> pl.Expr:
    return pl.when(pl.col("label").is_in(list(filter(can_name, nodes["label"])))).then(lead)


def _behind(
    kept: pl.DataFrame, seen: pl.DataFrame, worded: pl.DataFrame, by: tuple[str, ...], key: tuple[str, ...]
) -> pl.LazyFrame:
    """The posts of each term or pair that was kept. They are held as numbers, at a quarter of the memory."""
    kept = kept.select(*by, *key).with_row_index("row")
    held = seen.join(kept, on=by).select("row", "wording").unique()
    return held.lazy().join(kept.lazy(), on="row").join(worded.lazy(), on="wording").select(*key, "post")


def model_terms(graph: PropertyGraph, posts: pl.DataFrame, options: ViewOptions, *, network: str) -> Draft:
    """One of the model's networks. A term's posts are those that it is evidence for."""
    words = graph.nodes["Term"].filter(network=network)
    words = words.select("id", pl.col("text").alias("label"), "is_target", "count", "weight")
    inside = pl.col("source").is_in(words["id"].implode())
    edges = graph.edges["CO_OCCURS"].filter(inside)
    edges = edges.select("source", "target", "count", signed_weight="weight", kind=pl.lit("CO_OCCURS"))
    synonyms = graph.edges["SYNONYM_OF"].filter(inside).with_columns(kind=pl.lit("SYNONYM_OF"), weight=LEAST_WEIGHT)
    nodes = words.drop_nulls("count")
    counted = nodes["count"].cast(pl.Float64).equals(nodes["weight"])
    size_by = "count" if counted else "peak_weight"
    if not counted:
        nodes = nodes.join(_peak_weights(nodes, edges), on="id")
    evidence = graph.edges["EVIDENCE"].lazy().select(id="target", post="source")
    view = View(
        f"The {network} term network. {_ARROW} Size shows {size_by}, and colour shows community.",
        nodes,
        edges.with_columns(weight=DRAWN_WEIGHT),
        size_by=size_by,
        node_posts=evidence.join(nodes.lazy(), on="id", how="semi"),
    )
    size = pl.col(size_by)
    pruning = Pruning([pl.when(size > 0).then(size)], pl.col("signed_weight"), thin_hubs=True)
    aside = (words.filter(pl.col("count").is_null()), synonyms)
    return Draft(view, pruning, named_by=_naming(nodes, size), aside=aside)


def _peak_weights(nodes: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """The most that each term adds to a score, alone or in a pair. PRONOUNS counts only in pairs."""
    pairs = [edges.select(id=end, peak_weight="signed_weight") for end in ("source", "target")]
    return pl.concat([nodes.select("id", peak_weight="weight"), *pairs]).group_by("id").max()
