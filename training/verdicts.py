"""The encoder's logits for many texts, with no screen before it, kept on disk because they are slow to get."""

from pathlib import Path

import polars as pl

from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import COLUMNS
from graphkit.text.tokens import passages, tokenize
from graphkit.version import VERSION
from training.corpora import WORK


def with_logits(rows: pl.DataFrame, folder: Path) -> pl.DataFrame:
    """Add a `<column>_logit` for each output of the encoder in `folder`: the highest over a text's passages."""
    encoder = Encoder.load(folder)
    path = WORK / f"logits-{VERSION}-{encoder.digest[:12]}.parquet"
    schema = {f"{column}_logit": pl.Float32 for column in COLUMNS}
    known = pl.read_parquet(path) if path.exists() else pl.DataFrame(schema={"text": pl.String, **schema})
    for new in rows.select("text").unique().join(known, on="text", how="anti").iter_slices(10_000):
        found = encoder.logits(passages(tokenize(text)) for text in new["text"])
        known = pl.concat([known, new.hstack(pl.DataFrame(found, schema=schema, orient="row"))])
        known.write_parquet(path)
    return rows.join(known, on="text", how="left", maintain_order="left")
