"""Which of a tweet's links lead somewhere else."""

import re
from collections.abc import Iterable

_MEDIA = re.compile(r"(?:https?://)?pic\.(?:twitter|x)\.com/")
_TWEET = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:i/web|\w+)/status(?:es)?/(\d+)(/photo/|/video/)?")


def outward(urls: Iterable[str], own_id: str | None, quoted_id: str | None) -> tuple[str, ...]:
    """The links that are not the tweet's media, its own address, or that of the tweet it quotes."""
    kept = {}
    for url in urls:
        tweet = _TWEET.match(url)
        if url and not (_MEDIA.match(url) or (tweet and (tweet[2] or tweet[1] in (own_id, quoted_id)))):
            kept[url] = True
    return tuple(kept)
