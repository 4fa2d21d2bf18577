"""A project's record: one SQLite file, from which everything else in its folder can be rebuilt."""

import json
import secrets
import sqlite3
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from graphkit.detection.results import Detection
from graphkit.errors import ProjectError
from graphkit.networks.network import Network
from graphkit.post import Post
from graphkit.store import identity
from graphkit.store.erasure import Erased, Eraser
from graphkit.store.pseudonyms import Pseudonyms
from graphkit.store.rows import CHUNK
from graphkit.store.vectors import outdate

FILE = "record.sqlite"
FORMAT = 3
WAIT = 30.0  # Seconds that a writer waits for another.
_APPLICATION = 0x676B6974  # "gkit", in SQLite's header.
_UNSCORED = "(model IS NULL OR model != ?1)"
_CACHE_KB = 64_000  # Holds the index of a million posts, which is written in no order.
_USUAL_CACHE_KB = 2000  # SQLite's default.


class Stored(NamedTuple):
    """The counts of one import."""

    read: int
    new: int
    """With the posts that came inside others."""
    erased: int
    """Left out, because their authors were erased."""


class Record:
    """Every write is one transaction, so a failure leaves what was stored before it."""

    def __init__(self, folder: Path, *, create: bool, pseudonymous: bool = False) -> None:
        """`pseudonymous` makes a new record one that never holds a name, and refuses an old one that does."""
        self._path = folder / FILE
        if not create and not self._path.is_file():
            raise ProjectError(f"{folder} holds no project. Make one with: graphkit analyze FILE --out {folder}")
        with self._explained():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                _make_private(folder)
                self._path.touch(mode=0o600)
            self._connection = sqlite3.connect(self._path, timeout=WAIT, isolation_level=None)
            try:
                self._prepare(pseudonymous)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._connection.close()

    def _value(self, query: str, *parameters: object) -> object:
        row = self._connection.execute(query, parameters).fetchone()
        return row and row[0]

    def _prepare(self, pseudonymous: bool) -> None:
        # What is deleted is overwritten, so that no free page keeps an erased post.
        for schema, overwritten in (("main", "ON"), ("temp", "OFF")):
            self._connection.execute(f"PRAGMA {schema}.secure_delete = {overwritten}")
        if not self._value("SELECT count(*) FROM sqlite_schema"):
            with self.transaction("IMMEDIATE") as connection:
                # Another process may have got there first.
                if not self._value("SELECT count(*) FROM sqlite_schema"):
                    for statement in files(__package__).joinpath("schema.sql").read_text().split(";\n"):
                        connection.execute(statement)
                    project = (secrets.token_hex(16), secrets.token_bytes(32), pseudonymous)
                    connection.execute("INSERT INTO project VALUES (?, 'new', ?, ?)", project)
                    connection.execute(f"PRAGMA application_id = {_APPLICATION}")
                    connection.execute(f"PRAGMA user_version = {FORMAT}")
        if self._value("PRAGMA application_id") != _APPLICATION:
            raise ProjectError(f"{self._path} is not a graphkit record. Choose another folder.")
        if (found := self._value("PRAGMA user_version")) != FORMAT:
            raise ProjectError(
                f"{self._path} has format {found}, and this graphkit reads {FORMAT}. Use the graphkit that wrote it."
            )
        self.secret, self.pseudonymous = self._connection.execute("SELECT secret, pseudonymous FROM project").fetchone()
        if pseudonymous and not self.pseudonymous:
            raise ProjectError(
                f"{self._path} holds real names already. Analyze into a new folder, or export with --pseudonymise."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            remedy = {
                "SQLITE_BUSY": "Another program is writing to it. Try again when that ends.",
                "SQLITE_FULL": "Make room on its disk and on that of the temporary folder, then run this again.",
                "SQLITE_NOTADB": "It is not a graphkit record. Choose another folder.",
                "SQLITE_CORRUPT": "Restore it from a copy, or analyze the files again into a new folder.",
            }.get(
                getattr(error, "sqlite_errorname", ""),
                "Check that this is a writable folder with room on its disk.",
            )
            raise ProjectError(f"Cannot use {self._path}: {getattr(error, 'strerror', error)}. {remedy}") from error

    @contextmanager
    def _large_cache(self, schema: str) -> Iterator[None]:
        """One at a time and only to fill an index, because the process never gets the memory back."""
        with self._explained():
            self._connection.execute(f"PRAGMA {schema}.cache_size = -{_CACHE_KB}")
            try:
                yield
            finally:
                self._connection.execute(f"PRAGMA {schema}.cache_size = -{_USUAL_CACHE_KB}")

    @contextmanager
    def transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        with self._explained(), self._connection:
            self._connection.execute(f"BEGIN {kind}")
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that gives the record a new revision if it changes anything."""
        with self.transaction("IMMEDIATE") as connection:
            before = connection.total_changes
            yield connection
            self._revise_since(before)

    def _revise_since(self, changes: int) -> None:
        if self._connection.total_changes != changes:
            self._connection.execute("UPDATE project SET revision = ?", [secrets.token_hex(8)])

    @property
    def project(self) -> str:
        """A random id that the project keeps for life."""
        with self._explained():
            return str(self._value("SELECT id FROM project"))

    @property
    def revision(self) -> str:
        """Changes whenever the record does."""
        with self._explained():
            return str(self._value("SELECT revision FROM project"))

    @property
    def hides_names(self) -> bool:
        """Whether it is under pseudonyms, or has erased someone."""
        with self._explained():
            return bool(self.pseudonymous or self._value("SELECT 1 FROM erased"))

    def add(self, sources: Iterable[tuple[str, Iterable[Post]]], model: str) -> Stored:
        """Store the posts of all the files, each given with its name, or none."""
        with self._large_cache("temp"), self.transaction() as connection:
            staged = identity.stage(connection, sources)
        with self._large_cache("main"), self.transaction("IMMEDIATE") as connection:
            if self.pseudonymous:
                staged = self._mask(staged)
            eraser = Eraser(connection, self.secret, pseudonymous=self.pseudonymous)
            erased, before, last = (
                eraser.scrub_staged(),
                connection.total_changes,
                identity.last_key(connection, "posts"),
            )
            changed = 0
            for file in staged:
                name = eraser.source(file.name)
                known = self._value("SELECT source FROM imports WHERE digest = ?", file.digest)
                source = str(known or identity.free_source(connection, file, name))
                connection.execute(
                    "INSERT OR IGNORE INTO imports VALUES (?, ?, ?, ?, ?, ?)",
                    (file.digest, name, source, file.read, model, datetime.now(UTC).isoformat()),
                )
                changed += identity.merge(connection, file, source)
            if changed:
                outdate(connection)
            if new := identity.last_key(connection, "posts") - last:
                identity.number_claims(connection, last)
            self._revise_since(before)
            connection.execute("DROP TABLE temp.staged")
        return Stored(sum(file.read for file in staged), new, erased)

    def _mask(self, staged: list[identity.Staged]) -> list[identity.Staged]:
        """Put pseudonyms in the staged posts, and in stored ones that hold a name which is only now known."""
        connection, pseudonyms = self._connection, Pseudonyms(self.secret)
        pseudonyms.learn(connection, "staged")
        before = connection.total_changes
        if changed := pseudonyms.apply(connection, "posts"):
            connection.executemany("UPDATE posts SET model = NULL WHERE key = ?", zip(changed))
            outdate(connection)
        self._revise_since(before)
        pseudonyms.learn(connection, "posts")
        pseudonyms.apply(connection, "staged")
        return [file._replace(name=pseudonyms.of("file", file.name)) for file in staged]

    def erase(self, account: str) -> Erased:
        """Remove an account and remember it. The posts that were redacted are left unscored."""
        with self.writing() as connection:
            eraser = Eraser(connection, self.secret, pseudonymous=self.pseudonymous)
            eraser.marks.choose(account)
            erased = eraser.scrub_record()
        # A page that was rearranged can keep a piece of an index's old entry in its unused part.
        with self._explained():
            self._connection.execute("VACUUM")
        return erased

    def tasks(self) -> list[str]:
        """The tasks of the last scored post, and those that were reviewed."""
        last = "SELECT task FROM assessments WHERE post = (SELECT max(post) FROM assessments)"
        with self._explained():
            rows = self._connection.execute(f"{last} UNION SELECT task FROM reviews WHERE task IS NOT NULL")
            return [task for (task,) in rows]

    def knows_queue(self, digest: str) -> bool:
        with self._explained():
            return bool(self._value("SELECT 1 FROM queues WHERE digest = ?", digest))

    def note_queue(self, digest: str) -> None:
        """Note that a review queue's file may be written over."""
        with self.transaction("IMMEDIATE") as connection:
            connection.execute("INSERT OR IGNORE INTO queues VALUES (?)", [digest])

    def keep_networks(self, networks: Mapping[str, Network]) -> None:
        """Store the networks of the model in use, in place of any others."""
        with self.writing() as connection:
            stored = dict(connection.execute("SELECT name, digest FROM networks"))
            if stored != {name: network.digest for name, network in networks.items()}:
                connection.execute("DELETE FROM networks")
                rows = [(name, network.digest, network.to_bytes()) for name, network in networks.items()]
                connection.executemany("INSERT INTO networks VALUES (?, ?, ?)", rows)

    def keep_thresholds(self, thresholds: Mapping[str, float]) -> None:
        """Store the thresholds of the model in use, in place of any others."""
        with self.writing() as connection:
            if dict(connection.execute("SELECT task, score FROM thresholds")) != thresholds:
                connection.execute("DELETE FROM thresholds")
                connection.executemany("INSERT INTO thresholds VALUES (?, ?)", thresholds.items())

    def count_unscored(self, model: str | None) -> int:
        with self._explained():
            return int(self._connection.execute(f"SELECT count(*) FROM posts WHERE {_UNSCORED}", [model]).fetchone()[0])

    def unscored(self, model: str | None) -> Iterator[tuple[int, str]]:
        """The key and text of each post that this model, or else any, has not scored. No lock is held meanwhile."""
        query = f"SELECT key, text FROM posts WHERE {_UNSCORED} AND key > ?2 ORDER BY key LIMIT {CHUNK}"
        last = 0
        with self._explained():
            while rows := self._connection.execute(query, (model, last)).fetchall():
                yield from rows
                last = rows[-1][0]

    def save_scores(self, scored: Sequence[tuple[int, Detection]]) -> None:
        # sqlite3 takes several times as long to bind a bool or None as a number or a string.
        rows = [
            (
                key,
                task,
                one.score,
                int(one.flagged),
                one.status,
                json.dumps(one.to_dict()) if one.flagged or one.reported or one.label else "",
            )
            for key, result in scored
            for task, one in result.tasks.items()
        ]
        with self.writing() as connection:
            connection.executemany("DELETE FROM assessments WHERE post = ?", [(key,) for key, _ in scored])
            connection.executemany("INSERT INTO assessments VALUES (?, ?, ?, ?, ?, nullif(?, ''))", rows)
            connection.executemany("UPDATE posts SET model = ? WHERE key = ?", [(r.model, key) for key, r in scored])


def _make_private(folder: Path) -> None:
    # The sticky bit marks a folder that is everyone's, such as /tmp.
    if folder.stat().st_mode & stat.S_ISVTX:
        raise ProjectError(f"{folder} is shared by all users, and a project is private. Give a new folder inside it.")
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
