import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from graphkit import Account, Post
from graphkit.errors import InputError, ProjectError
from graphkit.store.record import FILE, Record
from graphkit.store.snapshot import snapshot


@pytest.fixture
def record(tmp_path):
    with closing(Record(tmp_path / "case", create=True)) as record:
        yield record


def stored(record):
    return dict(snapshot(record).posts.select("id", "text").rows())


def add(record, posts, name):
    return record.add([(name, posts)], "m")[:2]


def table(*texts):
    return [Post(text, source_id=str(number)) for number, text in enumerate(texts, 1)]


def tweet(text, **fields):
    return Post(text, source_id="5527832384", platform="twitter", **fields)


def test_two_tables_numbered_from_1_stay_apart(record):
    add(record, table("a", "b"), "data")
    add(record, table("a", "c"), "data")
    add(record, table("d"), "other")
    assert stored(record) == {"data:1": "a", "data:2": "b", "data-2:1": "a", "data-2:2": "c", "other:1": "d"}


def test_the_same_posts_again_change_nothing_under_any_name(record):
    assert add(record, table("a", "b"), "data") == (2, 2)
    revision = record.revision
    assert add(record, table("a", "b"), "data") == add(record, table("a", "b"), "copy") == (2, 0)
    assert record.revision == revision


def test_a_grown_or_sorted_file_adds_only_what_is_new(record):
    add(record, table("a", "b"), "data")
    assert add(record, table("a", "b", "c")[::-1], "data") == (3, 1)
    assert stored(record) == {"data:1": "a", "data:2": "b", "data:3": "c"}


def test_rows_without_ids_are_all_kept(record):
    add(record, [Post("same", author=Account("ann")), Post("same", author=Account("bob"))], "data")
    assert stored(record) == {"data:1": "same", "data:2": "same"}


def test_one_tweet_in_two_exports_is_one_post_with_its_fuller_text(record):
    whole = "Fish & chips on the pier tonight, and everyone is welcome"
    add(record, [tweet("Fish &amp; chips on the pier tonight, and…")], "first")
    assert add(record, [tweet(whole, author=Account("ann"))], "second") == (1, 0)
    assert stored(record) == {"twitter:5527832384": whole}
    assert snapshot(record).posts["author_name"].to_list() == ["ann"]


def test_posts_that_share_a_rounded_id_never_merge(record):
    rounded = [Post(text, source_id="1.2E+18") for text in ("a", "b", "a")]
    assert add(record, [*rounded, tweet("one"), tweet("two")], "data") == (5, 4)
    assert stored(record) == {
        "data:1.2E+18": "a",
        "data:1.2E+18~2": "b",
        "twitter:5527832384": "one",
        "twitter:5527832384~2": "two",
    }


def test_a_grown_file_of_rounded_ids_adds_only_what_is_new(record):
    rounded = [Post(text, source_id="1.2E+18") for text in "abc"]
    add(record, rounded[:2], "data")
    assert add(record, rounded, "data") == (3, 1)


def test_the_same_words_on_another_day_or_from_another_author_are_another_post(record):
    for author, day in (("1", 1), ("2", 1), ("2", 2)):
        post = Post("same", author=Account(source_id=author), created_at=datetime(2024, 1, day))
        assert add(record, [post], "data") == (1, 1)


def test_the_fullest_of_several_copies_stays(record):
    opening = "The same first words of one long tweet"
    endings = [" https://t.co/a", " pic.twitter.com/a and then the rest", " and then"]
    add(record, [tweet(opening + ending) for ending in endings], "data")
    assert stored(record) == {"twitter:5527832384": opening + endings[1]}


def test_a_failed_import_leaves_what_was_stored(record):
    def failing():
        yield from table("x", "y")
        raise InputError("cut short")

    add(record, table("a"), "data")
    with pytest.raises(InputError):
        add(record, failing(), "other")
    assert stored(record) == {"data:1": "a"}
    assert add(record, table("z"), "other") == (1, 1)


def test_half_an_emoji_is_stored_at_the_same_length(record):
    add(record, [Post("cut \ud83d")], "data")
    assert stored(record) == {"data:1": "cut \ufffd"}


