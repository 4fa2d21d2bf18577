"""A file's bytes, decompressed, and its lines, within the limits."""

import codecs
import io
import json
import re
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count, repeat
from pathlib import PurePath
from typing import IO, Any

from graphkit.readers.problems import FileError

LONGEST_LINE = 16_000_000  # Characters. A page of 500 tweets with all that it includes has about 2 million.
MOST_EXPANSION = 500  # Dumps of posts shrink 5 to 30 times, and gzip can reach 1,032.
_ANY_EXPANSION_UP_TO = 16_000_000
_LARGEST_IN_MEMORY = 1_000_000_000
_BUFFER = 1 << 16
_PROBED = 1 << 18  # Compressed bytes: twice what a decompressor takes at once.


@dataclass(frozen=True)
class Member:
    """Something that may hold posts: a file, standard input, or an entry of an archive."""

    name: str
    """What messages call it."""
    path: PurePath
    open: Callable[[], IO[bytes]]
    live: bool = False
    """It can be read only once, and its next line may be long in coming."""
    archive: "Content | None" = None
    """The archive that it is in, which stays open for its sake."""
    packed: int | None = None
    """The most room that it can take in that archive."""


def check_expansion(size: int, packed: int) -> None:
    """Refuse what is far larger than posts could be, for the room that it took."""
    if size > max(_ANY_EXPANSION_UP_TO, MOST_EXPANSION * packed):
        raise FileError(
            f"It decompresses to over {MOST_EXPANSION} times its size, which is the limit. "
            "If it does hold posts, decompress it first."
        )


def damaged(kind: str) -> FileError:
    """The error for a file that its own format's library refuses."""
    return FileError(f"The {kind} file is damaged or cut short. Copy or download it again.")


def unreadable(error: OSError) -> FileError:
    """The error for what the system refuses."""
    return FileError(f"{error.strerror or error}. Give the path of a file or folder of posts that you can read.")


class _Meter(io.RawIOBase):
    """Counts what is read, gives what has come without waiting for more, and leaves its source open."""

    def __init__(self, source: Any, kind: str, packed: "_Meter | None" = None, most: int | None = None) -> None:
        self._source, self._kind, self._packed, self._most = source, kind, packed, most
        self._position = self.furthest = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_CUR:
            offset += self._position
        if self._packed is None or offset < self._position:
            self._position = self._call(self._source.seek, offset)
        # A decompressor would go forward unchecked.
        while self._position < offset and self.read(min(_BUFFER, offset - self._position)):
            pass
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._call(self._source.read1, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        self.furthest = max(self.furthest, self._position)
        if self._packed:
            check_expansion(self._position, min(self._packed.furthest, self._most or self._packed.furthest))
        return len(data)

    def _call(self, method: Callable[[int], Any], argument: int) -> Any:
        try:
            return method(argument)
        except FileError:
            raise
        # Each decompressor has errors of its own.
        except Exception as error:
            raise (unreadable(error) if isinstance(error, OSError) and error.errno else damaged(self._kind)) from None


def _gzip(source: Any) -> Any:
    import gzip

    return gzip.GzipFile(fileobj=source, mode="rb")


def _bzip2(source: Any) -> Any:
    import bz2

    return bz2.BZ2File(source)


def _xz(source: Any) -> Any:
    import lzma

    return lzma.LZMAFile(source)


def _zstd(source: Any) -> Any:
    from compression import zstd

    # Reddit's dumps are written with a window of 2 GB.
    return zstd.ZstdFile(source, options={zstd.DecompressionParameter.window_log_max: 31})


_COMPRESSIONS = {"gzip": _gzip, "bzip2": _bzip2, "xz": _xz, "zstd": _zstd}
_SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh\d1AY&SY)|(?P<xz>\xfd7zXZ\0)|(?P<zstd>\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18)"
    rb"|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<parquet>PAR1[\0-\x1f])|(?P<tar>.{257}ustar(?:\0|  \0))",
    re.DOTALL,
)


def _kind(head: bytes) -> str | None:
    found = _SIGNATURE.match(head)
    return found and found.lastgroup


def _windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


class Content:
    """An open file. It is closed by `close`, or when the last entry that was taken from it is let go."""

    def __init__(self, member: Member) -> None:
        self.member, stack = member, ExitStack()
        self.close = weakref.finalize(self, stack.close)
        try:
            self._file = member.open()
        except OSError as error:
            raise unreadable(error) from None
        if self._file is not getattr(sys.stdin, "buffer", None):
            stack.enter_context(self._file)
        self._meter = meter = _Meter(self._file, "archived")
        self._stream = io.BufferedReader(meter, _BUFFER)
        self._head = self._stream.peek()
        self._compressed = (kind := _kind(self._head)) in _COMPRESSIONS
        if kind in _COMPRESSIONS:
            source = stack.enter_context(_COMPRESSIONS[kind](self._stream))
            self._stream = io.BufferedReader(_Meter(source, kind, meter, member.packed), _BUFFER)
            if not member.live:
                # A bomb is found at the decompressor's speed, not after millions of rows.
                while meter.furthest < _PROBED and self._stream.read(_BUFFER):
                    pass
                self._stream.seek(0)
            self._head = self._stream.peek()
        self.kind = _kind(self._head) or "text"
        self._whole: IO[bytes] | None = None

    @property
    def bytes_read(self) -> int:
        """How much has been read, before decompression."""
        return self._meter.furthest

    def whole(self) -> IO[bytes]:
        """The bytes of a format that is not read from front to back. What cannot seek is held in memory."""
        if self._whole is None:
            if self.kind == "tar" and not self.member.live:
                self._whole = self._stream
            elif not (self._compressed or self.member.live or self.member.archive):
                self._whole = self._file
            else:
                self._whole = io.BytesIO()
                while chunk := self._stream.read(_BUFFER):
                    if self._whole.write(chunk) and self._whole.tell() > _LARGEST_IN_MEMORY:
                        raise FileError(
                            "It is over 1 GB, the limit for one that is piped or packed. Give the file itself."
                        )
        self._whole.seek(0)
        return self._whole

    def opening(self, size: int = _BUFFER) -> str:
        """As much of the text as has come, without taking it."""
        return self._head[:size].decode(json.detect_encoding(self._head), "replace")

    def text(self) -> io.TextIOWrapper:
        """The text, with its line ends as they are."""
        # What Excel's plain "CSV" writes is not UTF-8.
        codecs.register_error("graphkit.cp1252", _windows_1252)
        # Looking for every kind of line end takes half as long as parsing the JSON does.
        newline = "\n" if self._head.startswith(b'{"') and b"\n" in self._head else ""
        return io.TextIOWrapper(self._stream, json.detect_encoding(self._head), "graphkit.cp1252", newline=newline)


def lines_of(text: IO[str], line: str, blank: int) -> Iterator[str]:
    """All the text's lines, of which some `blank` ones and then this one have been read already."""
    yield from repeat("\n", blank)
    for number in count(blank + 1):
        if len(line) >= LONGEST_LINE:
            raise FileError(f"Line {number} is over the limit of {LONGEST_LINE:,} characters. Write one post a line.")
        yield line
        if not (line := text.readline(LONGEST_LINE)):
            return
