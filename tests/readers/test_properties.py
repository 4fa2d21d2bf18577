import copy
import csv
import gzip
import io
import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkit import Account, Post
from graphkit.errors import InputError
from graphkit.readers.documents import read_documents
from graphkit.readers.fields import Options, posts_of
from graphkit.readers.times import Clock
from tests.readers import samples as s
from tests.readers.samples import read


def seeded(examples):
    return settings(derandomize=True, max_examples=examples, deadline=None, database=None)


TEXTS = st.text(st.characters(exclude_characters="\0\ufeff", codec="utf-8"), min_size=1).filter(str.strip)
TIMES = st.datetimes(datetime(2002, 1, 1), datetime(2035, 1, 1)).map(
    lambda time: time.replace(microsecond=0, fold=0, tzinfo=UTC)
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3), max_leaves=8
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def save(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    folder = tmp_path_factory.mktemp("properties")
    return save


@seeded(100)
@given(
    st.lists(st.tuples(TEXTS, TIMES), min_size=1, max_size=5),
    st.sampled_from(",;|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_every_format_gives_the_same_posts(save, rows, delimiter, encoding, pack):
    records = [
        {"id": n, "author": "Zoë", "date": time.isoformat(), "text": text} for n, (text, time) in enumerate(rows)
    ]
    expected = [
        Post(text, source_id=str(n), author=Account("Zoë"), created_at=time) for n, (text, time) in enumerate(rows)
    ]
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows([records[0], *map(dict.values, records)])
    for content in table.getvalue(), s.lines(*records), json.dumps(records, indent=1):
        assert read(save("posts", pack(content.encode(encoding)))) == (expected, [])


@seeded(100)
@given(st.lists(st.none() | st.integers(0, 20), max_size=8))
def test_every_line_is_a_post_or_a_problem(save, cuts):
    rows = ['{"text": "first"}', *('{"text": "a", "n": [1, 2]}'[: cut and cut + 1] or "x" for cut in cuts)]
    posts, problems = read(save("a.jsonl", "\n".join(rows).encode()))
    assert [problem.line for problem in problems] == [n for n, cut in enumerate(cuts, 2) if cut is not None]
    assert len(posts) + len(problems) == len(rows)


@seeded(100)
@given(st.lists(VALUES, max_size=6), st.integers(1, 40), st.sampled_from([None, 0, 2]))
def test_an_array_reads_the_same_wherever_its_chunks_end(items, size, indent):
    source = io.StringIO(json.dumps(items, indent=indent))
    assert [record for _, record in read_documents("", lambda _: source.read(size))] == items


@seeded(100)
@given(TIMES, st.integers(-12, 14))
def test_every_spelling_of_a_time_is_that_time(time, hours):
    local = time.astimezone(timezone(timedelta(hours=hours)))
    spellings = [local.isoformat(), f"{local:%a %b %d %H:%M:%S %z %Y}", f"{local:%d %B %Y %H:%M:%S %z}"]
    spellings += [time.timestamp(), int(time.timestamp()) * 1000, f"{time:%d/%m/%Y %I:%M:%S %p}", local]
    assert {Clock(day_first=True).read(spelling) for spelling in spellings} == {time}


@seeded(60)
@given(st.lists(st.integers(10**16, 10**19 - 10**5), min_size=1, max_size=5), st.sampled_from([6, 15]), st.booleans())
def test_no_rounded_id_becomes_a_tweets(save, ids, digits, in_full):
    rounded = [f"{number:.{digits - 1}E}" for number in ids]
    if in_full:
        rounded = [text[0] + text[2 : digits + 1].ljust(int(text[-2:]), "0") for text in rounded]
    posts, _ = read(save("a.csv", ("tweet_id,in_reply_to,text\n" + "".join(f"{n},{n},a\n" for n in rounded)).encode()))
    assert [(post.platform, post.reply_to) for post in posts] == [(None, None)] * len(ids)


RECORDS = [s.V1_RETWEET, s.V2_PAGE, s.ZEESCHUIMER, s.FEED_REPOST, s.jetstream("post", s.SKEET["record"]), s.TOOT]
RECORDS += [s.ACTIVITY, s.BOOST, s.COMMENT, s.SUBMISSION, s.CHAT, {"id": 1, "user": {"id": 2}, "date": "", "text": "a"}]


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, item in inner for place in [(*path, key), *places(item, (*path, key))]]


def check(post):
    assert isinstance(post.source_id, str)
    assert post.created_at is None or post.created_at.tzinfo is UTC
    people = [post.author or Account(), *(post.mentions or ())]
    strings = [post.reply_to, post.repost_of, post.quote_of, *(post.hashtags or ()), *(post.urls or ())]
    assert {type(one) for one in strings + [part for who in people for part in (who.name, who.source_id)]} <= {
        str,
        type(None),
    }
    for inner in post.carried:
        check(inner)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: "")
@seeded(6)
@given(value=VALUES)
def test_any_value_anywhere_gives_sound_posts_or_a_problem(record, value):
    for *path, last in places(record):
        for odd in value, "x", [1], {"text": 1}:
            inner = changed = copy.deepcopy(record)
            for key in path:
                inner = inner[key]
            inner[last], problems = odd, []
            posts = list(posts_of(changed, 1, Options(day_first=True), problems.append))
            assert posts or problems
            for post in posts:
                check(post)


FILES = [b'id,text\n1,"a, b"\n2,c\n', json.dumps(s.CHAT, indent=1).encode(), s.lines(s.V2_PAGE).encode()]
FILES += [gzip.compress(FILES[0], mtime=0), s.zipped({"a.csv": FILES[0]}), s.tarred({"a.csv": FILES[0]}, "")[:1536]]


@seeded(400)
@given(st.sampled_from(FILES), st.integers(0, 999), st.binary(max_size=4), st.sampled_from([0, 1, 4, 9999]))
def test_a_damaged_file_gives_sound_posts_or_a_message(save, content, thousandths, junk, lost):
    place = len(content) * thousandths // 1000
    with suppress(InputError):
        posts, _ = read(save("damaged", content[:place] + junk + content[place + lost :]))
        assert posts
        for post in posts:
            check(post)
