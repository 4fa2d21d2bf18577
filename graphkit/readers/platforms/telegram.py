"""Telegram Desktop's result.json, of one chat or of a whole account."""

import hashlib
from typing import Any

from graphkit.post import Post
from graphkit.readers.problems import NotAPostError
from graphkit.readers.times import Clock
from graphkit.readers.values import Record, account, accounts, count, exact_id, part, parts, text_in, word, words

CHAT_LISTS = ("chats", "left_chats")
_TYPES = ("message", "service", "unsupported")
_CHAT = "__chat_id"
MARKS = frozenset({*CHAT_LISTS, "messages", "from_id", "actor_id", "date_unixtime", "text_entities", "from", _CHAT})
_LARGEST_BARE_USER = 2**32  # Exports of 2020 and 2021 added the kind of account to its number, above this.


def read(record: Record, clock: Clock) -> Post | list[Any] | None:
    """A message's Post, or the chats of an account, or the messages of a chat."""
    if _is_message(record):
        return _read_message(record, clock)
    if any("list" in part(record, key) for key in CHAT_LISTS):
        return [[chat for key in CHAT_LISTS for chat in parts(part(record, key), "list")]]
    if any("date" in one and word(one, "type") in _TYPES for one in parts(record, "messages")):
        return [one | {_CHAT: record.get("id")} if isinstance(one, dict) else one for one in record["messages"]]
    return None


def _is_message(record: Record) -> bool:
    if word(record, "type") not in _TYPES:
        return "text_entities" in record and isinstance(record.get("text"), list)
    # A table with these columns is read as a table: it may have lost the chat, or rounded its ids.
    return _CHAT in record or ("date" in record and not isinstance(record.get("id"), str))


def _peer(value: object) -> str | None:
    """An account's id as exports write it today."""
    return f"user{value}" if type(value) is int and 0 < value < _LARGEST_BARE_USER else exact_id(value)


def _text(message: Record) -> str:
    pieces = message.get("text", "")
    if isinstance(pieces, list):
        text = "".join(word(piece, "text") if isinstance(piece, dict) else str(piece) for piece in pieces)
    else:
        text = text_in(message, "text") if "text" in message else ""
    poll = part(message, "poll")
    return "\n".join(filter(None, (text, word(poll, "question"), *words(parts(poll, "answers"), "text"))))


def _read_message(message: Record, clock: Clock) -> Post:
    if word(message, "type") in ("service", "unsupported"):
        raise NotAPostError(f"It is a service message ({word(message, 'action')[:60] or 'unsupported'}).")
    text, chat = _text(message), exact_id(message.get(_CHAT))
    prefix = f"{chat}/" if chat else ""
    mentions: list[tuple[str | None, str | None]] = []
    hashtags, urls = [], []
    for piece in parts(message, "text"):
        kind, shown = word(piece, "type"), word(piece, "text")
        if kind == "mention":
            mentions.append((shown.removeprefix("@"), None))
        elif kind == "mention_name":
            mentions.append((shown, f"user{user}" if (user := count(piece.get("user_id"))) else None))
        elif kind == "hashtag":
            hashtags.append(shown.removeprefix("#"))
        elif kind in ("link", "text_link") and (url := word(piece, "href") or shown):
            urls.append(url if "://" in url or kind == "text_link" else f"https://{url}")
    # An export writes null for a source that was deleted, a table for a message that is no forward.
    is_forward = "forwarded_from" in message and bool(chat or word(message, "forwarded_from"))
    parent = exact_id(message.get("reply_to_message_id"))
    # A chat's own id is the bare number, without the "channel" or "user" before it.
    elsewhere = word(message, "reply_to_peer_id").lstrip("abcdefghijklmnopqrstuvwxyz")
    return Post(
        text,
        source_id=exact_id(message.get("id")),
        # Every chat numbers its messages from 1.
        platform="telegram" if chat else None,
        id_prefix=prefix,
        author=account(word(message, "from"), _peer(message.get("from_id"))),
        created_at=clock.read(message.get("date_unixtime") or message.get("date")),
        reply_to=parent and (f"{elsewhere}/" if elsewhere else prefix) + parent,
        repost_of=_forwarded(message, text) if is_forward else None,
        mentions=accounts(mentions),
        hashtags=tuple(dict.fromkeys(hashtags)),
        urls=tuple(dict.fromkeys(urls)),
    )


def _forwarded(message: Record, text: str) -> str:
    """An export does not give the original's id. Forwards of the same words from the same source share this one."""
    source = f"{word(message, 'forwarded_from')}\n{text}"
    return "forwarded/" + hashlib.blake2b(source.encode(errors="replace"), digest_size=8).hexdigest()
