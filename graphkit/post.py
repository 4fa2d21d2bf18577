"""Post and Account, the two plain types that everything shares.

They are msgspec structs: a frozen dataclass takes longer to make than a row of a table takes to read.
"""

from datetime import datetime

from msgspec import Struct

from graphkit.errors import InputError

LONGEST_POST = 200_000  # Five times the longest that Reddit allows.


class Profile(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An account's counts when a post was collected."""

    followers: int | None = None
    following: int | None = None
    posts: int | None = None
    listed: int | None = None
    verified: bool | None = None
    created_at: datetime | None = None


class Account(Struct, frozen=True, omit_defaults=True, gc=False):
    """An author, known by a name, by the id that its source gave it, or by both."""

    name: str | None = None
    """The handle without its @, or the shown name where a platform has no handles."""
    source_id: str | None = None
    profile: Profile | None = None


class _Text(Struct, frozen=True, gc=False):
    text: str


class Post(_Text, frozen=True, kw_only=True, gc=False):
    """One post. Everything but its text is given by keyword."""

    source_id: str | None = None
    platform: str | None = None
    """Set only where the ids are the platform's own, and so mean the same in any file."""
    id_prefix: str = ""
    """What makes the id unique on its platform, such as a Telegram chat's `1234/` or Reddit's `t1_`."""
    author: Account | None = None
    created_at: datetime | None = None
    reply_to: str | None = None
    repost_of: str | None = None
    quote_of: str | None = None
    """These three hold the other post's prefix and source id."""
    mentions: tuple[Account, ...] | None = None
    hashtags: tuple[str, ...] | None = None
    urls: tuple[str, ...] | None = None
    """Where one of these three is None, the source does not list them, and they are taken from the text."""
    reposts: int | None = None
    likes: int | None = None
    carried: tuple["Post", ...] = ()
    """The posts that came inside this one's record: its original, the one it quotes, its parent."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"A post's text must be a string, not {type(self.text).__name__}.")
        if len(self.text) > LONGEST_POST:
            raise InputError(
                f"A post of {len(self.text):,} characters is over the limit of {LONGEST_POST:,}. Split it."
            )
