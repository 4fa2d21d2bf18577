"""Bluesky: post views, feeds, threads, a repository's records, and Jetstream's events."""

from datetime import datetime
from typing import Any

from msgspec.structs import replace

from graphkit.post import Account, Post, Profile
from graphkit.readers.platforms.reposts import carry, repost
from graphkit.readers.problems import NotAPostError
from graphkit.readers.times import Clock, plain_time
from graphkit.readers.values import Record, account, accounts, count, part, parts, text_in, word

MARKS = frozenset({"uri", "post", "thread", "time_us", "$type"})
_POST, _REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"


def read(record: Record, clock: Clock) -> Post | list[Any] | None:
    """A post's Post, or the posts of a thread from its root down."""
    if "time_us" in record and "did" in record:
        return _read_event(record, clock)
    if _is_view(part(record, "post")):
        return _thread(record) if record.get("parent") or record.get("replies") else _read_item(record, clock)
    if _is_view(part(record, "thread", "post")):
        return [record["thread"]]
    if _is_view(record):
        # getPostThreadV2 lists its items as {"uri": ..., "value": {"post": ...}}.
        return [record["value"]] if part(record, "value", "post") else _read_view(record, clock)
    if word(record, "$type") == _POST:
        return _read_record(record, None, None, clock.read(record.get("createdAt")))
    return None


def _is_view(view: Record) -> bool:
    is_object = part(view, "record") or part(view, "value") or "notFound" in view or "blocked" in view
    return bool(is_object) and word(view, "uri").startswith("at://")


def _thread(node: Record) -> list[Any]:
    parent, alone = (
        part(node, "parent"),
        {key: value for key, value in node.items() if key not in ("parent", "replies")},
    )
    return [*([parent] if parent else []), alone, *parts(node, "replies")]


def _read_event(event: Record, clock: Clock) -> Post:
    commit = part(event, "commit")
    if not (record := part(commit, "record")):
        raise NotAPostError(f"It is Jetstream's {word(commit, 'operation') or word(event, 'kind')!r} event.")
    uri = f"at://{word(event, 'did')}/{word(commit, 'collection')}/{word(commit, 'rkey')}"
    return _read_view({"uri": uri, "record": record, "indexedAt": event["time_us"]}, clock)


def _read_item(item: Record, clock: Clock) -> Post:
    """A feed's item: a post, perhaps with its parent and root, perhaps there because somebody reposted it."""
    post, reason = _read_view(item["post"], clock), part(item, "reason")
    if reply := part(item, "reply"):
        above = {word(view, "uri"): view for key in ("parent", "root") if _has_text(view := part(reply, key))}
        post = replace(post, carried=post.carried + carry(*(_read_view(view, clock) for view in above.values())))
    if not (by := _author(part(reason, "by"))):
        return post
    # Feeds gave a repost no address until 2025. An account can repost a post only once.
    made_up = f"at://{by.source_id}/{_REPOST}/{(post.source_id or '').removeprefix('at://').replace(f'/{_POST}/', '.')}"
    return repost(post, word(reason, "uri") or made_up, by, clock.read(reason.get("indexedAt")))


def _has_text(view: Record) -> bool:
    return f"/{_POST}/" in word(view, "uri") and "text" in (part(view, "record") or part(view, "value"))


def _read_view(view: Record, clock: Clock) -> Post:
    uri, record = word(view, "uri"), part(view, "record") or part(view, "value")
    if not record:
        raise NotAPostError("It stands for a post that was deleted or blocked.")
    repository, collection, *_ = [*uri.split("/")[2:], "", ""]
    author = _author(part(view, "author")) or account(None, repository)
    # The author's app writes the first, and may write anything.
    time = plain_time(record.get("createdAt")) or clock.read(view.get("indexedAt") or record.get("createdAt"))
    if collection == _REPOST:
        original = word(part(record, "subject"), "uri") or "unknown"
        return Post("", source_id=uri, platform="bluesky", author=author, created_at=time, repost_of=original)
    if collection != _POST:
        raise NotAPostError(f"It is a record of the kind {collection[:60]!r}.")
    embed = part(view, "embed") or next(iter(parts(view, "embeds")), {})
    quoted = part(embed, "record", "record") or part(embed, "record")
    return replace(
        _read_record(record, uri, author, time),
        reposts=count(view.get("repostCount")),
        likes=count(view.get("likeCount")),
        carried=carry(_read_view(quoted, clock)) if _has_text(quoted) else (),
    )


def _read_record(record: Record, uri: str | None, author: Account | None, time: datetime | None) -> Post:
    text, embed = text_in(record, "text"), part(record, "embed")
    mentions: list[tuple[str | None, str | None]] = []
    tags = [tag for tag in record["tags"] if isinstance(tag, str)] if isinstance(record.get("tags"), list) else []
    urls = []
    for facet in parts(record, "facets"):
        for feature in parts(facet, "features"):
            if did := word(feature, "did"):
                mentions.append((_handle(text, part(facet, "index")), did))
            tags.append(word(feature, "tag").removeprefix("#"))
            urls.append(word(feature, "uri"))
    urls.append(word(part(part(embed, "media") or embed, "external"), "uri"))
    # A feed or a list can be embedded too.
    embedded = word(part(embed, "record", "record") or part(embed, "record"), "uri")
    return Post(
        text,
        source_id=uri,
        platform="bluesky",
        author=author,
        created_at=time,
        reply_to=word(part(record, "reply", "parent"), "uri") or None,
        quote_of=embedded if f"/{_POST}/" in embedded else None,
        mentions=accounts(mentions),
        hashtags=tuple(filter(None, dict.fromkeys(tags))),
        urls=tuple(filter(None, dict.fromkeys(urls))),
    )


def _handle(text: str, index: Record) -> str | None:
    """The handle that a facet covers. Its offsets count bytes."""
    covered = text.encode(errors="replace")[count(index.get("byteStart")) : count(index.get("byteEnd"))]
    name = covered.decode(errors="replace").strip()
    return name[1:] if name.startswith("@") and " " not in name else None


def _author(actor: Record) -> Account | None:
    profile = Profile(
        followers=count(actor.get("followersCount")),
        following=count(actor.get("followsCount")),
        posts=count(actor.get("postsCount")),
        created_at=plain_time(actor.get("createdAt")),
    )
    handle = word(actor, "handle")
    # Every account whose domain has lapsed is shown under this one name.
    return account(None if handle == "handle.invalid" else handle, word(actor, "did"), profile)
