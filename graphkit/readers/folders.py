"""Which of a folder's files belong together, and which only came along with an export."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from graphkit.readers.platforms import x_archive
from graphkit.readers.problems import FileError, Problem, Report
from graphkit.readers.streams import Content, Member

_SOURCE_TWEETS = ("source-tweet", "source-tweets")  # PHEME's releases differ.
_TELEGRAM_ATTACHMENTS = ("files", "chats")


@dataclass(frozen=True)
class Group:
    """The files of one source."""

    kind: Literal["file", "pheme", "x archive"]
    path: PurePath
    members: list[Member] = field(default_factory=list)
    companions: list[Member] = field(default_factory=list)


def _subject(member: Member) -> str | None:
    """What the file lists, if it is one of an X archive's."""
    if member.path.suffix != ".js":
        return None
    try:
        return x_archive.subject_of(Content(member).opening(200))
    except FileError:
        return None  # It is reported when it is read as a file of its own.


def _is_pheme_post(path: PurePath, threads: set[PurePath]) -> bool:
    if path.name == "retweets.json":
        return path.parent in threads
    return (
        path.suffix == ".json" and path.parent.name in (*_SOURCE_TWEETS, "reactions") and path.parent.parent in threads
    )


def group_members(root: PurePath, members: list[Member], report: Report) -> Iterator[Group]:
    """The sources among the files, in the order of their first files."""
    threads = {member.path.parent.parent for member in members if member.path.parent.name in _SOURCE_TWEETS}
    exports = [member.path.parent for member in members if member.path.name == "result.json"]
    no_posts = threads | {export / name for export in exports for name in _TELEGRAM_ATTACHMENTS}
    groups: dict[object, Group] = {}
    for place, member in enumerate(members):
        path = member.path
        if threads and _is_pheme_post(path, threads):
            groups.setdefault("pheme", Group("pheme", root)).members.append(member)
        elif no_posts and path.name != "result.json" and not no_posts.isdisjoint(path.parents):
            report(Problem(member.name, 0, "It is an attachment or an annotation of the posts.", "other"))
        elif (subject := _subject(member)) is None:
            groups[place] = Group("file", path, [member])
        elif subject in x_archive.TWEETS or path.name in x_archive.COMPANIONS:
            group = groups.setdefault(path.parent, Group("x archive", root))
            (group.members if subject in x_archive.TWEETS else group.companions).append(member)
        else:
            report(Problem(member.name, 0, x_archive.not_tweets(subject), "other"))
    return (group for group in groups.values() if group.members)
