"""An evaluation as one HTML page."""

import re
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files
from itertools import cycle
from typing import Any

import jinja2
import numpy as np

from graphkit.evaluation import figures
from graphkit.evaluation.comparison import MOST_MAPPED
from graphkit.evaluation.plan import TITLES
from graphkit.evaluation.results import BASELINE, Evaluation
from graphkit.export.characters import REPLACEMENT, UNPRINTABLE

# Paul Tol's muted scheme, which the colour-blind can tell apart, darkest first.
_COLOURS = "#332288 #cc6677 #117733 #999933 #44aa99 #aa4499 #882255 #88ccee #ddcc77".split()
_COLOURED = 6  # More lines than this cannot be followed.
_SIDE = 400  # Of a chart, in its own units.


def _points(across: Iterable[float], up: Iterable[float]) -> list[tuple[float, float]]:
    return [(round(float(x) * _SIDE, 1), round((1 - float(y)) * _SIDE, 1)) for x, y in zip(across, up, strict=True)]


def _lines(evaluation: Evaluation) -> list[dict[str, Any]]:
    colours, lines = iter(_COLOURS[:_COLOURED]), []
    for result in evaluation.results:
        if found := figures.curves(evaluation.truth, result.predictions):
            colour = None if result.model == BASELINE else next(colours, None)
            lines.append(
                {
                    "result": result,
                    "colour": colour,
                    "layer": 2 if colour else int(result.model == BASELINE),
                    "roc": _points([0, *figures.GRID], [0, *found.roc]),
                    "precision": _points(figures.GRID, found.precision),
                }
            )
    return lines


def _classes(evaluation: Evaluation) -> list[dict[str, Any]]:
    examples = evaluation.labelled.examples
    texts = [examples.take(np.flatnonzero(examples.labels == label)).texts for label in range(len(examples.classes))]
    return [
        {
            "name": name,
            "rows": len(own),
            "colour": colour,
            "words": list(words),
            "cloud": b64encode(figures.cloud(words, colour)).decode() if words else None,
        }
        for name, own, words, colour in zip(examples.classes, texts, figures.telling_words(texts), cycle(_COLOURS))
    ]


def _map(evaluation: Evaluation) -> dict[str, Any] | None:
    examples, seed = evaluation.labelled.examples, evaluation.plan.seed
    maker = next((result for result in evaluation.results if result.vectors is not None), None)
    shown = examples.take(
        evaluation.mapped if maker else np.random.default_rng(seed).permutation(len(examples))[:MOST_MAPPED]
    )
    points = figures.flattened(maker.vectors if maker else figures.tfidf_vectors(shown.texts), seed)
    if points is None:
        return None
    places = _points(*(0.03 + 0.94 * points.T))
    return {"maker": maker, "dots": list(zip(places, shown.labels.tolist(), shown.texts, strict=True))}


def render(evaluation: Evaluation) -> bytes:
    """It opens with `EVALUATION_OPENING`."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8")).render(
        evaluation=evaluation,
        titles=TITLES,
        baseline=BASELINE,
        side=_SIDE,
        leading=_COLOURED,
        lines=_lines(evaluation),
        classes=_classes(evaluation),
        map=_map(evaluation),
    )
    return re.sub(UNPRINTABLE, REPLACEMENT, page).encode(errors="replace")