def test_only_the_owner_can_read_a_new_project(record, tmp_path):
    assert (tmp_path / "case").stat().st_mode & 0o077 == (tmp_path / "case" / FILE).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 99", "format 99"), ("application_id = 1", "not a graphkit record")]
)
def test_a_newer_or_foreign_record_is_refused(record, tmp_path, pragma, message):
    with closing(sqlite3.connect(tmp_path / "case" / FILE)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    with pytest.raises(ProjectError, match=message):
        Record(tmp_path / "case", create=True)


def test_another_kind_of_file_is_left_as_it_is(write):
    path = write(FILE, "my notes, " * 50)
    with pytest.raises(ProjectError, match="not a graphkit record"):
        Record(path.parent, create=True)
    assert path.read_text() == "my notes, " * 50


def test_a_retweet_cut_short_gives_way_to_its_whole_text_and_lists(record):
    whole = "Meet on the pier with @ann"
    add(record, [tweet("RT @somebody_else: Meet on the pier wi…", mentions=(), likes=3)], "first")
    add(record, [tweet(whole, repost_of="1", mentions=(Account("ann", "7"),))], "second")
    revision = record.revision
    add(record, [tweet("RT @somebody_else: Meet on the pier wi…", mentions=(), likes=3)], "first")
    assert snapshot(record).posts.select("text", "mentions", "likes").rows() == [
        (whole, [{"name": "ann", "source_id": "7"}], 3)
    ]
    assert record.revision == revision


def test_one_message_number_in_two_chats_is_two_posts(record):
    add(record, [Post("hi", source_id="1", platform="telegram", id_prefix=f"{chat}/") for chat in (5, 6)], "data")
    assert snapshot(record).posts.select("id", "native_id").rows() == [("telegram:5/1", "1"), ("telegram:6/1", "1")]


def test_a_table_called_after_a_platform_does_not_join_it(record):
    add(record, [tweet("one")], "data")
    add(record, table("a"), "twitter")
    assert list(stored(record)) == ["twitter:5527832384", "twitter-2:1"]


def test_the_files_of_a_folder_go_in_together_and_stay_apart(record):
    assert record.add([("data", table("a")), ("data", table("b")), ("other", table("a", "c"))], "m") == (4, 4, 0)
    assert stored(record) == {"data:1": "a", "data-2:1": "b", "other:1": "a", "other:2": "c"}


def test_a_folder_that_was_there_becomes_private_unless_it_is_everyones(tmp_path):
    for name, mode in (("mine", 0o755), ("shared", 0o1777)):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(mode)
    Record(tmp_path / "mine", create=True).close()
    assert (tmp_path / "mine").stat().st_mode & 0o777 == 0o700
    with pytest.raises(ProjectError, match="shared by all users"):
        Record(tmp_path / "shared", create=True)


def test_a_reply_with_and_without_its_opening_handles_is_one_post(record):
    assert add(record, [tweet("@ann @bob a long reply"), tweet("a long reply")], "data") == (2, 1)


def test_the_snapshot_lists_the_imports_and_masks_their_names(record):
    assert snapshot(record).imports.is_empty()
    add(record, table("a", "b"), "vera")
    add(record, table("c"), "more")
    imports, masked = snapshot(record).imports, snapshot(record, pseudonymous=True)
    assert imports.drop("imported_at").rows() == [("vera", 2, "m"), ("more", 1, "m")]
    assert imports["imported_at"].dtype.time_zone == "UTC"
    assert masked.imports["name"].to_list() == masked.posts["source"].unique(maintain_order=True).to_list()
    assert all(name.startswith("file_") for name in masked.imports["name"])


def test_the_last_thresholds_are_kept_and_the_same_again_change_nothing(record):
    record.keep_thresholds({"threat": 0.5, "spam": 0.9})
    record.keep_thresholds({"threat": 0.7})
    revision = record.revision
    record.keep_thresholds({"threat": 0.7})
    assert (snapshot(record).thresholds, record.revision) == ({"threat": 0.7}, revision)
