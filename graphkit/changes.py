"""Adding posts to a project, and erasing an account from it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from graphkit import outputs
from graphkit.detection.results import Detector
from graphkit.post import Post
from graphkit.progress import Progress
from graphkit.readers.fields import Options
from graphkit.readers.files import Problem, read_sources
from graphkit.readers.given import as_posts
from graphkit.store import shares
from graphkit.store.record import Record
from graphkit.workspace import Workspace

Posts = str | os.PathLike[str] | Iterable[str | Post | Mapping[str, Any]]

_SAVE_EVERY = 2000  # Posts. A stopped run loses a second or two of scoring.


@dataclass(frozen=True)
class Added:
    """What one call of `Project.add` did."""

    read: int
    new: int
    """With the posts that came inside others, such as a repost's original."""
    erased: int
    """Left out, because their authors were erased."""
    problems: tuple[Problem, ...]
    """The rows that were skipped or went in without something, each with its line and the reason."""


@dataclass(frozen=True)
class Erasure:
    """What one call of `Project.erase` did."""

    posts: int
    redacted: int
    """Other accounts' posts that named it, copied it or pointed to it."""
    removed: tuple[Path, ...]
    """Exports in the folder, other than the standard ones, which are written again."""
    unchecked: tuple[Path, ...]
    """Files in the folder that are not as graphkit wrote them. They may still name the account."""


def add(space: Workspace, posts: Posts, options: Options, load: Callable[[], Detector]) -> Added:
    problems = list[Problem]()
    kept = shares.find(Path(posts)) if isinstance(posts, str | os.PathLike) else None
    files: Iterable[tuple[str, Iterable[Post]]]
    if kept:
        files = kept.sources(problems.append)
    elif isinstance(posts, str | os.PathLike):
        files = ((file.name, file.posts) for file in read_sources(Path(posts), options, problems.append))
    else:
        files = [("posts", as_posts(posts, options, problems.append))]
    sources = _counted(files, space.progress)
    # A file that is missing or of the wrong kind fails here, before a project is made for it.
    first = [(name, chain(list(islice(found, 1)), found)) for name, found in islice(sources, 1)]
    detector = kept.before(load(), problems.append) if kept else load()
    with space.writer(create=True) as record:
        revision = record.revision
        stored = record.add(chain(first, sources), detector.version)
        # An import can show whose a name is, and so have it erased or masked in the posts that were there.
        if record.hides_names and record.revision != revision:
            space.remove_copies()
        record.keep_networks(detector.networks)
        record.keep_thresholds(detector.thresholds)
        _score(record, detector, detector.version, space.progress)
    return Added(*stored, tuple(problems))


def add_files(
    space: Workspace, paths: Sequence[str | os.PathLike[str]], options: Options, load: Callable[[], Detector]
) -> list[Added]:
    from graphkit.cluster import Cluster

    if not isinstance(cluster := load(), Cluster):
        return [add(space, path, options, load) for path in paths]
    with space.writer(create=True) as record, shares.waiting(space.folder) as folder:
        # Shares hold names, so a pseudonymous project reads for itself, and the workers get only masked texts.
        ready = paths if record.pseudonymous else cluster.share(paths, folder, options, space.progress)
        return [add(space, path, options, load) for path in ready]


def erase(space: Workspace, account: str, load: Callable[[], Detector]) -> Erasure:
    with space.writer() as record:
        standard, detector = outputs.check_outputs(space), load()
        erased = record.erase(account)
        space.remove_copies()
        removed, unchecked = outputs.remove_exports(record, space.folder)
        _score(record, detector, None, space.progress)
        outputs.write_outputs(space)
    return Erasure(*erased, *(tuple(path for path in paths if path not in standard) for paths in (removed, unchecked)))


def _counted(files: Iterable[tuple[str, Iterable[Post]]], progress: Progress) -> Iterator[tuple[str, Iterator[Post]]]:
    done = 0

    def batches(posts: Iterator[Post]) -> Iterator[list[Post]]:
        nonlocal done
        while batch := list(islice(posts, _SAVE_EVERY)):
            progress("Reading", done := done + len(batch), None)
            yield batch

    for name, posts in files:
        yield name, chain.from_iterable(batches(iter(posts)))
    progress("Reading", done, done)


def _score(record: Record, detector: Detector, unless_by: str | None, progress: Progress) -> None:
    done, total = 0, record.count_unscored(unless_by)
    keys, texts = tee(record.unscored(unless_by))
    scored = zip((key for key, _ in keys), detector.detect_many(text for _, text in texts), strict=True)
    while batch := list(islice(scored, _SAVE_EVERY)):
        record.save_scores(batch)
        done += len(batch)
        progress("Scoring", done, max(done, total))
