"""A row of any table to a Post, its fields found by their usual names."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any

from graphkit.post import Account, Post, Profile
from graphkit.readers.options import USUAL, Options
from graphkit.readers.problems import NoTextError
from graphkit.readers.times import Clock
from graphkit.readers.values import GONE, MISSING, Record, account, count, flag, label, text_in, unescape, ungrouped

# The usual names of each field, best first, without case, spaces or punctuation.
_NAMES = {
    "text": "fulltext text tweettext tweet rawcontent content body selftext message post posttext comment "
    "commenttext tweetcontent postcontent messagetext commentbody statustext caption tweets",
    "id": "tweetid statusid idstr id postid commentid messageid",
    "author": "screenname userscreenname authorusername username userusername authorhandle userhandle authorname "
    "handle author user account sender from",
    "author_id": "useridstr userid authorid accountid senderid fromid",
    "time": "createdat createdutc timestamputc timestamp datetime date time postedat published publishedat "
    "created createdtime tweetcreatedat tweettime postdate",
    "reply": "inreplytostatusidstr inreplytostatusid inreplytotweetid referencedtweetsrepliedtoid totweetid "
    "replytostatusid replytomessageid inreplytoid inreplyto replytoid replyto parentid",
    "repost": "retweetedstatusidstr retweetedstatusid referencedtweetsretweetedid retweetedid retweetstatusid "
    "retweetof repostof",
    "quote": "quotedstatusidstr quotedstatusid referencedtweetsquotedid quotedid quoteof",
    "reposts": "retweetcount publicmetricsretweetcount repostcount retweets reposts",
    "likes": "likecount publicmetricslikecount favoritecount likes",
    "followers": "followerscount userfollowerscount authorpublicmetricsfollowerscount userfollowers followers",
    "following": "friendscount userfriendscount followingcount authorpublicmetricsfollowingcount userfriends",
    "posts": "statusescount userstatusescount authorpublicmetricstweetcount usertweets numberstatuses nstatuses",
    "listed": "listedcount userlistedcount authorpublicmetricslistedcount userlists",
    "verified": "userverified authorverified",
}
# One of these is empty where another holds the text. Beside an empty text, a "comment" is the analyst's own.
_TEXT_BY_TURNS = ("fulltext", "text", "body", "selftext")
_PROFILE = ("followers", "following", "posts", "listed")
ID_FIELDS = ("id", "author_id", "reply", "repost", "quote")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_REDDIT_NAME = re.compile(r"t[13]_[0-9a-z]+")
_TWITTER_EPOCH_MS = 1_288_834_974_657  # The top bits of a tweet's id count milliseconds from here.

Columns = dict[str, list[Any]]
IdCheck = Callable[[str, Any], bool]
"""Whether an id, found in this column, has all its digits."""


@lru_cache(maxsize=1024)
def bare(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).lower())


@lru_cache(maxsize=256)
def find_columns(names: tuple[object, ...], options: Options = USUAL) -> Columns:
    """For each field, the names that may hold it, best first."""
    spellings: Columns = {}
    for name in names:
        spellings.setdefault(bare(name), []).append(name)
    named = {
        field: [wanted] if wanted in names else spellings.get(bare(wanted), [])
        for field, wanted in options.columns().items()
    }
    taken = [name for found in named.values() for name in found]
    columns = {
        field: [name for usual in usuals.split() for name in spellings.get(usual, ()) if name not in taken]
        for field, usuals in _NAMES.items()
    }
    columns["text"][1:] = [name for name in columns["text"][1:] if bare(name) in _TEXT_BY_TURNS]
    if "author" in named:
        # The usual id column may be that of somebody else.
        columns["author_id"] = []
    return columns | named


def no_column(field: str, names: Iterable[object], options: Options) -> str:
    """What to say of a header or record in which a field cannot be found."""
    found = ", ".join(repr(str(name)[:30]) for name in list(names)[:40]) or "none"
    if wanted := options.columns().get(field):
        return f"There is no column {wanted!r} (found: {found}). Give one of these as --{field}-column."
    return f"There is no column for the {field} (found: {found}). Call it {field!r}, or give --{field}-column."


def first(row: Record, names: list[Any]) -> Any:
    """The first value that is there."""
    for name in names:
        value = row[name]
        if value if isinstance(value, str) else isinstance(value, dict) or label(value):
            return value
    return None


class RowReader:
    """Reads the rows that have one set of columns."""

    def __init__(self, names: tuple[object, ...], options: Options, clock: Clock, is_whole: IdCheck) -> None:
        self.names, self.columns = names, find_columns(names, options)
        self._options, self._clock, self._is_whole = options, clock, is_whole
        self._named_for_tweets = any(bare(name) in ("tweetid", "idstr") for name in self.columns["id"][:1])
        self._has_profile = any(self.columns[field] for field in (*_PROFILE, "verified"))
        self._has_day_and_hour = [bare(name) for name in self.columns["time"][:2]] == ["date", "time"]

    def read(self, row: Record, number: str) -> Post:
        """The row's post. One with no id takes its number in the file."""
        columns = self.columns
        text, time = self._text(row), self._time(row) if columns["time"] else None
        source_id, whole = self._id(row, columns["id"])
        is_tweet = whole and source_id is not None and self._is_tweet(row, source_id, time)
        return Post(
            unescape(text) if is_tweet else text,
            source_id=source_id or (f"row-{number}" if columns["id"] else number),
            platform="twitter" if is_tweet else None,
            author=self._author(row),
            created_at=time,
            reply_to=self._parent(row, source_id) if columns["reply"] else None,
            repost_of=self._original(row) if columns["repost"] else None,
            quote_of=self.whole_id(row, columns["quote"]) if columns["quote"] else None,
            reposts=count(first(row, columns["reposts"])) if columns["reposts"] else None,
            likes=count(first(row, columns["likes"])) if columns["likes"] else None,
        )

    def whole_id(self, row: Record, names: list[Any]) -> str | None:
        """An id that is there and has all its digits."""
        found, whole = self._id(row, names)
        return found if whole else None

    def _id(self, row: Record, names: list[Any]) -> tuple[str | None, bool]:
        for name in names:
            if (cell := row[name]) != "" and (found := label(cell)) and found not in MISSING:
                found = found if found.isalnum() else ungrouped(found)
                return found, self._is_whole(found, name)
        return None, False

    def _parent(self, row: Record, own: str | None) -> str | None:
        found = self.whole_id(row, self.columns["reply"])
        # Tables made from Reddit give a parent's kind before its id, and mostly leave it off their own.
        return found[3:] if found and _REDDIT_NAME.fullmatch(found) and not _REDDIT_NAME.match(own or "") else found

    def _original(self, row: Record) -> str | None:
        found, whole = self._id(row, self.columns["repost"])
        # Tables often put 0 for "none", which here would make every post a repost.
        if found in (None, "0"):
            return None
        return found if whole else f"rounded/{found}"

    def _text(self, row: Record) -> str:
        names = self.columns["text"]
        if not names:
            raise NoTextError(no_column("text", row, self._options))
        for name in names:
            if isinstance(text := row[name], str) and text:
                return text
        return text_in(row, next((name for name in names if isinstance(row[name], str)), names[0]))

    def _time(self, row: Record) -> datetime | None:
        names = self.columns["time"]
        if self._has_day_and_hour:
            day, hour = (str(row[name]).strip().removesuffix(" 00:00:00") for name in names[:2])
            if day not in MISSING and ":" not in day and _TIME_OF_DAY.match(hour):
                return self._clock.read(f"{day} {hour}")
        return self._clock.read(first(row, names))

    def _author(self, row: Record) -> Account | None:
        columns = self.columns
        name = first(row, columns["author"])
        source_id = self.whole_id(row, columns["author_id"]) if columns["author_id"] else None
        profile = _profile(row, columns) if self._has_profile else None
        if isinstance(user := name, dict):
            inner = find_columns(tuple(user))
            name = first(user, inner["author"]) or user.get("name")
            source_id = self.whole_id(user, inner["id"] + inner["author_id"]) or source_id
            profile = _profile(user, inner)
        return None if name in GONE else account((label(name) or "").removeprefix("@"), source_id, profile)

    def _is_tweet(self, row: Record, source_id: str, time: datetime | None) -> bool:
        """Whether the id is Twitter's own. A table that numbers its tweets from 1 must not pass."""
        if not (10 <= len(source_id) <= 19 and source_id.isdecimal()):
            return False
        if self._named_for_tweets or (isinstance(user := row.get("user"), dict) and "screen_name" in user):
            return True
        made = ((int(source_id) >> 22) + _TWITTER_EPOCH_MS) / 1000
        return time is not None and len(source_id) > 15 and abs(made - time.timestamp()) < 2 * 86_400


def _profile(row: Record, columns: Columns) -> Profile:
    followers, following, posts, listed = (count(first(row, columns[field])) for field in _PROFILE)
    verified = flag(row[columns["verified"][0]]) if columns["verified"] else None
    return Profile(followers=followers, following=following, posts=posts, listed=listed, verified=verified)
