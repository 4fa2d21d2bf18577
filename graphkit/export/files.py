"""Putting an export's file in place."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graphkit.errors import GraphkitError, InputError
from graphkit.export.openings import OPENINGS, opens_with

UNFINISHED = ".graphkit-*.tmp"


def check_destination(path: Path, ours: Callable[[Path], bool] | None = None) -> None:
    """Raise `InputError` unless `path` is free or holds an earlier export. Its folder need not exist yet.

    `ours` tells an earlier export from another file. By default its opening bytes do.
    """
    with _explained(path):
        target = path.resolve()
        if target.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        # Reading a pipe or a terminal would wait for ever.
        if target.exists() and not (target.is_file() and (ours(target) if ours else opens_with(target, *OPENINGS))):
            raise InputError(
                f"{path} exists and may hold someone's work, so it will not be overwritten. "
                "Move it away or choose another name."
            )
        folder = next(parent for parent in target.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise InputError(f"Cannot write {path}: {folder} is not a writable folder. Choose another place.")


@contextmanager
def whole_file(path: Path, ours: Callable[[Path], bool] | None = None) -> Iterator[BinaryIO]:
    """A file that appears at `path` when the block ends without an error, and otherwise leaves no trace.

    It replaces only an earlier export. Missing folders are made.
    """
    check_destination(path, ours)
    with _explained(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # Not `tempfile`, whose files only their owner can read.
        aside = target.with_name(UNFINISHED.replace("*", secrets.token_hex(8)))
        try:
            with aside.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, aside)
                yield file
                file.flush()
                os.fsync(file.fileno())
            # Someone may have saved a file there during a long layout.
            check_destination(path, ours)
            aside.replace(target)
        finally:
            aside.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraphkitError(
            f"Cannot write {path}: {error.strerror or error}. Check that the disk has room, that you may "
            "write there, and that no other program has the file open."
        ) from error
