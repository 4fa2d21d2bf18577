"""Opening a file or a folder of posts, whatever its format."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path, PurePath
from typing import Any

from graphkit.errors import InputError
from graphkit.post import Post
from graphkit.readers.archives import archive_members, file_member, folder_members, is_archive
from graphkit.readers.folders import Group, group_members
from graphkit.readers.formats import plain_name, read_records
from graphkit.readers.options import Options
from graphkit.readers.platforms import x_archive
from graphkit.readers.problems import FileError, HeldProblems, NoPostsError, OptionError, Problem, Records, Report
from graphkit.readers.records import RecordReader
from graphkit.readers.streams import Content, Member

__all__ = [
    "STANDARD_INPUT",
    "Problem",
    "Source",
    "check_file",
    "folder_sources",
    "read_rows",
    "read_sources",
    "source_name",
]

STANDARD_INPUT = Path("-")
_PLATFORMS = ("twitter", "bluesky", "mastodon", "reddit", "telegram")
_ROWS_TO_FIND_COLUMNS = 1000  # A JSON record may leave out a field that the user named, but hardly all of these.
_DATA = re.compile(r"\.(?:[ct]sv|(?:nd)?jsonl?|xlsx|parquet)\b", re.IGNORECASE)

_Rows = Iterator[tuple[Post, Mapping[str, Any]]]


@dataclass(frozen=True)
class Source:
    """Posts whose ids, where they are not a platform's, mean something only among themselves."""

    name: str
    posts: Iterator[Post]


def source_name(path: PurePath) -> str:
    """What a file's posts are filed under when their ids are not a platform's."""
    if path == STANDARD_INPUT:
        return "stdin"
    name = re.sub(r"[^\w.-]+", "-", plain_name(path if path.name.strip(".") else Path(path).resolve()).stem)
    return f"{name}-file" if name in _PLATFORMS else name or "posts"


def read_sources(path: Path, options: Options, report: Report) -> Iterator[Source]:
    """The sources in a file, an archive, a folder or `-`. Whatever is not read is reported; no post is an error."""
    for name, rows in _sources(path, options, report):
        yield Source(name, map(itemgetter(0), rows))


def read_rows(path: Path, options: Options, report: Report) -> _Rows:
    """The posts of all the sources, each with the row or record that it came from."""
    return chain.from_iterable(rows for _, rows in _sources(path, options, report))


def check_file(path: Path, options: Options) -> None:
    """Raise now, before long work on other files, if this one has no post. A pipe cannot be read twice."""
    if path != STANDARD_INPUT and (not file_member(path).live or path.is_dir()):
        next(read_rows(path, options, lambda problem: None))


def _sources(path: Path, options: Options, report: Report) -> Iterator[tuple[str, _Rows]]:
    passed_over: list[Problem] = []

    def remember(problem: Problem) -> None:
        # The likeliest to be what the user meant, should nothing be found.
        if not passed_over or (_DATA.search(problem.file) and not _DATA.search(passed_over[0].file)):
            passed_over[:] = [problem]
        report(problem)

    member = Member("-", path, lambda: sys.stdin.buffer, live=True) if path == STANDARD_INPUT else file_member(path)
    try:
        if member.live and path != STANDARD_INPUT and path.is_dir():
            members = folder_members(path, remember)
        elif is_archive(content := Content(member)):
            members = archive_members(content, remember)
        else:
            members = None
    except FileError as error:
        raise _named(error, member) from None
    if members is None:
        yield source_name(path), _naming_errors(_chosen_rows(content, options, report), member)
        return
    found = False
    for source in folder_sources(path, members, options, remember):
        found = True
        yield source
    if not found:
        cause = f"{passed_over[0].file}: {passed_over[0].message}" if passed_over else "Give one that does."
        raise NoPostsError(f"{path}: No file in it holds posts. {cause}")


def _named(error: FileError, member: Member) -> FileError:
    return type(error)(f"{member.name}: {error}")


def _naming_errors(rows: _Rows, member: Member) -> _Rows:
    try:
        yield from rows
    except FileError as error:
        raise _named(error, member) from None


