"""Parquet, a batch at a time."""

import io

from graphkit.readers.columns import find_columns
from graphkit.readers.options import Options
from graphkit.readers.platforms import MARKS
from graphkit.readers.problems import Records
from graphkit.readers.streams import Content, check_expansion, damaged
from graphkit.readers.tables import check_header

_BATCH = 10_000


def read_parquet(content: Content, options: Options) -> Records:
    """Each row with its number."""
    import polars as pl

    file = content.whole()
    packed, size, done = file.seek(0, io.SEEK_END), 0, 0
    file.seek(0)
    try:
        table = pl.scan_parquet(file)
        schema = table.collect_schema()
        # A platform's records may keep their text further in.
        texts = find_columns(tuple(schema), options)["text"]
        if texts or MARKS.isdisjoint(schema):
            check_header(schema.names(), options)
        # Some writers do not mark their strings as such.
        table = table.with_columns(
            pl.nth(schema.names().index(name)).cast(pl.String) for name in texts if schema[name] == pl.Binary
        )
        for batch in table.collect_batches(chunk_size=_BATCH, lazy=True):
            check_expansion(size := size + int(batch.estimated_size()), packed)
            yield from enumerate(batch.iter_rows(named=True), done + 1)
            done += batch.height
    except pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError:
        raise damaged("Parquet") from None
