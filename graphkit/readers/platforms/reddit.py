"""Reddit's comments and submissions: the API's listings, and the dumps of Pushshift and Arctic Shift."""

import re
from typing import Any

from graphkit.post import Post
from graphkit.readers.platforms.reposts import carry
from graphkit.readers.problems import NotAPostError
from graphkit.readers.times import Clock
from graphkit.readers.values import (
    GONE,
    Record,
    account,
    accounts,
    count,
    flag,
    label,
    part,
    parts,
    text_in,
    unescape,
    word,
)

MARKS = frozenset({"kind", "selftext", "link_id", "subreddit"})
_COMMENT, _SUBMISSION = "t1_", "t3_"
_KIND = re.compile(r"Listing|more|t\d")
_ID = re.compile(r"(t[13]_)?([0-9a-z]+)")
# A table with none of these may have numbered its rows itself.
_SIGNS_OF_OWN_IDS = ("link_id", "permalink", "subreddit_id", "retrieved_on", "name", "num_comments")
_USER = re.compile(r"(?<![\w/])/?u/((?:[\w-]|\\_){3,30})", re.ASCII)
_LINK = re.compile(r"https?://(?:[^\s<>()\[\]\"]|\([^\s<>()]{0,200}\))+")
_ESCAPED = re.compile(r"\\([_*()~])")
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def read(record: Record, clock: Clock) -> Post | list[Any] | None:
    """A comment's or a submission's Post, or what a listing holds."""
    if (data := part(record, "data")) and _KIND.fullmatch(kind := word(record, "kind")):
        if kind == "Listing":
            return [parts(data, "children")]
        if kind == "more":
            raise NotAPostError("It stands for comments that were not fetched.")
        if kind not in ("t1", "t3"):
            raise NotAPostError("It is an account, a message or a subreddit.")
        return [data]
    is_submission = "title" in record and ("selftext" in record or {"subreddit", "num_comments"} <= record.keys())
    is_comment = "body" in record and ("link_id" in record or {"subreddit", "parent_id"} <= record.keys())
    if not (is_submission or is_comment):
        return None
    if replies := parts(part(record, "replies", "data"), "children"):
        return [record | {"replies": ""}, *replies]
    # A table of both kinds has the columns of both.
    return _read_post(record, clock, is_comment=is_comment and not (is_submission and word(record, "title")))


def _read_post(record: Record, clock: Clock, *, is_comment: bool) -> Post:
    if is_comment:
        text = text_in(record, "body")
    else:
        body = word(record, "selftext") or word(record, "body")
        text = "\n\n".join(filter(None, (text_in(record, "title"), "" if body in GONE else body)))
    # Reddit's editor writes an empty paragraph as this escape.
    text = unescape(text).replace("&#x200B;", "")
    urls = [_ESCAPED.sub(r"\1", url).rstrip(".,;:!?*'") for url in _LINK.findall(text)]
    url = unescape(word(record, "url"))
    if not is_comment and url.startswith("http") and not flag(record.get("is_self")) and "/comments/" not in url:
        urls.insert(0, url)
    written = label(record.get("id"))
    native = _ID.fullmatch(written or "")
    if native and native[0].isdecimal() and record.keys().isdisjoint(_SIGNS_OF_OWN_IDS):
        native = None
    name = word(record, "author")
    names = _USER.findall(text) if "u/" in text else []
    return Post(
        text,
        source_id=native[2] if native else written,
        platform="reddit" if native else None,
        id_prefix=(_COMMENT if is_comment else _SUBMISSION) if native else "",
        author=None if name in GONE else account(name, word(record, "author_fullname")),
        created_at=clock.read(record.get("created_utc", record.get("created"))),
        reply_to=(_parent(record) if native else label(record.get("parent_id"))) if is_comment else None,
        # A crosspost has a title of its own, so it is no plain repost.
        quote_of=word(record, "crosspost_parent") or None,
        mentions=accounts([(name.replace("\\", ""), None) for name in names]),
        hashtags=(),
        urls=tuple(dict.fromkeys(urls)),
        likes=count(record.get("score")),
        carried=carry(*(_read_post(one, clock, is_comment=False) for one in parts(record, "crosspost_parent_list"))),
    )


def _parent(comment: Record) -> str | None:
    parent = comment.get("parent_id")
    # Some of Pushshift's records give the number that the id spells, and nothing for a reply to the submission.
    if type(parent) is int and parent > 0:
        digits = ""
        while parent:
            parent, digit = divmod(parent, len(_DIGITS))
            digits = _DIGITS[digit] + digits
        parent = digits
    submission = _ID.fullmatch(word(comment, "link_id"))
    found = _ID.fullmatch(label(parent) or "") or submission
    if not found:
        return None
    return (found[1] or (_SUBMISSION if submission and found[2] == submission[2] else _COMMENT)) + found[2]
