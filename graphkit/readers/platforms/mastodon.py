"""Mastodon: the API's statuses, and the outbox.json of an account's archive."""

import html
import re
from typing import Any

from msgspec.structs import replace

from graphkit.post import Account, Post, Profile
from graphkit.readers.columns import RowReader
from graphkit.readers.platforms.reposts import carry, repost
from graphkit.readers.problems import NotAPostError
from graphkit.readers.times import Clock, plain_time
from graphkit.readers.values import Record, account, accounts, count, exact_id, part, parts, text_in, word, words

MARKS = frozenset({"account", "orderedItems", "actor"})
# A server passes on only a few tags, with their attributes escaped. html.parser would take most of a post's time.
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LINE_END = re.compile(r"<br\s*/?>|</li>")
_BLOCK_END = re.compile(r"</(?:p|blockquote|pre|ul|ol|h\d)>\s*")
_LINK = re.compile(r'<a\s[^<>]*?href="([^"<>]*)"[^<>]*>(?:<span[^<>]*>)?([@#]?)')
_QUOTED_ADDRESS = re.compile(r'<p class="quote-inline">.{0,2000}?</p>', re.DOTALL)
_HOST = re.compile(r"https?://([^/]+)")
_USER = re.compile(r"https?://[^/]+/(?:users/|@)([^/]+)")
_STATUS = re.compile(r"/statuses/(\d+)")


def read(record: Record, clock: Clock) -> Post | list[Any] | None:
    """A status's or an activity's Post, or an outbox's activities."""
    if "content" in record and "acct" in part(record, "account"):
        return _read_status(record, clock)
    if isinstance(record.get("orderedItems"), list):
        return [record["orderedItems"]]
    if "object" in record and word(record, "actor").startswith("http"):
        return _read_activity(record, clock)
    return None


def from_table(post: Post, row: Record, rows: RowReader) -> Post:
    """Statuses that were flattened into a table keep their HTML."""
    return replace(post, text=_text(word(row, "spoiler_text"), word(row, "content")))


def _text(warning: str, content: str) -> str:
    text = html.unescape(_TAG.sub("", _BLOCK_END.sub("\n\n", _LINE_END.sub("\n", content)))).strip()
    return "\n\n".join(filter(None, (warning.strip(), text)))


def _links(content: str) -> tuple[str, ...]:
    return tuple({html.unescape(url): 1 for url, sign in _LINK.findall(content) if url and not sign})


def _who(name: str, address: str) -> tuple[str | None, str | None]:
    """An account's user@host, and an id that is the same from every server: a server's own ids are not."""
    user, _, domain = name.removeprefix("@").partition("@")
    host = found[1] if (found := _HOST.match(address)) else domain
    if not (user and host):
        return user or None, address or None
    return f"{user}@{domain or host}", f"{user}@{host}".lower()


def _author(user: Record) -> Account | None:
    profile = Profile(
        followers=count(user.get("followers_count")),
        following=count(user.get("following_count")),
        posts=count(user.get("statuses_count")),
        created_at=plain_time(user.get("created_at")),
    )
    return account(*_who(word(user, "acct"), word(user, "url")), profile)


def _read_status(status: Record, clock: Clock) -> Post:
    source_id, time = exact_id(status.get("id")), clock.read(status.get("created_at"))
    author, quote = _author(part(status, "account")), part(status, "quote")
    if original := part(status, "reblog"):
        return repost(_read_status(original, clock), source_id, author, time)
    # Akkoma and Fedibird put the status straight under `quote`.
    quoted = part(quote, "quoted_status") or (quote if "content" in quote else {})
    quote_of = exact_id(quoted.get("id")) or exact_id(quote.get("quoted_status_id"))
    content = text_in(status, "content")
    if quote_of:
        content = _QUOTED_ADDRESS.sub("", content, count=1)
    return Post(
        _text(word(status, "spoiler_text"), content),
        source_id=source_id,
        platform="mastodon",
        author=author,
        created_at=time,
        reply_to=exact_id(status.get("in_reply_to_id")),
        quote_of=quote_of,
        mentions=accounts([_who(word(user, "acct"), word(user, "url")) for user in parts(status, "mentions")]),
        hashtags=words(parts(status, "tags"), "name"),
        urls=_links(content),
        reposts=count(status.get("reblogs_count")),
        likes=count(status.get("favourites_count")),
        carried=carry(_read_status(quoted, clock)) if "content" in quoted else (),
    )


def _id(address: str) -> str | None:
    """A status's id on its own server, where its address shows one."""
    return found[1] if (found := _STATUS.search(address)) else address or None


def _read_activity(activity: Record, clock: Clock) -> Post:
    kind, note, actor = word(activity, "type"), part(activity, "object"), word(activity, "actor")
    user = _USER.match(actor) or (_USER.match(word(note, "url")) if kind == "Create" else None)
    author, time = account(*_who(user[1] if user else "", actor)), clock.read(activity.get("published"))
    if kind == "Announce":
        source_id, original = _id(word(activity, "id")), _id(word(activity, "object") or word(note, "id")) or "unknown"
        return Post("", source_id=source_id, platform="mastodon", author=author, created_at=time, repost_of=original)
    if kind != "Create" or not note:
        raise NotAPostError(f"It is an activity of the kind {kind[:60]!r}.")
    content, quote_of, tags = word(note, "content"), _id(word(note, "quote")), parts(note, "tag")
    if quote_of:
        content = _QUOTED_ADDRESS.sub("", content, count=1)
    users = [tag for tag in tags if word(tag, "type") == "Mention"]
    return Post(
        _text(word(note, "summary"), content),
        source_id=_id(word(note, "id")),
        platform="mastodon",
        author=author,
        created_at=time,
        reply_to=_id(word(note, "inReplyTo")),
        quote_of=quote_of,
        mentions=accounts([_who(word(user, "name"), word(user, "href")) for user in users]),
        hashtags=tuple(name[1:] for name in words(tags, "name") if name.startswith("#")),
        urls=_links(content),
        reposts=count(part(note, "shares").get("totalItems")),
        likes=count(part(note, "likes").get("totalItems")),
    )
