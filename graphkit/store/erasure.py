"""Removing an account from the record, and keeping it out of later imports."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from msgspec.structs import replace

from graphkit.errors import InputError
from graphkit.post import Account
from graphkit.store.names import (
    ADDRESS,
    AS_HANDLE,
    WORD,
    Span,
    bare,
    named_spans,
    plain,
    replaced,
    short_form,
    words_of,
)
from graphkit.store.pseudonyms import Pseudonyms, keyed_hash
from graphkit.store.rows import LINKS, Extra, Row, each_row, rewrite
from graphkit.store.vectors import drop_account_model, outdate

ERASED = "[erased]"

_TABLES = ""  # In place of a platform, for an id long enough to mean one account in any table.
_NO_HANDLES = ("telegram",)  # Its exports give shown names, which many accounts share.
_ON_A_SERVER = re.compile(r"(?:@|users/)(\w+)")
_RETWEET = re.compile(r"\b[RM]T:? ?$")
_QUOTE_MARK = re.compile(r"""["“„«‘>']|&gt;""")
_QUOTING = re.compile(r"""(?:["“„«‘>]|&gt;|(?<!\w)')\W{0,3}$""")
# The part of an account's id that turns up in links and other ids: 123456 of user123456, or the end of a DID.
_ID_WORD = re.compile(r"\d{6,}$|(?<=:)\w{20,}$")
_ID_WORDS = re.compile(r"(?<=:)\w{20,}|\d{6,}")
# A copy is a run of five words, or all of a shorter post. Two words are anyone's.
_COPY, _SHORTEST_COPY = 5, 3


class Erased(NamedTuple):
    """What one erasure did."""

    posts: int
    redacted: int
    """Other accounts' posts that named it, copied it or pointed to it."""


def _wording(text: str) -> list[re.Match[str]]:
    """The words that a copy keeps: links and handles change on the way."""
    for pattern in (ADDRESS, AS_HANDLE, re.compile(r"&\w+;")):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return list(WORD.finditer(text))


