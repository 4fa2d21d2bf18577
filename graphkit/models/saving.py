"""A saved model's folder: the model's own files, and a manifest that says what they are."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from graphkit.errors import GraphkitError, InputError, ModelError
from graphkit.version import VERSION

MANIFEST = "graphkit-model.json"
FORMAT = 1


class _Format(msgspec.Struct):
    format: int


class Manifest(_Format):
    graphkit: str
    name: str
    task: str
    classes: tuple[str, ...]
    harmless: tuple[str, ...]
    calibration: tuple[float, float]
    threshold: float
    english: bool
    files: dict[str, str]
    """The SHA-256 of each of the model's files."""


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digests(folder: Path) -> dict[str, str]:
    return {path.name: _file_digest(path) for path in sorted(folder.iterdir())}


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"Cannot write {folder}: {error.strerror}. Choose a writable place with room.") from error


def check_folder(folder: Path) -> None:
    """Raise unless a model can be saved as `folder`: it is new, empty, or holds an earlier one and nothing else."""
    with _writing(folder):
        try:
            ours = {MANIFEST, *msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).files}
        except OSError, msgspec.MsgspecError:
            ours = set()
        if folder.exists() and (not folder.is_dir() or {path.name for path in folder.iterdir()} - ours):
            raise InputError(f"{folder} holds something other than a saved model, and will stay. Give a new folder.")
        tempfile.TemporaryFile(dir=next(parent for parent in folder.resolve().parents if parent.exists())).close()


@contextmanager
def whole_folder(folder: Path, facts: Mapping[str, Any]) -> Iterator[Path]:
    """An empty folder that gets its manifest and takes the place of `folder` when the block ends well.

    Only its owner can read it, because a vocabulary holds words of the posts.
    """
    check_folder(folder)
    with _writing(folder):
        target = folder.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=f".{target.name}-", dir=target.parent))
        earlier = aside.with_name(f"{aside.name}-earlier")
        try:
            yield aside
            manifest = {"format": FORMAT, "graphkit": VERSION, **facts, "files": file_digests(aside)}
            (aside / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
            check_folder(folder)
            if target.exists():
                target.rename(earlier)
            aside.rename(target)
            shutil.rmtree(earlier, ignore_errors=True)
        finally:
            shutil.rmtree(aside, ignore_errors=True)


@contextmanager
def opened(folder: Path) -> Iterator[tuple[Manifest, str]]:
    """The manifest of a folder whose files are as they were written, and their digest."""
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a saved model: it has no {MANIFEST}. Give the folder that `train` wrote.")
    try:
        data = (folder / MANIFEST).read_bytes()
        if (found := msgspec.json.decode(data, type=_Format).format) != FORMAT:
            raise ModelError(f"{folder} has model format {found}, and this graphkit reads {FORMAT}. Upgrade graphkit.")
        manifest = msgspec.json.decode(data, type=Manifest)
        for name, digest in manifest.files.items():
            if not (folder / name).is_file() or Path(name).name != name or _file_digest(folder / name) != digest:
                raise ValueError(f"{name} is missing or has changed")
        yield manifest, digest_of(manifest.files)
    except GraphkitError:
        raise
    # Each library that reads a part has errors of its own for a foreign file.
    except Exception as error:
        raise ModelError(f"The model in {folder} is damaged ({error}). Copy it again, or train it again.") from None