def _chosen_rows(content: Content, options: Options, report: Report) -> _Rows:
    """The rows of a file that the user named. One file of an X archive is read with those beside it."""
    member, owner = content.member, None
    if subject := x_archive.subject_of(content.opening(200)):
        if subject not in x_archive.TWEETS:
            raise NoPostsError(x_archive.not_tweets(subject))
        beside = [] if member.live else [Path(member.path).with_name(name) for name in x_archive.COMPANIONS]
        owner = _owner([file_member(path) for path in beside if path.is_file()], report)
    yield from _rows(content, options, report, owner, chosen=True)


def _owner(companions: list[Member], report: Report) -> x_archive.Owner:
    def records() -> Iterator[object]:
        for member in companions:
            try:
                for line, record in read_records(content := Content(member), Options(), chosen=False):
                    if isinstance(record, InputError):
                        report(Problem(member.name, line, str(record), "partial"))
                    yield record
                content.close()
            except FileError as error:
                report(Problem(member.name, 0, str(error), "partial"))

    return x_archive.Owner(records())


def folder_sources(
    root: PurePath, members: list[Member], options: Options, report: Report
) -> Iterator[tuple[str, _Rows]]:
    for group in group_members(root, members, report):
        if group.kind != "file":
            yield from _if_any(group, _export_rows(group, options, report))
            continue
        (member,) = group.members
        try:
            if not is_archive(content := Content(member)):
                inner = None
            elif member.archive:
                raise FileError("It is an archive inside an archive, which is past the limit. Unpack the outer one.")
            else:
                inner = archive_members(content, report)
        except FileError as error:
            report(Problem(member.name, 0, str(error)))
            continue
        if inner is None:
            yield from _if_any(group, _member_rows(member, options, report, content=content))
        else:
            yield from folder_sources(member.path, inner, options, report)


def _if_any(group: Group, rows: _Rows) -> Iterable[tuple[str, _Rows]]:
    first = next(rows, None)
    return [(source_name(group.path), chain([first], rows))] if first else []


def _export_rows(group: Group, options: Options, report: Report) -> _Rows:
    owner = _owner(group.companions, report) if group.kind == "x archive" else None
    for member in group.members:
        yield from _member_rows(member, options, report, owner=owner)
    if owner and owner.notes_left:
        message = f"{owner.notes_left:,} long posts in it match no tweet of the archive."
        report(Problem(group.companions[-1].name, 0, message, "other"))


def _member_rows(
    member: Member,
    options: Options,
    report: Report,
    *,
    content: Content | None = None,
    owner: x_archive.Owner | None = None,
) -> _Rows:
    """The rows of a file in a folder. One that gives no post is reported, and the others are still read."""
    try:
        rows = _rows(content or Content(member), options, report, owner, chosen=False)
        first = next(rows)
    except OptionError as error:
        raise _named(error, member) from None
    except FileError as error:
        report(Problem(member.name, 0, str(error), "other" if isinstance(error, NoPostsError) else "skipped"))
        return
    yield first
    yield from _naming_errors(rows, member)


def _rows(content: Content, options: Options, report: Report, owner: x_archive.Owner | None, *, chosen: bool) -> _Rows:
    member = content.member

    def again() -> Records:
        yield from read_records(fresh := Content(member), options, chosen=chosen)
        fresh.close()

    problems = HeldProblems(member.name, report)
    reader = RecordReader(options, problems.tell, again=None if member.live else again, live=member.live)
    try:
        records = read_records(content, options, chosen=chosen)
        rows = reader.read(owner.complete(records) if owner else records)
        if (first := next(rows, None)) is None:
            raise problems.no_posts()
        problems.release()
        if owner and not first[0].author:
            report(Problem(member.name, 0, "Its tweets have no author. Keep account.js beside it.", "partial"))
        yield first
        yield from islice(rows, _ROWS_TO_FIND_COLUMNS)
        reader.check_named_columns(sparse=["reply"])
        yield from rows
        reader.check_named_columns()
    finally:
        content.close()
