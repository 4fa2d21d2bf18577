"""Hand posts to a labeller in numbered batches, and take the verdicts back as set, id and label.

    python -m training.rounds deal CHOSEN.csv FOLDER    # a table of set and id becomes FOLDER/NN.txt
    python -m training.rounds collect FOLDER LABELS.csv  # from the FOLDER/NN.labels written beside them

A line of NN.labels is the post's number and its verdict: `-`, `?` for unclear, or any of the letters T, E
and R. E is followed by the first three letters of its purpose, type and emotion: `17 TE rad rel ang`.
A round on rumours is taken back with `collect-rumours`, and its verdicts are `U`, `H`, `-` and `?`.
"""

import html
import re
import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

from graphkit.detection.heads import FACETS
from graphkit.text.tokens import URL
from training.corpora import posts, share
from training.examples import LETTERS

BATCH = 250


def deal(chosen: pl.DataFrame, folder: Path) -> None:
    """Write the posts shuffled and bare, so that the labeller sees neither their source nor any score."""
    rows = chosen.select("set", "id").unique().join(posts(), on=["set", "id"]).sort(share("id", "deal"), "id")
    folder.mkdir(parents=True)
    rows.select("set", "id").write_csv(folder / "key.csv")
    for number, batch in enumerate(rows.iter_slices(BATCH)):
        texts = (" ".join(re.sub(URL, "[URL]", html.unescape(text)).split()) for text in batch["text"])
        lines = [f"{place} {text}\n" for place, text in enumerate(texts, 1)]
        (folder / f"{number:02}.txt").write_text("".join(lines), encoding="utf-8")


def _verdict(code: str, *facets: str) -> dict[str, object]:
    if not re.fullmatch(r"[-?]|[TER]+", code) or len(facets) != (len(FACETS) if "E" in code else 0):
        raise ValueError(f"not a verdict: {code} {facets}")
    named = {
        facet: {value[:3]: value for value in values}[short]
        for (facet, values), short in zip(FACETS.items(), facets, strict=False)
    }
    flags = {head: int(letter in code) for head, letter in LETTERS.items()}
    return {"unclear": int(code == "?"), **flags, **dict.fromkeys(FACETS), **named}


def _rumour(code: str) -> dict[str, object]:
    return {"rumour": {"U": 1.0, "H": 0.5, "-": 0.0, "?": None}[code]}


def collect(folder: Path, verdict: Callable[..., dict[str, object]] = _verdict) -> pl.DataFrame:
    """The verdicts of every finished batch. A batch must have one for each of its posts, in order."""
    rows = []
    for number, batch in enumerate(pl.read_csv(folder / "key.csv", infer_schema=False).iter_slices(BATCH)):
        path = folder / f"{number:02}.labels"
        if path.exists():
            lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
            if [line[0] for line in lines] != [str(n + 1) for n in range(batch.height)]:
                raise ValueError(f"{path} must number its verdicts from 1 to {batch.height}")
            rows += [key | verdict(*line[1:]) for key, line in zip(batch.to_dicts(), lines, strict=True)]
    return pl.DataFrame(rows, infer_schema_length=None).sort("set", "id")


if __name__ == "__main__":
    command, source, target = sys.argv[1:]
    if command == "deal":
        deal(pl.read_csv(source, infer_schema=False), Path(target))
    elif command == "collect-rumours":
        collect(Path(source), _rumour).drop_nulls().write_csv(target)
    else:
        collect(Path(source)).write_csv(target)