class Eraser:
    """Works inside the caller's transaction. It knows the erased only by keyed hashes of their names and ids."""

    def __init__(self, connection: sqlite3.Connection, secret: bytes, *, pseudonymous: bool) -> None:
        self._connection, self._secret = connection, secret
        self._pseudonyms = Pseudonyms(secret) if pseudonymous else None
        self._marks = dict(connection.execute("SELECT mark, words FROM erased"))
        self._lengths = set(self._marks.values()) - {0}
        self._mark = lru_cache(1 << 16)(self._hash)
        self._copies: set[tuple[str, ...]] = set()
        self._gone: set[tuple[str, str]] = set()

    def _hash(self, kind: str, value: str) -> bytes:
        if self._pseudonyms and kind in ("name", "alias"):
            value = self._pseudonyms.name(value)
        return keyed_hash(self._secret, f"erased {kind}", value)

    def _has(self, kind: str, value: str | None) -> bool:
        return value is not None and self._mark(kind, value) in self._marks

    def _add(self, kind: str, value: str, words: int = 0) -> None:
        if (mark := self._mark(kind, value)) not in self._marks:
            self._marks[mark] = words
            self._connection.execute("INSERT INTO erased VALUES (?, ?)", [mark, words])

    def _add_name(self, kind: str, name: str) -> None:
        """A `name` is one that the user gave. An `alias` was seen beside an erased id, and proves less."""
        self._add(kind, name)
        for form in {name, self._pseudonyms.name(name) if self._pseudonyms else name}:
            if words := words_of(form):
                self._add("words", " ".join(words), len(words))
                self._lengths.add(len(words))

    def _add_id(self, platform: str, source_id: str) -> None:
        self._add("account", f"{platform}:{source_id}")
        if word := _ID_WORD.search(source_id):
            self._add("id word", word[0])

    def _is_called(self, name: str) -> bool:
        return self._has("name", bare(name)) or self._has("alias", bare(name))

    def _is_erased(self, source: str, row: Row, account: Account) -> bool:
        realms = (source,) if row.platform else (source, _TABLES)
        if account.source_id and any(self._has("account", f"{realm}:{account.source_id}") for realm in realms):
            return True
        if not account.name:
            return False
        if row.platform and account.source_id:
            return row.platform not in _NO_HANDLES and self._has("name", bare(account.name))
        return self._is_called(account.name)

    def _is_name(self, words: tuple[str, ...]) -> bool:
        return self._has("words", " ".join(words))

    def mark(self, account: str) -> None:
        """Choose an account of `posts`, by its name or its id in the graph."""
        realm, by_handle, rest = account.strip().partition(":@")
        name = bare(rest.partition(":")[0] if by_handle else account)
        stored = self._pseudonyms.name(name) if self._pseudonyms else name
        source, _, source_id = realm.partition(":")
        wanted = (source, self._pseudonyms.of("id", source_id) if self._pseudonyms else source_id)
        if self._has("account", ":".join(wanted)):
            return
        named, authors, mentioned, longer = self._is_called(name), set[str](), set[str](), set[str]()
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

    def _learn(self, table: str) -> None:
        """Mark the ids that go with an erased name, and the names that go with an erased id and no other."""
        known = -1
        while known < len(self._marks):
            known, aliases = len(self._marks), dict[str, str]()
            for _, source, row in each_row(self._connection, table):
                for one in row.accounts:
                    if row.platform and one.source_id and self._is_erased(source, row, one):
                        self._add_id(row.platform, one.source_id)
                        if one.name and not self._is_called(one.name):
                            aliases[bare(one.name)] = row.platform
            for other in {table, "posts"} if aliases else ():
                for _, source, row in each_row(self._connection, other):
                    author, name = row.accounts[0], bare(row.author_name or "")
                    differs = row.platform and (row.author_id or row.platform != aliases.get(name))
                    if name in aliases and differs and not self._is_erased(source, row, author):
                        del aliases[name]
            for name in aliases:
                self._add_name("alias", name)

    def _find(self, table: str) -> list[int]:
        """The erased accounts' posts. They show what a copy would say."""
        keys = []
        for key, source, row in each_row(self._connection, table):
            # A table's id means nothing in another file.
            post = f"{row.platform}:{row.source_id}" if row.platform else f"{row.source_id} {row.fingerprint}"
            if self._is_erased(source, row, row.accounts[0]) or self._has("post", post):
                keys.append(key)
                self._gone.add((source, row.source_id))
                self._add("post", post)
                words = tuple(plain(word[0]) for word in _wording(row.text))
                if row.repost_of is None and not row.text.startswith("RT @") and len(words) >= _SHORTEST_COPY:
                    self._copies.update(words[at : at + _COPY] for at in range(max(len(words) - _COPY, 0) + 1))
        return keys

    def _id_words(self, text: str) -> set[str]:
        return {word for word in _ID_WORDS.findall(text) if self._has("id word", word)}

    def _leads_there(self, address: str) -> bool:
        # An account called "Twitter" is not in every link to that site.
        host, _, path = address.split("//", 1)[-1].partition("/")
        prefixes = ("reddit:t1_", "reddit:t3_") if "redd" in host else ("twitter:",)
        if any(self._has("post", prefix + word) for word in WORD.findall(path) for prefix in prefixes):
            return True
        if (user := _ON_A_SERVER.match(path)) and self._is_called(f"{user[1]}@{host}"):
            return True
        return bool(self._id_words(address)) or self._names(path)

    def _names(self, label: str) -> bool:
        """Whether a file's name or a link's path holds an erased name, in any case."""
        return any(named_spans(label.upper(), self._is_name, self._lengths, likely=True))

    def _mentions(self, text: str, listed: Iterable[Account], *, linked: bool) -> Iterator[Span]:
        """Where a text names an erased account, or links to one."""
        yield from (link.span() for link in ADDRESS.finditer(text) if self._leads_there(link[0]))
        for name in filter(None, (account.name for account in listed)):
            yield from (found.span() for found in short_form(name).finditer(text) if found[1] or "@" in name)
        other_handles = []
        for handle in AS_HANDLE.finditer(text):
            if self._is_called(handle[0]):
                yield handle.span()
            else:
                other_handles.append(handle.span())
        for start, end in named_spans(text, self._is_name, self._lengths, likely=linked):
            # @ann.bsky.social is not ann.
            if not any(first < start and end <= last for first, last in other_handles):
                yield start - (text[start - 1 : start] in ("@", "#")), end

    def _copied(self, text: str, *, linked: bool) -> Iterator[Span]:
        """Words of an erased post, if this one points to the account or sets them off as a quotation.

        Otherwise the same words from another account are that account's own.
        """
        if not (self._copies and (linked or _QUOTE_MARK.search(text))):
            return
        found, reach = _wording(text), 0
        words = [plain(word[0]) for word in found]
        for first, length in product(range(len(words)), range(_SHORTEST_COPY, _COPY + 1)):
            if first + length <= len(words) and tuple(words[first : first + length]) in self._copies:
                start = found[first].start()
                if linked or first < reach or _QUOTING.search(text[max(start - 8, 0) : start]):
                    reach = first + length
                    yield start, found[reach - 1].end()

    def text(self, text: str, listed: Iterable[Account] = (), *, linked: bool) -> str:
        """The text without what names or copies the erased. `linked` says that it is known to be about them."""
        spans = list(self._mentions(text, listed, linked=linked))
        spans += [(start, len(text)) for start, _ in spans if _RETWEET.search(text[max(start - 5, 0) : start])]
        spans += self._copied(text, linked=linked or bool(spans))
        return replaced(text, [(span, ERASED) for span in spans])

    def _is_gone(self, source: str, row: Row, link: str) -> bool:
        if (source, link) in self._gone or (row.platform and self._has("post", f"{row.platform}:{link}")):
            return True
        return bool(row.platform and self._id_words(link) - self._id_words(row.source_id))

    def _without_ids(self, row: Row, source_id: str | None) -> str | None:
        """A private chat is called after the other person's id."""
        for word in self._id_words(source_id) if source_id and row.platform else ():
            source_id = source_id and source_id.replace(word, self._mark("stand-in", word).hex())
        return source_id

    def _redact(self, table: str, source: str, row: Row) -> Row:
        gone = {link for link in LINKS if getattr(row, link) and self._is_gone(source, row, getattr(row, link))}
        ids = {
            field: None if field in gone else self._without_ids(row, getattr(row, field))
            for field in ("source_id", "native_id", *LINKS)
        }
        mentions, tags, urls = row.extra.mentions, row.extra.hashtags, row.extra.urls
        theirs = [account for account in mentions or () if self._is_erased(source, row, account)]
        # A forward does not say which post it repeats.
        original = f"SELECT 1 FROM {table} WHERE source = ? AND source_id = ?"
        forwarded = row.repost_of and not self._connection.execute(original, [source, row.repost_of]).fetchone()
        text = ERASED if "repost_of" in gone else self.text(row.text, theirs, linked=bool(gone or theirs or forwarded))
        if text != row.text and ("repost_of" in gone or text == f"RT {ERASED}"):
            ids["repost_of"], text, extra = "", ERASED, Extra(profile=row.extra.profile)
        else:
            extra = replace(
                row.extra,
                mentions=mentions and tuple(account for account in mentions if account not in theirs),
                hashtags=tags and tuple(tag for tag in tags if text == row.text or tag.casefold() in text.casefold()),
                urls=urls and tuple(url for url in urls if not self._leads_there(url)),
            )
        new = replace(row, **ids, text=text, extra=extra)
        return row if new == row else replace(new, redacted=True)

    def _scrub(self, table: str) -> tuple[list[int], list[int]]:
        self._learn(table)
        keys = self._find(table)
        self._connection.executemany(f"DELETE FROM {table} WHERE key = ?", zip(keys))
        return keys, rewrite(self._connection, table, partial(self._redact, table))

    def source(self, name: str) -> str:
        """A file's name, unless it is called after an erased account."""
        parts = re.split(r"([_-])", name)
        runs = ("".join(parts[first : last + 1]) for first, last in combinations_with_replacement(range(len(parts)), 2))
        return (
            f"erased-{self._mark('stand-in', name).hex()[:8]}" if self._marks and any(map(self._names, runs)) else name
        )

    def scrub_staged(self) -> int:
        """Keep the erased out of an import. Returns how many posts it left out."""
        if not self._marks:
            return 0
        known = len(self._marks)
        keys, _ = self._scrub("staged")
        if len(self._marks) > known:
            # The import has shown another name or post of theirs, which the record may hold too.
            self.scrub_record()
            self._connection.execute("UPDATE project SET revision = hex(randomblob(8))")
        return len(keys)

    def scrub_record(self) -> Erased:
        """Remove the marked accounts' posts, and redact the others, which are left unscored."""
        connection = self._connection
        removed, redacted = self._scrub("posts")
        connection.executemany("DELETE FROM reviews WHERE post = ?", zip(removed))
        connection.executemany("DELETE FROM assessments WHERE post = ?", zip([*removed, *redacted]))
        connection.executemany("UPDATE posts SET model = NULL WHERE key = ?", zip(redacted))
        if removed or redacted:
            # Each account's vector holds something of its neighbours', and the model of everyone's.
            outdate(connection)
            drop_account_model(connection)
        for key, note in connection.execute("SELECT rowid, said FROM reviews WHERE task IS NULL").fetchall():
            if (new := self.text(note, linked=True)) != note:
                connection.execute("UPDATE reviews SET said = ? WHERE rowid = ?", [new, key])
        for (name,) in connection.execute("SELECT name FROM imports UNION SELECT source FROM imports").fetchall():
            if (new := self.source(name)) != name:
                connection.execute("UPDATE imports SET name = ? WHERE name = ?", [new, name])
                connection.execute("UPDATE imports SET source = ? WHERE source = ?", [new, name])
                connection.execute("UPDATE posts SET source = ? WHERE source = ? AND platform IS NULL", [new, name])
        return Erased(len(removed), len(redacted))
