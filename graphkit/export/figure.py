"""A view as a picture for a paper. Lengths are in points, at the size at which it is meant to be printed."""

import io
import math
import re
import warnings
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import polars as pl
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from graphkit.errors import InputError
from graphkit.export.characters import REPLACEMENT, UNPRINTABLE
from graphkit.export.drawing import levels, ordered, place, ranks
from graphkit.export.openings import SVG_OPENING
from graphkit.graph.view import View

MOST_NODES = 500  # About a poster's worth.

# Okabe and Ito's colours, without the vermilion, which would read as a verdict on a whole community.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#F0E442")
_LOOKS = [(colour, marker) for marker in "oD" for colour in _COLOURS]
_OTHER = ("#D9D9D9", "o")
_DARK, _PLAIN, _LIGHT = "#333333", "#999999", "#BDBDBD"

_TYPE = 7.0  # The smallest that many journals accept.
_LINE = 1.2 * _TYPE
_RADII, _WIDTHS = (2.5, 8.5), (0.35, 1.4)
_MARGIN = 5.0  # Twice this is the shortest edge, which must show its arrow.
_MOST_SPREAD = 1.4
_BORDER, _KEY_ROW, _KEY_WIDTH, _KEY_COLUMNS = 4.0, 11.0, 160.0, 3
_LETTERS, _KEY_LETTERS = 22, 60
_DPI = 300
_WHY_EMPTY = (
    "The posts lack what it is made of, such as flags, authors or replies. Choose other posts or another graph."
)
_STYLE = {
    "font.size": _TYPE,
    "text.parse_math": False,
    # Text stays text, for an editor to change and for the reader's fonts to show in any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "graphkit",
}


class _Key(NamedTuple):
    """An entry of the legend: a marker, a line, or with no style a heading."""

    text: str
    style: dict[str, Any] | None = None


class _Places(NamedTuple):
    """Each node's centre, radius, and half the width of its label."""

    points: NDArray[np.float64]
    radii: NDArray[np.float64]
    halves: NDArray[np.float64]

    def clearance(self, node: int, other: int) -> float:
        """How far from a node its edge begins. An arrow that came from below would be hidden by the label."""
        across, up = (way := self.points[other] - self.points[node]) / np.hypot(*way)
        radius, half = self.radii[node], self.halves[node]
        if radius * abs(across) >= half * -up:
            return float(radius + 0.5)
        return float(min((radius + _LINE + 1) / -up, (half + 1) / max(abs(across), 1e-9)))


