"""How a view looks: its sizes, colours and positions."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphkit.graph.layout import Box, Point, Ties, layout
from graphkit.graph.measures import damped
from graphkit.graph.view import EDGE, View

Colour = tuple[int, int, int]

# Pale enough to carry black labels. There is no red, which would read as a verdict on a whole community.
_PALETTE: tuple[Colour, ...] = (
    (110, 170, 225),
    (240, 200, 90),
    (115, 195, 135),
    (180, 150, 220),
    (95, 205, 205),
    (200, 165, 130),
    (190, 215, 100),
    (230, 175, 220),
    (135, 145, 230),
    (160, 175, 120),
    (175, 220, 245),
    (175, 230, 195),
)
_GREY: Colour = (185, 185, 185)
_DARK: Colour = (50, 50, 50)

# Radii. Gephi's import stretches them to run from 4 to 100, and a label grows with its node, so all the
# least nodes would be illegible. Giving just one of them the 4 leaves nothing to stretch.
_ANCHOR, _SMALLEST, _LARGEST = 4.0, 36.0, 100.0
_MARGIN = 20.0
_LETTER, _CAPITAL = 1.3, 1.8  # Widths in radii of the node, measured on Gephi's drawings in its default font.
_MOST_LETTERS = 24  # One very long label should not push everything else away.
_MOST_LABELLED = 2_000  # Beyond this nobody shows all labels at once, so they get no room.
_MOST_PLACED = 10_000  # So many take 4 s, and the time grows faster than the nodes.


@dataclass(frozen=True)
class Drawing:
    """A view's tables in a fixed order, and the look of each row."""

    nodes: pl.DataFrame
    edges: pl.DataFrame
    sizes: list[float]
    positions: list[Point]
    """Empty for a graph that is too large to lay out."""
    node_colours: list[Colour]
    edge_colours: list[Colour]


def ordered(view: View) -> View:
    """`view` with its rows in a fixed order, so that nothing depends on the order in which they came."""
    return replace(view, nodes=view.nodes.sort("id"), edges=view.edges.sort(EDGE))


def draw(view: View) -> Drawing:
    """Lay out and colour a measured view."""
    view = ordered(view)
    nodes, ends = view.nodes, view.ends()
    groups = ranks(nodes["community"])
    sizes = _sizes(levels(nodes[view.size_by]), np.bincount(ends.ravel(), minlength=nodes.height))

    shades, grey, dark = (*_PALETTE, _GREY, _DARK), len(_PALETTE), len(_PALETTE) + 1
    colours = np.where(nodes["community"].is_null(), grey, groups.clip(max=grey))
    if view.stress_by:
        edge_colours = np.where(view.edges[view.stress_by].fill_null(0) > 0, dark, grey)
    else:
        edge_colours = np.where(groups[ends[:, 0]] == groups[ends[:, 1]], colours[ends[:, 0]], grey)
    positions = place(view, _boxes(nodes["label"], sizes)) if nodes.height <= _MOST_PLACED else []
    node_shades, edge_shades = ([shades[one] for one in found.tolist()] for found in (colours, edge_colours))
    return Drawing(nodes, view.edges, sizes, positions, node_shades, edge_shades)


def ranks(groups: pl.Series) -> NDArray[np.int64]:
    """For each node, its group's place by the members that are shown, from 0. Nodes of no group follow, each alone."""
    group, row = pl.col("group"), pl.int_range(pl.len())
    members = pl.when(group.is_null()).then(0).otherwise(pl.len().over(group).cast(pl.Int64))
    key = pl.struct(members=-members, group=group, alone=pl.when(group.is_null()).then(row).otherwise(0))
    return groups.to_frame("group").select(key.rank("dense").cast(pl.Int64) - 1).to_series().to_numpy()


def levels(values: pl.Series) -> NDArray[np.float64]:
    """From 0 for the least value to 1 for the greatest, on a log scale."""
    found = damped(values.fill_null(0).clip(0).to_numpy())
    return (found - found.min()) / np.ptp(found) if found.size and np.ptp(found) else np.zeros(found.size)


def place(view: View, boxes: list[Box]) -> list[Point]:
    """A position for each node, at which its box overlaps no other."""
    pairs = pl.DataFrame(np.sort(view.ends()), ["first", "last"], orient="row").with_columns(view.edges["weight"])
    pairs = pairs.filter(pl.col("first") != pl.col("last")).group_by("first", "last", maintain_order=True).sum()
    ties: Ties = dict(zip(pairs["first", "last"].iter_rows(), damped(pairs["weight"]).tolist(), strict=True))
    return layout(boxes, ties, ranks(view.nodes["community"]).tolist())


def _sizes(shares: NDArray[np.float64], degrees: NDArray[np.int64]) -> list[float]:
    sizes: list[float] = (_SMALLEST + (_LARGEST - _SMALLEST) * shares).tolist()
    if shares.any():
        sizes[np.lexsort((degrees, shares))[0]] = _ANCHOR
    return sizes


def _boxes(labels: pl.Series, sizes: list[float]) -> list[Box]:
    shown = labels.fill_null("").str.head(_MOST_LETTERS if len(sizes) <= _MOST_LABELLED else 0)
    widths = shown.str.len_chars() * _LETTER + shown.str.count_matches(r"\p{Lu}") * (_CAPITAL - _LETTER)
    return [(size * max(1, width / 2) + _MARGIN, size + _MARGIN) for size, width in zip(sizes, widths, strict=True)]
