"""Dividing an input among reading tasks."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from graphkit.errors import InputError
from graphkit.readers.archives import file_member, folder_members
from graphkit.readers.files import STANDARD_INPUT, check_file, source_name
from graphkit.readers.folders import group_members
from graphkit.readers.options import Options
from graphkit.readers.problems import Problem
from graphkit.store import record, shares

# Small files are read together, until they come to about one share of tweets or to this many.
_BYTES, _FILES = 2_000_000, 500

Sizes = dict[str, int | None]
"""Some files' absolute paths and sizes. One that the client cannot read has no size."""


@dataclass(frozen=True)
class Plan:
    """How one input is read."""

    given: Path
    name: str
    """Of the folder of its shares. It changes whenever they could."""
    tasks: list[Sizes]
    problems: list[Problem]
    """Those that listing a folder found."""


def size_of(path: str) -> int | None:
    try:
        with Path(path).open("rb") as file:
            return file.seek(0, os.SEEK_END)
    except OSError:
        return None


def can_share(path: Path) -> bool:
    """Whether a worker could read it. A pipe is the client's alone, and shares are scored already."""
    return path != STANDARD_INPUT and (not file_member(path).live or path.is_dir()) and not shares.find(path)


def check_keepable(paths: Sequence[Path], folder: Path) -> None:
    """Raise unless the shares of `paths` may be kept in `folder`."""
    around = [folder.resolve(), *folder.resolve().parents]
    for path in paths:
        if not can_share(path):
            raise InputError(f"{path} is a pipe, or holds shares already. Give files that the workers can read.")
        if path.resolve() in around:
            raise InputError(f"{folder} is inside {path}, so its shares would be read as posts. Choose another folder.")
    if projects := [parent for parent in around if (parent / record.FILE).is_file()]:
        raise InputError(f"{folder} is in the project {projects[0]}, where erase would miss it. Choose another folder.")


def _divided(root: Path, problems: list[Problem]) -> Iterator[Sizes]:
    """The files of one export stay together."""
    task: Sizes = {}
    size = 0
    for group in group_members(root, folder_members(root, problems.append), problems.append):
        found = {member.name: size_of(member.name) for member in (*group.members, *group.companions)}
        task |= found
        size += sum(filter(None, found.values()))
        if size >= _BYTES or len(task) >= _FILES:
            yield task
            task, size = {}, 0
    if task:
        yield task


def plan(path: Path, options: Options, share_size: int) -> Plan:
    """Raises as one process would, if the input holds no post."""
    check_file(path, options)
    root, problems = path.absolute(), list[Problem]()
    tasks = list(_divided(root, problems)) if root.is_dir() else [{str(root): size_of(str(root))}]
    times = [Path(file).stat().st_mtime_ns for task in tasks for file, size in task.items() if size]
    digest = hashlib.sha256(shares.json_line([str(root), tasks, times, options, share_size])).hexdigest()
    # Cut to leave room for the digest within a file name's 255 bytes.
    return Plan(path, f"{source_name(path).lstrip('.')[:40]}-{digest[:16]}", tasks, problems)