def write_figure(view: View, file: BinaryIO, form: str, sides: tuple[str, str] | None = None) -> None:
    """`form` is svg or png. `sides` names the two groups of a comparison."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, about = figure_of(view, sides), _short(view.description, len(view.description))
        if form == "png":
            figure.savefig(file, format=form, dpi=_DPI, metadata={"Software": "graphkit", "Description": about})
            return
        drawn = io.BytesIO()
        figure.savefig(drawn, format=form, metadata={"Creator": "graphkit", "Date": None, "Description": about})
        file.write(SVG_OPENING + drawn.getvalue().partition(b"<svg ")[2])


def figure_of(view: View, sides: tuple[str, str] | None = None) -> Figure:
    """The page grows with the graph, so that each label has room at full size."""
    if not 0 < view.nodes.height <= MOST_NODES:
        remedy = "Give a smaller --max-nodes, or draw it in Gephi." if view.nodes.height else _WHY_EMPTY
        raise InputError(f"A figure holds 1 to {MOST_NODES} nodes, and this graph has {view.nodes.height:,}. {remedy}")
    view = ordered(view)
    labels, counted = _labels(view.nodes)
    radii = np.interp(levels(view.nodes[view.size_by]), (0, 1), _RADII)
    # A node's box holds its marker and, under that, its label.
    halves = np.array([_width(label) / 2 for label in labels])
    boxes = np.column_stack([np.maximum(radii, halves), radii + _LINE / 2]) + _MARGIN
    centres = np.array(place(view, [(width, height) for width, height in boxes.tolist()]))
    # Short labels leave the page's width unused, and the edges need it.
    centres *= np.clip(_KEY_COLUMNS * _KEY_WIDTH / (np.ptp(centres, axis=0).max() + 2 * boxes.max()), 1, _MOST_SPREAD)
    low, high = (centres - boxes).min(axis=0) - _BORDER, (centres + boxes).max(axis=0) + _BORDER
    points = centres + np.array([0, _LINE / 2])

    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    looks, groups = _groups(view.nodes)
    for (x, y), radius, look, label in zip(points, radii, looks, labels, strict=True):
        axes.add_line(Line2D([x], [y], zorder=3, **_marker(look, radius)))
        backing = {"boxstyle": "round,pad=0.05", "facecolor": "white", "edgecolor": "none", "alpha": 0.75}
        axes.text(x, y - radius - _LINE / 2 - 0.5, label, ha="center", va="center_baseline", bbox=backing, zorder=4)
    others = [
        *_size_keys(view.nodes[view.size_by], radii),
        *_draw_edges(axes, view, _Places(points, radii, halves), sides),
    ]
    others += [_Key("2/9: flagged posts of those written", {"linestyle": ""})] if counted else []

    spare = max(0, _KEY_COLUMNS * _KEY_WIDTH + 2 * _BORDER - (high[0] - low[0])) / 2
    left, right = low[0] - spare, high[0] + spare
    bottom = _draw_legend(axes, groups, others, (left + right - _KEY_COLUMNS * _KEY_WIDTH) / 2, low[1])
    axes.set(xlim=(left, right), ylim=(bottom, high[1]))
    figure.set_size_inches((right - left) / 72, (high[1] - bottom) / 72)
    return figure


def _short(text: str, letters: int) -> str:
    text = " ".join(re.sub(UNPRINTABLE, REPLACEMENT, text).split())
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"


def _width(text: str) -> float:
    measured, _, _ = text_to_path.get_text_width_height_descent(text, FontProperties(size=_TYPE), ismath=False)
    return float(measured)


def _labels(nodes: pl.DataFrame) -> tuple[list[str], bool]:
    """An account that wrote something has its flagged posts out of all. Also whether there is such a one."""
    labels, counted = [], False
    for node in nodes.iter_rows(named=True):
        # Six digits tell a page's pseudonyms apart.
        label = _short(re.sub(r"(_\d{6})\d{12}\b", r"\1…", node["label"] or ""), _LETTERS)
        if node.get("kind") == "Account" and node.get("posts") and node.get("flagged_posts") is not None:
            label, counted = f"{label} {node['flagged_posts']:,}/{node['posts']:,}", True
        labels.append(label)
    return labels, counted


def _marker(look: tuple[str, str], radius: float) -> dict[str, Any]:
    colour, marker = look
    # A diamond's size is that of its side. This gives it nearly the circle's area, within the box's margin.
    size = 2 * radius * (0.82 if marker == "D" else 1)
    return {"marker": marker, "markersize": size, "color": colour, "mec": _DARK, "mew": 0.3, "linestyle": ""}


def _groups(nodes: pl.DataFrame) -> tuple[list[tuple[str, str]], list[_Key]]:
    """Each node's look, by its kind where there are several and otherwise by its community, and their legend."""
    by_kind = "kind" in nodes and nodes["kind"].drop_nulls().n_unique() > 1
    groups, names = (nodes["kind"],) * 2 if by_kind else (nodes["community"], nodes["community_name"])
    looks, named = [], {}
    for rank, group, name in zip(ranks(groups).tolist(), groups, names, strict=True):
        rank = len(_LOOKS) if group is None else min(rank, len(_LOOKS))
        looks.append((*_LOOKS, _OTHER)[rank])
        named[rank] = "other" if rank == len(_LOOKS) else name if by_kind else f"{group}: {name}" if name else group
    keys = [_Key(str(named[rank]), _marker((*_LOOKS, _OTHER)[rank], 3.5)) for rank in sorted(named)]
    return looks, [_Key("Kind" if by_kind else "Community"), *keys]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _size_keys(values: pl.Series, radii: NDArray[np.float64]) -> list[_Key]:
    ends = sorted({int(radii.argmin()), int(radii.argmax())}, key=lambda node: radii[node])
    keys = [_Key(_number(values[node] or 0), _marker(("white", "o"), radii[node])) for node in ends]
    return [_Key(f"Size: {values.name.replace('_', ' ')} (log scale)"), *keys]


