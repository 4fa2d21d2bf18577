"""Telling a file's format from what is in it."""

import re
from pathlib import PurePath

from graphkit.readers.archives import is_workbook
from graphkit.readers.documents import read_documents
from graphkit.readers.lines import read_json_lines, read_plain
from graphkit.readers.options import Options
from graphkit.readers.parquet import read_parquet
from graphkit.readers.platforms.x_archive import ASSIGNMENT
from graphkit.readers.problems import NoPostsError, Records
from graphkit.readers.sheets import read_workbook
from graphkit.readers.streams import LONGEST_LINE, Content, lines_of
from graphkit.readers.tables import LINES_ABOVE_HEADER, header_of, is_plainly_header, read_table

_COMPRESSED = re.compile(r"\.(?:gz|zst|zstd|bz2|xz)$")
_OBJECT = re.compile(r'\{\s*(?:"|\}|$)')
_ARRAY = re.compile(r'\[\s*(?:\[\s*)?(?:\{\s*(?:"|$)|\]$|$)')
_MARKUP = re.compile(r"<!doctype|<html|<\?xml|<svg|%PDF|\{\\rtf", re.IGNORECASE)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a]")
_MOST_CONTROLS = 8  # In the first 1,024 bytes. A PNG's header alone has more.
_ABOUT_THE_FOLDER = re.compile(r"read[_ -]?me|licen[cs]e|copying|notice|changelog|citation|requirements|robots\.")


def plain_name(path: PurePath) -> PurePath:
    """A file's name in lower case, without the ending of its compression."""
    return PurePath(_COMPRESSED.sub("", path.name.lower()))


def read_records(content: Content, options: Options, *, chosen: bool) -> Records:
    """A file's records. Only one that the user has `chosen`, or a .txt, is plain text for want of anything else."""
    if content.kind == "parquet":
        return read_parquet(content, options)
    if is_workbook(content):
        return read_workbook(content, options)
    opening = content.opening(1024)
    if content.kind != "text" or len(_CONTROL.findall(opening)) > _MOST_CONTROLS:
        raise _not_text()
    return _read_text(content, options, chosen=chosen)


def _not_text() -> NoPostsError:
    return NoPostsError("It is not in a format that holds posts. Save it as CSV, xlsx, Parquet, JSON or plain text.")


def _read_text(content: Content, options: Options, *, chosen: bool) -> Records:
    text, line, blank = content.text(), "", 0
    while (line := text.readline(LONGEST_LINE)) and not line.strip() and len(line) < LONGEST_LINE:
        blank += 1
    if not line:
        raise NoPostsError("The file is empty. Give one that holds posts.")
    first, name = line.strip(), plain_name(content.member.path)
    if _CONTROL.match(first) or _MARKUP.match(first):
        raise _not_text()
    if assignment := ASSIGNMENT.match(line):
        return read_documents(line[assignment.end() :], text.read, blank + 1)
    is_json = name.suffix in (".json", ".jsonl", ".ndjson")
    if content.member.live and first.startswith('[{"') and first.endswith("}]") and len(line) < LONGEST_LINE:
        return read_json_lines(lines_of(text, line, blank))
    if _ARRAY.match(first) or (first.startswith("[") and is_json) or (first.startswith('["') and first[-1] in ",]"):
        records = read_documents(line, text.read, blank + 1)
        return _with_strings(records, options) if chosen else records
    if _OBJECT.match(first) and (first[-1] in "[{,:" or len(line) == LONGEST_LINE):
        return read_documents(line, text.read, blank + 1)
    lines = lines_of(text, line, blank)
    # Only what has come already, so that a live stream is not waited for.
    top = content.opening().splitlines()[blank : blank + LINES_ABOVE_HEADER] or [first]
    if _OBJECT.match(first) or 2 * sum(one.startswith('{"') for one in top) > len(top):
        return read_json_lines(lines)
    if _is_table(first, top, name.suffix, options):
        return read_table(lines, options)
    if is_json:
        return read_json_lines(lines)
    if chosen or (name.suffix == ".txt" and not _ABOUT_THE_FOLDER.match(name.name)):
        return read_plain(lines, options)
    raise NoPostsError("It is no table or JSON. If each line is a post, give the file by its own name.")


def _is_table(first: str, top: list[str], ending: str, options: Options) -> bool:
    if ending in (".csv", ".tsv") or (options.columns() and ending not in (".txt", ".json", ".jsonl", ".ndjson")):
        return True
    if header := header_of(first, options):
        names, delimiter = header
        # In plain text, "post, please" is a sentence.
        if f"{delimiter} " not in first and (len(names) > 1 or options.text_column or ending != ".txt"):
            return True
    return any(is_plainly_header(line, options) and (line is top[0] or ", " not in line) for line in top)


def _with_strings(records: Records, options: Options) -> Records:
    for line, record in records:
        yield line, {options.text_column or "text": record} if isinstance(record, str) else record
