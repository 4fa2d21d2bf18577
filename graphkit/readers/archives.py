"""The files in a folder, a zip or a tar. Nothing is unpacked to disk."""

import io
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from graphkit.readers.problems import FileError, Problem, Report
from graphkit.readers.streams import Content, Member, check_expansion, damaged, unreadable

_RECORD = "record.sqlite"  # What marks a graphkit project, whose outputs would be read back as posts.
_DOCUMENT_PARTS = ("[Content_Types].xml", "mimetype")  # What makes a zip an office document.
_NOT_A_FILE = "It is a link or a device, and is not followed."


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


def file_member(path: Path) -> Member:
    """A file on disk. A pipe cannot be read twice."""
    try:
        live = not stat.S_ISREG(path.stat().st_mode)
    except OSError:
        live = False  # Opening it will say what is wrong.
    return Member(str(path), path, lambda: path.open("rb"), live)


def folder_members(folder: Path, report: Report) -> list[Member]:
    """Every file under a folder, sorted."""

    def refused(error: OSError) -> None:
        report(Problem(str(error.filename), 0, str(unreadable(error))))

    members = []
    for parent, folders, files in os.walk(folder, onerror=refused):
        if _RECORD in files:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _is_hidden(name)]
        found = [file_member(Path(parent, name)) for name in files if not _is_hidden(name)]
        members += [member for member in found if not member.live]
        links = [link for name in folders if (link := Path(parent, name)).is_symlink()]
        for path in sorted([*links, *(member.path for member in found if member.live)]):
            report(Problem(str(path), 0, _NOT_A_FILE, "other"))
    return sorted(members, key=lambda member: member.path.parts)


def open_zip(content: Content) -> zipfile.ZipFile:
    """A zip whose stated sizes, which its reader holds it to, are within the limit."""
    file = content.whole()
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile, NotImplementedError, ValueError, OSError:
        raise damaged("zip or xlsx") from None
    for entry in archive.infolist():
        check_expansion(entry.file_size, entry.compress_size)
    check_expansion(sum(entry.file_size for entry in archive.infolist()), file.seek(0, io.SEEK_END))
    return archive


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except RuntimeError:
        raise FileError("It is encrypted, or packed in a way that cannot be read. Unpack the zip first.") from None
    except zipfile.BadZipFile, ValueError:
        raise damaged("zip or xlsx") from None


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, size: int) -> Iterator[bytes]:
    """An entry's bytes, `size` at a time."""
    try:
        with _open_entry(archive, entry) as file:
            yield from iter(partial(file.read, size), b"")
    except zipfile.BadZipFile, zlib.error, EOFError, OSError:
        raise damaged("zip or xlsx") from None


def is_workbook(content: Content) -> bool:
    """Whether the file is an xlsx."""
    return content.kind == "zip" and "xl/workbook.xml" in open_zip(content).namelist()


def is_archive(content: Content) -> bool:
    """Whether the file is a folder, packed."""
    if content.kind != "zip":
        return content.kind == "tar"
    return {*_DOCUMENT_PARTS, "xl/workbook.xml"}.isdisjoint(open_zip(content).namelist())


def archive_members(content: Content, report: Report) -> list[Member]:
    """A zip's files, sorted, or a tar's in its own order: each step back in a tar decompresses it anew."""
    members = _zip_members(content) if content.kind == "zip" else _tar_members(content, report)
    projects = {member.path.parent for member in members if member.path.name == _RECORD}
    start = len(content.member.path.parts)
    return [
        member
        for member in members
        if not any(map(_is_hidden, member.path.parts[start:]))
        and (not projects or projects.isdisjoint(member.path.parents))
    ]


def _inside(content: Content, name: str) -> PurePath:
    return content.member.path / PurePosixPath(name.replace("\\", "/").lstrip("/"))


def _zip_members(content: Content) -> list[Member]:
    archive, members = open_zip(content), []
    for entry in archive.infolist():
        if not entry.filename.endswith("/"):
            path = _inside(content, entry.filename)
            opener = partial(_open_entry, archive, entry)
            members.append(Member(str(path), path, opener, archive=content, packed=entry.compress_size))
    return sorted(members, key=lambda member: member.path.parts)


def _tar_members(content: Content, report: Report) -> list[Member]:
    def extract(entry: tarfile.TarInfo) -> IO[bytes]:
        return archive.extractfile(entry) or io.BytesIO()

    file, members = content.whole(), []
    try:
        archive = tarfile.TarFile(fileobj=file)
        entries = archive.getmembers()
    except tarfile.TarError, ValueError:
        raise damaged("tar") from None
    # tarfile takes a damaged header for the end, where there are only zeros.
    file.seek(archive.offset)
    if any(file.read(tarfile.RECORDSIZE * 2)[: tarfile.BLOCKSIZE]):
        raise damaged("tar")
    for entry in entries:
        path = _inside(content, entry.name)
        if entry.isfile():
            members.append(Member(str(path), path, partial(extract, entry), archive=content, packed=content.bytes_read))
        elif not entry.isdir():
            report(Problem(str(path), 0, _NOT_A_FILE, "other"))
    return members
