"""The handles, hashtags and links that a post holds."""

import html
import re
from collections.abc import Iterator

from graphkit.text.tokens import HANDLE, HASHTAG, URL

_ENTITY = re.compile(rf"(?P<url>{URL})|(?P<handle>{HANDLE})|(?P<hashtag>{HASHTAG})")
_ESCAPE = re.compile(r"&#?\w+;")
# What a Markdown link shows may be its address again, cut short or escaped.
_SHOWN_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s\[\]]{0,500}+\](?=\()")
_BALANCED = re.compile(r"(?:[^()]|\([^()]*\)?)*")


def entities(text: str) -> Iterator[tuple[str, str]]:
    """Each `handle` without its @, each `hashtag` in lower case without its #, and each `url`, in order."""
    # Only whole escapes: html.unescape alone would also change a link's "&copy=1".
    for found in _ENTITY.finditer(_ESCAPE.sub(lambda escape: html.unescape(escape[0]), _SHOWN_ADDRESS.sub(" ", text))):
        if found["handle"]:
            yield "handle", found[0][1:]
        elif found["hashtag"]:
            yield "hashtag", found[0][1:].lower()
        # A link that ends in an ellipsis was cut off, and leads nowhere.
        elif not found[0].rstrip("”’'").endswith(("…", "...")):
            # A bracket that the link did not open ends it.
            yield "url", next(_BALANCED.finditer(found[0]))[0].replace("\\_", "_").rstrip(".,;:!?*'”’]")
