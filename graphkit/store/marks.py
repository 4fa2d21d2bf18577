"""Who was erased. The record knows them only by keyed hashes of their names and ids."""

import re
import sqlite3
from functools import lru_cache

from graphkit.errors import InputError
from graphkit.post import Account
from graphkit.store.names import AS_HANDLE, bare, words_of
from graphkit.store.pseudonyms import Pseudonyms, keyed_hash
from graphkit.store.rows import Row, each_row

_TABLES = ""  # In place of a platform, for an id long enough to mean one account in any table.
_NO_HANDLES = ("telegram",)  # Its exports give shown names, which many accounts share.
# The part of an account's id that turns up in links and other ids: 123456 of user123456, or the end of a DID.
_ID_WORD = re.compile(r"\d{6,}$|(?<=:)\w{20,}$")
_ID_WORDS = re.compile(r"(?<=:)\w{20,}|\d{6,}")


class Marks:
    """Works inside the caller's transaction."""

    def __init__(self, connection: sqlite3.Connection, secret: bytes, *, pseudonymous: bool) -> None:
        self._connection, self._secret = connection, secret
        self._pseudonyms = Pseudonyms(secret) if pseudonymous else None
        self._marks = dict(connection.execute("SELECT mark, words FROM erased"))
        self.lengths = set(self._marks.values()) - {0}
        """How many words the erased names have."""
        self._mark = lru_cache(1 << 16)(self._hash)

    def __len__(self) -> int:
        return len(self._marks)

    def _hash(self, kind: str, value: str) -> bytes:
        if self._pseudonyms and kind in ("name", "alias"):
            value = self._pseudonyms.name(value)
        return keyed_hash(self._secret, f"erased {kind}", value)

    def has(self, kind: str, value: str | None) -> bool:
        return value is not None and self._mark(kind, value) in self._marks

    def add(self, kind: str, value: str, words: int = 0) -> None:
        if (mark := self._mark(kind, value)) not in self._marks:
            self._marks[mark] = words
            self._connection.execute("INSERT INTO erased VALUES (?, ?)", [mark, words])

    def _add_name(self, kind: str, name: str) -> None:
        """A `name` is one that the user gave. An `alias` was seen beside an erased id, and proves less."""
        self.add(kind, name)
        for form in {name, self._pseudonyms.name(name) if self._pseudonyms else name}:
            if words := words_of(form):
                self.add("words", " ".join(words), len(words))
                self.lengths.add(len(words))

    def _add_id(self, platform: str, source_id: str) -> None:
        self.add("account", f"{platform}:{source_id}")
        if word := _ID_WORD.search(source_id):
            self.add("id word", word[0])

    def is_called(self, name: str) -> bool:
        return self.has("name", bare(name)) or self.has("alias", bare(name))

    def is_erased(self, source: str, row: Row, account: Account) -> bool:
        realms = (source,) if row.platform else (source, _TABLES)
        if account.source_id and any(self.has("account", f"{realm}:{account.source_id}") for realm in realms):
            return True
        if not account.name:
            return False
        if row.platform and account.source_id:
            return row.platform not in _NO_HANDLES and self.has("name", bare(account.name))
        return self.is_called(account.name)

    def is_name(self, words: tuple[str, ...]) -> bool:
        return self.has("words", " ".join(words))

    def choose(self, account: str) -> None:
        """Mark an account of `posts`, by its name or its id in the graph."""
        realm, by_handle, rest = account.strip().partition(":@")
        name = bare(rest.partition(":")[0] if by_handle else account)
        stored = self._pseudonyms.name(name) if self._pseudonyms else name
        source, _, source_id = realm.partition(":")
        wanted = (source, self._pseudonyms.of("id", source_id) if self._pseudonyms else source_id)
        if self.has("account", ":".join(wanted)):
            return
        named, authors, mentioned, longer = self.is_called(name), set[str](), set[str](), set[str]()
        written = False
        for _, source, row in each_row(self._connection, "posts"):
            for place, one in enumerate(row.accounts):
                if (source, one.source_id) == wanted:
                    self._add_id(*wanted)
                    if not row.platform and _ID_WORD.search(wanted[1]):
                        self._add_id(_TABLES, wanted[1])
                    return
                if (own := bare(one.name or "")) == stored:
                    named = True
                    if row.platform and one.source_id:
                        (mentioned if place else authors).add(f"{row.platform}:{one.source_id}")
                elif own.startswith(f"{stored}@"):
                    longer.add(own)
            written = written or stored in map(bare, AS_HANDLE.findall(row.text))
        if len(ids := authors or mentioned) > 1:
            raise InputError(f"Several accounts are called {account!r}. Give an id: {', '.join(sorted(ids)[:20])}.")
        if not (name and (named or (written and not longer))):
            remedy = f"Give the whole name: {', '.join(sorted(longer))}" if longer else "Give its name or id"
            raise InputError(f"No account is called {account!r}. {remedy}.")
        self._add_name("name", name)
        for found in ids:
            self._add_id(*found.split(":", 1))

    def learn(self, table: str) -> None:
        """Mark the ids that go with an erased name, and the names that go with an erased id and no other."""
        known = -1
        while known < len(self._marks):
            known, aliases = len(self._marks), dict[str, str]()
            for _, source, row in each_row(self._connection, table):
                for one in row.accounts:
                    if row.platform and one.source_id and self.is_erased(source, row, one):
                        self._add_id(row.platform, one.source_id)
                        if one.name and not self.is_called(one.name):
                            aliases[bare(one.name)] = row.platform
            for other in {table, "posts"} if aliases else ():
                for _, source, row in each_row(self._connection, other):
                    author, name = row.accounts[0], bare(row.author_name or "")
                    differs = row.platform and (row.author_id or row.platform != aliases.get(name))
                    if name in aliases and differs and not self.is_erased(source, row, author):
                        del aliases[name]
            for name in aliases:
                self._add_name("alias", name)

    def id_words(self, text: str) -> set[str]:
        return {word for word in _ID_WORDS.findall(text) if self.has("id word", word)}

    def stand_in(self, value: str) -> str:
        """Always the same for one value, and tells nothing of it."""
        return self._mark("stand-in", value).hex()
