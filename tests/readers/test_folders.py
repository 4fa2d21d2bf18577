import json

import pytest

from graphkit import Account
from graphkit.errors import InputError
from graphkit.readers.fields import Options
from graphkit.readers.files import read_sources
from tests.readers.samples import CHAT, ID, NOON_V1, OTHER, lines, read, tarred, v1, zipped

PHOTO = b"\xff\xd8\xff\xe0" + bytes(50)


@pytest.fixture(params=["folder", "zip", "tar"])
def sources(request, tmp_path):
    """Write files as a folder, a zip or a tar, and give each source's posts, and the kind of each file's problem."""

    def sources(files):
        path = tmp_path / {"folder": "case", "zip": "case.zip", "tar": "case.tar.gz"}[request.param]
        if request.param == "folder":
            for name, content in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        else:
            path.write_bytes((zipped if request.param == "zip" else tarred)(files))
        problems = []
        found = list(read_sources(path, Options(), problems.append))
        posts = [(source.name, list(source.posts)) for source in found]
        return posts, {problem.file.removeprefix(f"{path}/"): problem.kind for problem in problems}

    return sources


def texts(found):
    return [(name, [post.text for post in posts]) for name, posts in found]


def test_each_file_is_a_source_and_the_rest_is_reported(sources):
    posts = {"a.csv": "text\none\n", "b/a.jsonl": '{"text": "two"}', "c.txt": "three\n"}
    hidden = {
        ".git/a.txt": "no",
        "._a.csv": PHOTO,
        "__MACOSX/a.txt": "no",
        "out/record.sqlite": "",
        "out/x.csv": "text\nno",
    }
    others = {"README.txt": "no", "LICENSE": "no", "a.jpg": PHOTO, "notes.md": "no", "users.csv": "id,name\n1,a\n"}
    others |= {"package.json": '{"name": "x"}', "words.json": '["no"]', "empty.csv": ""}
    found, problems = sources(posts | hidden | others | {"cut.json": '{"text": "no'})
    assert texts(found) == [("a", ["one"]), ("a", ["two"]), ("c", ["three"])]
    assert problems == dict.fromkeys(others, "other") | {"cut.json": "skipped"}


def test_a_folder_with_no_posts_names_the_likeliest_cause(sources):
    with pytest.raises(InputError, match=r"No file in it holds posts.*b\.csv.*--text-column"):
        sources({"a.jpg": PHOTO, "b.csv": "id,words\n1,a\n", "c.jpg": PHOTO})


def test_a_doubt_about_dates_stops_a_folder_too(sources):
    with pytest.raises(InputError, match=r"b\.csv: Line 2.*--day-first"):
        sources({"a.csv": "text\none\n", "b.csv": "text,date\na,01/02/2024\n"})


def test_a_later_row_settles_dates_inside_an_archive(sources):
    ((_, posts),), _ = sources({"b.csv": "text,date\n" + "a,01/02/2024\n" * 9000 + "b,25/02/2024\n"})
    assert (len(posts), {post.created_at.month for post in posts}) == (9001, {2})


def test_a_telegram_folder(sources):
    others = {"photos/a.jpg": PHOTO, "css/style.css": "body { color: red }", "files/sent.txt": "no"}
    found, problems = sources({"result.json": json.dumps(CHAT, indent=1)} | others)
    assert ([len(posts) for _, posts in found], problems) == ([3], dict.fromkeys([*others, "result.json"], "other"))


def test_a_pheme_tree_is_one_source(sources):
    thread = f"event/rumours/{ID}"
    others = {f"{thread}/annotation.json": '{"text": "no"}', f"{thread}/structure.json": "{}", "README": "no"}
    tweets = {
        f"{thread}/reactions/{OTHER}.json": lines(v1(OTHER, "b")),
        f"{thread}/source-tweets/{ID}.json": lines(v1()),
    }
    found, problems = sources(tweets | others | {f"{thread}/reactions/1.json": "{cut"})
    assert texts(found) == [("case", ["b", "hello"])]
    assert problems == dict.fromkeys(others, "other") | {f"{thread}/reactions/1.json": "skipped"}


def js(subject, *records, part=0):
    return f"window.YTD.{subject}.part{part} = {json.dumps(records, indent=2)}"


def tweet(id_, text):
    return {"tweet": {"id_str": id_, "full_text": text, "created_at": NOON_V1, "entities": {"user_mentions": []}}}


NOTE = {"text": "a story of some length, to its #end", "hashtags": [{"text": "end"}]}
ARCHIVE = {
    "data/tweets-part1.js": js("tweets", tweet(OTHER, "@bo a story of some length, t… https://t.co/a"), part=1),
    "data/tweets.js": js("tweets", tweet(ID, "in the same second")),
    "data/account.js": js("account", {"account": {"username": "ann", "accountId": "1"}}),
    "data/note-tweet.js": js("note_tweet", {"noteTweet": {"createdAt": "2024-03-31T11:59:59.000Z", "core": NOTE}}),
}


def test_an_x_archive_is_one_source(sources):
    others = {"data/like.js": js("like", {"like": {"fullText": "no"}}), "assets/js/main.js": "var text = 1"}
    others |= {"data/direct-messages.js": js("direct_messages", {"text": "no"}), "Your archive.html": "<!doctype html>"}
    found, problems = sources(ARCHIVE | others)
    assert texts(found) == [("case", ["@bo a story of some length, to its #end", "in the same second"])]
    assert [(post.author, post.hashtags) for post in found[0][1]] == [
        (Account("ann", "1"), tags) for tags in [("end",), ()]
    ]
    assert problems == dict.fromkeys(others, "other")


def test_one_file_of_an_x_archive_finds_its_author_or_says_so(write):
    path = write("data/tweets.js", ARCHIVE["data/tweets.js"])
    (post,), (problem,) = read(path)
    assert (post.author, post.platform, problem.kind) == (None, "twitter", "partial")
    write("data/account.js", ARCHIVE["data/account.js"])
    assert [post.author.name for post in read(path)[0]] == ["ann"]


def test_an_archive_is_opened_in_a_folder_but_not_in_an_archive(write):
    path = write("case/a.zip", zipped({"a.txt": "one", "inner.zip": zipped({"b.txt": "two"})}))
    (path.parent / "loop").symlink_to(path.parent)
    posts, problems = read(path.parent)
    assert ([post.text for post in posts], [problem.kind for problem in problems]) == (["one"], ["other", "skipped"])
