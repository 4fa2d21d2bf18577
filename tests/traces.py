"""Searching the files of a folder for what must not be there."""

import zipfile
from pathlib import Path

import polars as pl


def unpacked(path):
    """The saved tables are compressed, so a search of their bytes would prove nothing."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = map(archive.read, archive.namelist())
        return b"".join(pl.read_parquet(data).write_csv().encode() if data[:4] == b"PAR1" else data for data in members)


def found_in(folder, traces):
    data = b"".join(map(unpacked, filter(Path.is_file, folder.rglob("*")))).lower()
    return [trace for trace in traces if trace in data]
