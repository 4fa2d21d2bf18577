"""A repost, which means the same on every platform."""

from datetime import datetime

from graphkit.post import Account, Post


def repost(original: Post, source_id: str | None, author: Account | None, time: datetime | None) -> Post:
    """The reposter's own post, with the original's words and entities. The counts stay the original's."""
    return Post(
        original.text,
        source_id=source_id,
        platform=original.platform,
        author=author,
        created_at=time,
        repost_of=original.source_id or "unknown",
        mentions=original.mentions,
        hashtags=original.hashtags,
        urls=original.urls,
        carried=carry(original),
    )


def carry(*posts: Post | None) -> tuple[Post, ...]:
    """Those of the posts that are there and have an id, without which nothing could point to them."""
    return tuple([post for post in posts if post and post.source_id])