def _draw_edges(axes: Axes, view: View, places: _Places, sides: tuple[str, str] | None) -> list[_Key]:
    """One line for all the relations from a node to another, as wide as the heaviest. Returns their legend."""
    stress = pl.col(view.stress_by).fill_null(0) if view.stress_by else pl.lit(0)
    lines = pl.DataFrame(view.ends(), ["first", "last"], orient="row")
    lines = lines.hstack(view.edges.select("weight", stress=stress)).filter(pl.col("first") != pl.col("last"))
    lines = lines.group_by("first", "last").agg(pl.col("weight").max(), stress=pl.col("stress").sum() > 0)
    lines = lines.sort("stress", "first", "last")
    if lines.is_empty():
        return []
    widths = np.interp(levels(lines["weight"]), (0, 1), _WIDTHS)
    light = _LIGHT if view.stress_by else _PLAIN
    for (first, last, _, stressed), width in zip(lines.iter_rows(), widths, strict=True):
        line = FancyArrowPatch(
            places.points[first],
            places.points[last],
            arrowstyle="-|>,head_length=3,head_width=1.2" if view.directed else "-",
            # Bent, so that a tie and its answer lie apart.
            connectionstyle="arc3,rad=0.08",
            shrinkA=places.clearance(first, last),
            shrinkB=places.clearance(last, first),
            linewidth=width,
            color=_DARK if stressed else light,
        )
        axes.add_artist(line)
    least, most = lines["weight"].sort().gather([0, -1])
    keys = [_Key("Edges"), _Key(f"weight {_number(least)}", {"color": light, "linewidth": _WIDTHS[0]})]
    keys += [_Key(f"weight {_number(most)}", {"color": light, "linewidth": _WIDTHS[1]})] if most > least else []
    if sides:
        keys.append(_Key("Greater share of the weight in"))
        keys += [_Key(side, {"color": shade}) for side, shade in zip(sides, (_DARK, light), strict=True)]
    elif lines["stress"].any():
        keys.append(_Key("holds a flagged post", {"color": _DARK}))
    return keys


def _draw_legend(axes: Axes, groups: list[_Key], others: list[_Key], left: float, top: float) -> float:
    """The groups in two columns, and the rest in a third. Returns the foot of the page."""
    heading, *entries = groups
    half, bottom = math.ceil(len(entries) / 2), top
    for number, keys in enumerate(([heading, *entries[:half]], [_Key(""), *entries[half:]], others)):
        x, y = left + number * _KEY_WIDTH, top
        for text, look in keys:
            height = max(_KEY_ROW, (look or {}).get("markersize", 0) + 2)
            y, middle = y - height, y - height / 2
            indent = 22 if look and (look.get("marker") or look.get("linestyle") != "") else 0
            if indent and look:
                across = [x + 9] if "marker" in look else [x + 1, x + 17]
                axes.add_line(Line2D(across, [middle] * len(across), **look))
            text = _short(text, _KEY_LETTERS)
            while indent + _width(text) > _KEY_WIDTH - _MARGIN:
                text = text.rpartition(", ")[0] or _short(text, len(text) - 1)
            axes.text(x + indent, middle, text, va="center_baseline", weight="normal" if look else "bold")
        bottom = min(bottom, y)
    return bottom - _BORDER
