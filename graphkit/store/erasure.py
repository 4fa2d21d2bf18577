"""Removing the marked accounts from the record, and keeping them out of later imports."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from msgspec.structs import replace

from graphkit.post import Account
from graphkit.store.marks import Marks
from graphkit.store.names import ADDRESS, AS_HANDLE, WORD, Span, named_spans, plain, replaced, short_form
from graphkit.store.rows import LINKS, Extra, Row, each_row, rewrite
from graphkit.store.vectors import drop_account_model, outdate

ERASED = "[erased]"

_ON_A_SERVER = re.compile(r"(?:@|users/)(\w+)")
_RETWEET = re.compile(r"\b[RM]T:? ?$")
_QUOTE_MARK = re.compile(r"""["“„«‘>']|&gt;""")
_QUOTING = re.compile(r"""(?:["“„«‘>]|&gt;|(?<!\w)')\W{0,3}$""")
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
    """Works inside the caller's transaction."""

    def __init__(self, connection: sqlite3.Connection, secret: bytes, *, pseudonymous: bool) -> None:
        self._connection = connection
        self.marks = Marks(connection, secret, pseudonymous=pseudonymous)
        self._copies: set[tuple[str, ...]] = set()
        self._gone: set[tuple[str, str]] = set()

    def _find(self, table: str) -> list[int]:
        """The erased accounts' posts. They show what a copy would say."""
        keys = []
        for key, source, row in each_row(self._connection, table):
            # A table's id means nothing in another file.
            post = f"{row.platform}:{row.source_id}" if row.platform else f"{row.source_id} {row.fingerprint}"
            if self.marks.is_erased(source, row, row.accounts[0]) or self.marks.has("post", post):
                keys.append(key)
                self._gone.add((source, row.source_id))
                self.marks.add("post", post)
                words = tuple(plain(word[0]) for word in _wording(row.text))
                if row.repost_of is None and not row.text.startswith("RT @") and len(words) >= _SHORTEST_COPY:
                    self._copies.update(words[at : at + _COPY] for at in range(max(len(words) - _COPY, 0) + 1))
        return keys

    def _leads_there(self, address: str) -> bool:
        # An account called "Twitter" is not in every link to that site.
        host, _, path = address.split("//", 1)[-1].partition("/")
        prefixes = ("reddit:t1_", "reddit:t3_") if "redd" in host else ("twitter:",)
        if any(self.marks.has("post", prefix + word) for word in WORD.findall(path) for prefix in prefixes):
            return True
        if (user := _ON_A_SERVER.match(path)) and self.marks.is_called(f"{user[1]}@{host}"):
            return True
        return bool(self.marks.id_words(address)) or self._names(path)

    def _names(self, label: str) -> bool:
        """Whether a file's name or a link's path holds an erased name, in any case."""
        return any(named_spans(label.upper(), self.marks.is_name, self.marks.lengths, likely=True))

    def _mentions(self, text: str, listed: Iterable[Account], *, linked: bool) -> Iterator[Span]:
        """Where a text names an erased account, or links to one."""
        yield from (link.span() for link in ADDRESS.finditer(text) if self._leads_there(link[0]))
        for name in filter(None, (account.name for account in listed)):
            yield from (found.span() for found in short_form(name).finditer(text) if found[1] or "@" in name)
        other_handles = []
        for handle in AS_HANDLE.finditer(text):
            if self.marks.is_called(handle[0]):
                yield handle.span()
            else:
                other_handles.append(handle.span())
        for start, end in named_spans(text, self.marks.is_name, self.marks.lengths, likely=linked):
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
        if (source, link) in self._gone or (row.platform and self.marks.has("post", f"{row.platform}:{link}")):
            return True
        return bool(row.platform and self.marks.id_words(link) - self.marks.id_words(row.source_id))

    def _without_ids(self, row: Row, source_id: str | None) -> str | None:
        """A private chat is called after the other person's id."""
        for word in self.marks.id_words(source_id) if source_id and row.platform else ():
            source_id = source_id and source_id.replace(word, self.marks.stand_in(word))
        return source_id

    def _redact(self, table: str, source: str, row: Row) -> Row:
        gone = {link for link in LINKS if getattr(row, link) and self._is_gone(source, row, getattr(row, link))}
        ids = {
            field: None if field in gone else self._without_ids(row, getattr(row, field))
            for field in ("source_id", "native_id", *LINKS)
        }
        mentions, tags, urls = row.extra.mentions, row.extra.hashtags, row.extra.urls
        theirs = [account for account in mentions or () if self.marks.is_erased(source, row, account)]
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
        self.marks.learn(table)
        keys = self._find(table)
        self._connection.executemany(f"DELETE FROM {table} WHERE key = ?", zip(keys))
        return keys, rewrite(self._connection, table, partial(self._redact, table))

    def source(self, name: str) -> str:
        """A file's name, unless it is called after an erased account."""
        parts = re.split(r"([_-])", name)
        runs = ("".join(parts[first : last + 1]) for first, last in combinations_with_replacement(range(len(parts)), 2))
        return f"erased-{self.marks.stand_in(name)[:8]}" if self.marks and any(map(self._names, runs)) else name

    def scrub_staged(self) -> int:
        """Keep the erased out of an import. Returns how many posts it left out."""
        if not self.marks:
            return 0
        known = len(self.marks)
        keys, _ = self._scrub("staged")
        if len(self.marks) > known:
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
