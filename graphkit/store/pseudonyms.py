"""Keyed hashes in the place of names, ids and links to profiles."""

import hashlib
import re
import sqlite3

from msgspec.structs import replace

from graphkit.post import Account
from graphkit.store.names import ADDRESS, AS_HANDLE, Span, bare, named_spans, replaced, short_form, words_of
from graphkit.store.rows import LINKS, Row, each_row, rewrite

_PSEUDONYM = re.compile(r"(?:user|id|file)_\d{18}")
_EMAIL = re.compile(r"(?<![\w.+@-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w")
# On these hosts nearly every address leads to a profile or a post. Elsewhere the path shows it.
_PERSONAL = re.compile(
    r"""(?:[\w-]+\.)*(?:twitter\.com|x\.com|t\.co|bsky\.app|reddit\.com|redd\.it|t\.me|telegram\.me|facebook\.com
            |fb\.me|instagram\.com|threads\.net|linkedin\.com|gab\.com|vk\.com)(?=/.)
        |[^/]+(?=/(?:@|u/|users?/|profile|channel/|.*\bdid:))""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_A_LINK = ".,;:!?)"
_LONGEST_NAME = 5  # Words. Longer ones are replaced where they are listed, but not looked for.


def keyed_hash(secret: bytes, kind: str, value: str) -> bytes:
    return hashlib.blake2b(f"{kind} {value}".encode(errors="replace"), key=secret, digest_size=16).digest()


class Pseudonyms:
    """One project's pseudonyms. The same name always gets the same one."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._names: dict[tuple[str, ...], str] = {}
        self._stored: set[str] = set()
        self._lengths = {1, 2}

    def of(self, kind: str, value: str) -> str:
        """In digits, which the normaliser does not try to read as words. A pseudonym is its own."""
        if _PSEUDONYM.fullmatch(value):
            return value
        return f"{kind}_{int.from_bytes(keyed_hash(self._secret, kind, value)) % 10**18:018}"

    def name(self, name: str) -> str:
        return self.of("user", bare(name))

    def _is_name(self, words: tuple[str, ...]) -> bool:
        return words in self._names or (bool(self._stored) and self.name(" ".join(words)) in self._stored)

    def _account(self, account: Account) -> Account:
        name, source_id = account.name, account.source_id
        return Account(name and self.name(name), source_id and self.of("id", source_id))

    def _address(self, address: str) -> str:
        rest = address.removeprefix("https://").removeprefix("http://")
        if _PSEUDONYM.fullmatch(rest.partition("/")[2].rstrip(_AFTER_A_LINK)):
            return address
        if personal := _PERSONAL.match(rest):
            host = personal[0].lower()
        elif any(named_spans(rest, self._is_name, self._lengths)):
            host = "link.invalid"
        else:
            return address
        return f"{address.removesuffix(rest)}{host}/{self.of('id', rest)}"

    def text(self, text: str, listed: tuple[Account, ...] = ()) -> str:
        """The text with its handles, e-mail addresses, links to profiles and the known accounts' names replaced."""
        changes: list[tuple[Span, str]] = [(link.span(), self._address(link[0])) for link in ADDRESS.finditer(text)]
        for name in filter(None, (account.name for account in listed)):
            if "@" in name or "." in name:
                found = short_form(name).finditer(text)
                changes += [(one.span(), (one[1] or "") + self.name(name)) for one in found]
        for handle in AS_HANDLE.finditer(text):
            changes.append((handle.span(), ("@" if handle[0][0] == "@" else "u/") + self.name(handle[0])))
        changes += [(mail.span(), self.name(mail[0])) for mail in _EMAIL.finditer(text) if "@" in text]
        own = {words_of(account.name) for account in listed[1:] if account.name}
        spans = [
            *named_spans(text, self._is_name, self._lengths),
            *named_spans(text, own.__contains__, set(map(len, own)) - {0}, likely=True),
        ]
        for start, end in spans:
            changes.append(((start, end), self.name(self._names.get(words_of(text[start:end]), text[start:end]))))
        return replaced(text, changes)

    def _row(self, source: str, row: Row) -> Row:
        author, *mentions = map(self._account, row.accounts)
        tags, urls = row.extra.hashtags, row.extra.urls
        extra = replace(
            row.extra,
            mentions=row.extra.mentions and tuple(mentions),
            hashtags=tags and tuple(map(self.text, tags)),
            urls=urls and tuple(map(self._address, urls)),
        )
        ids = {field: (old := getattr(row, field)) and self.of("id", old) for field in ("source_id", *LINKS)}
        text = self.text(row.text, row.accounts)
        return replace(
            row, **ids, native_id=None, text=text, author_id=author.source_id, author_name=author.name, extra=extra
        )

    def learn(self, connection: sqlite3.Connection, table: str) -> None:
        """Note the table's accounts, so that a name is found without its @ too. A pseudonym will do for that."""
        for _, _, row in each_row(connection, table):
            for name in map(bare, filter(None, (*(one.name for one in row.accounts), *AS_HANDLE.findall(row.text)))):
                if _PSEUDONYM.fullmatch(name):
                    self._stored.add(name)
                    continue
                for words in map(words_of, (name.partition("@")[0], name)):
                    if 0 < len(words) <= _LONGEST_NAME and (words not in self._names or "@" not in name):
                        self._names[words] = name
                        self._lengths.add(len(words))

    def apply(self, connection: sqlite3.Connection, table: str) -> list[int]:
        """Replace what names a person in each of the table's rows. Returns the keys of those that it changed."""
        return rewrite(connection, table, self._row)
