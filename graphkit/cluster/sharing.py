"""The client's side of making shares: their folder, the order of the work, and the manifests."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, tee
from pathlib import Path

from filelock import FileLock, Timeout

from graphkit.cluster.connection import Connection
from graphkit.cluster.planning import Plan, plan
from graphkit.cluster.tasks import UNSCORED, Probe, Read, Score, base_of
from graphkit.errors import InputError
from graphkit.progress import Progress
from graphkit.readers.options import Options
from graphkit.store import shares
from graphkit.store.shares import FORMAT, MANIFEST, MARK, Manifest, Mark, json_line, private_file, share_name

_UNFINISHED = ".unfinished"
_LOCK = ".lock"
_STEP = "Scoring on the cluster"


def _claim(folder: Path, version: str) -> None:
    if (folder / MARK).exists():
        if (model := shares.read_mark(folder / MARK, Mark).model) != version:
            raise InputError(
                f"{folder} holds shares of the model {model}, not {version}. Give the options that made them, "
                "or another folder."
            )
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(not path.match(".*.tmp") for path in folder.iterdir()):
        raise InputError(f"{folder} holds other files. Give a new folder for the shares.")
    folder.chmod(0o700)
    with private_file(folder / MARK, folder) as file:
        file.write(json_line(Mark(FORMAT, version)))


@contextmanager
def opened(connection: Connection, folder: Path) -> Iterator[Path]:
    """Hold a private folder that every worker can write to. Yields the one inside it for unfinished work.

    That one stays after a failure, so that the same command can go on from there.
    """
    aside = folder / _UNFINISHED
    try:
        _claim(folder, connection.version)
        with FileLock(folder / _LOCK, timeout=0, mode=0o600):
            aside.mkdir(mode=0o700, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=aside) as token:
                connection.on_each(Probe(folder, Path(token.name)))
            yield aside
            shutil.rmtree(aside)
    except Timeout:
        raise InputError(f"Another program is writing shares to {folder}. Try again when that ends.") from None
    except OSError as error:
        raise InputError(
            f"Cannot use {error.filename or folder}: {error.strerror}. Check its rights and room."
        ) from None


def _reads(plans: Sequence[Plan], aside: Path, options: Options, share_size: int) -> Iterator[Read]:
    for one in plans:
        folder, root, base = aside / one.name, one.given.absolute(), base_of(one.given)
        for path in (folder, folder / UNSCORED):
            path.mkdir(mode=0o700, exist_ok=True)
        for number, files in enumerate(one.tasks):
            yield Read(root, base, files, options, [] if number else one.problems, folder, number, share_size)


def _scored(connection: Connection, reads: Iterator[Read]) -> Iterator[tuple[Read, tuple[int, dict[str, int]]]]:
    """For each share, in order, the task that read its posts and what `Score` returned."""
    sent, again = tee(reads)
    counts = zip(connection.results(sent), again, strict=True)
    parts, owners = tee((read, part) for count, read in counts for part in range(count))
    tasks = (Score(connection.version, read.folder / share_name(read.number, part)) for read, part in parts)
    return ((read, result) for result, (read, _) in zip(connection.results(tasks), owners, strict=True))


def write_shares(
    connection: Connection, paths: Sequence[Path], folder: Path, options: Options, share_size: int, progress: Progress
) -> dict[Path, Path]:
    """The folder of each input's shares, inside one that is `opened`. It appears when it is complete."""
    progress(_STEP, done := 0, None)
    plans = {path: plan(path, options, share_size) for path in paths}
    wanted = {one.name: one for one in plans.values() if not (folder / one.name).exists()}
    kept = shares.find(folder)
    first = kept.inputs[-1][1].place + 1 if kept and kept.inputs else 0
    results = _scored(connection, _reads(list(wanted.values()), folder / _UNFINISHED, options, share_size))
    for place, (made, found) in enumerate(groupby(results, lambda result: result[0].folder), first):
        one = wanted[made.name]
        parts, posts, flagged = [0] * len(one.tasks), 0, Counter[str]()
        for read, (count, flags) in found:
            parts[read.number] += 1
            posts += count
            flagged.update(flags)
            progress(_STEP, done := done + count, None)
        with private_file(made / MANIFEST, made / UNSCORED) as file:
            file.write(
                json_line(Manifest(FORMAT, connection.version, str(one.given), place, parts, posts, {**flagged}))
            )
        shutil.rmtree(made / UNSCORED)
        made.rename(folder / made.name)
    progress(_STEP, done, done)
    return {path: folder / one.name for path, one in plans.items()}
