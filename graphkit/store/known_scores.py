"""A detector that answers from scores which were made elsewhere."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice

from graphkit.detection.results import Detection, Detector
from graphkit.errors import ProjectError
from graphkit.store.rows import CHUNK
from graphkit.store.share_tables import unpack


def _digest(text: str) -> bytes:
    # Not a quick hash, for which someone could write a threat that collides with a harmless post.
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class KnownScores:
    """A result depends on nothing but the text, so a text that was redacted or masked since is scored afresh.

    `known` gives each text with its packed result from this same detector.
    """

    def __init__(self, detector: Detector, known: Callable[[], Iterable[tuple[str, str]]]) -> None:
        self._detector, self._known = detector, known
        self.version, self.networks, self.thresholds = detector.version, detector.networks, detector.thresholds

    def detect(self, text: str) -> Detection:
        return self._detector.detect(text)

    def detect_many(self, texts: Iterable[str]) -> Iterator[Detection]:
        waiting = iter(texts)
        if not (batch := list(islice(waiting, CHUNK))):
            return
        try:
            # A database with no name is a temporary file that not even a killed run leaves behind.
            with closing(sqlite3.connect("")) as connection:
                connection.execute("CREATE TABLE known (digest BLOB PRIMARY KEY, result TEXT NOT NULL)")
                rows = ((_digest(text), result) for text, result in self._known())
                connection.executemany("INSERT OR IGNORE INTO known VALUES (?, ?)", rows)
                while batch:
                    yield from self._results(connection, batch)
                    batch = list(islice(waiting, CHUNK))
        except sqlite3.Error as error:
            raise ProjectError(f"Cannot hold the shares' scores: {error}. Make room in the temporary folder.") from None

    def _results(self, connection: sqlite3.Connection, texts: list[str]) -> Iterator[Detection]:
        query = "SELECT result FROM known WHERE digest = ?"
        found = [connection.execute(query, [_digest(text)]).fetchone() for text in texts]
        fresh = self._detector.detect_many([text for text, row in zip(texts, found, strict=True) if not row])
        return (unpack(row[0], self.version) if row else next(fresh) for row in found)
