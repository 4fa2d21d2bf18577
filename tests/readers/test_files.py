import bz2
import gzip
import io
import json
import lzma
import os
import sys
import threading
from compression import zstd
from pathlib import Path

import pytest

from graphkit import Account, Post
from graphkit.errors import InputError
from graphkit.readers import documents, streams
from graphkit.readers.fields import Options
from graphkit.readers.files import Problem, check_file, read_rows, source_name
from tests.readers.samples import ID, NOON, OTHER, lines, read, tarred, v1, zipped

TABLE = 'id,author,created_at,text\n7,Zoë,2024-03-31T12:00:00Z,"Café, “now”"\n8,bob,,"two\nlines"\n'
POSTS = [
    Post("Café, “now”", source_id="7", author=Account("Zoë"), created_at=NOON),
    Post("two\nlines", source_id="8", author=Account("bob")),
]
DEEP = 200_000  # The JSON parsers go as deep as the C stack lets them: tens of thousands of levels.


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        *(codec.compress(TABLE.encode()) for codec in (gzip, bz2, lzma, zstd)),
        "Tweets,,,\n" + TABLE,
        "Exported,31 March,by,me\n" + TABLE,
        TABLE.replace("8,bob", "\ufeffid,author,created_at,text\n8,bob"),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.encode("cp1252"),
        TABLE.replace(",", ";").replace("é;", "é,"),
        TABLE.replace(",", "\t").replace("é\t", "é,"),
        TABLE.replace("id,author,created_at,text", "ID,User Name,Created At,Text"),
        "Posts of March\n\n" + TABLE + ",,,\n\n",
        TABLE.replace("bob", "@bob").replace("7,", "7.0,"),
    ],
    ids=lambda content: "",
)
@pytest.mark.parametrize("name", ["posts.csv", "posts"])
def test_a_table_as_people_save_it(write, name, content):
    assert read(write(name, content)) == (POSTS, [])


def test_a_count_as_a_spreadsheet_shows_it(write):
    posts, _ = read(write("a.csv", "text;likes\na;1,200\nb;1.2E+03\nc;1,53E+04\nd;1E+99\ne;n/a\n"))
    assert [post.likes for post in posts] == [1200, 1200, 15300, None, None]


def test_escapes_are_undone_only_in_what_is_known_to_be_a_tweet(write):
    posts, _ = read(write("a.csv", "tweet_id,text\n552783238415265792,Q&amp;A\n7,Q&amp;A\n"))
    assert [post.text for post in posts] == ["Q&A", "Q&amp;A"]


def test_json_lines_with_a_nested_user(write):
    row = {"id": 552783238415265792, "text": "hi", "created_at": "Sun Mar 31 13:00:00 +0100 2024"}
    row |= {"user": {"id": 5, "screen_name": "ann", "name": "Ann A"}, "in_reply_to": "9"}
    assert read(write("a.jsonl", json.dumps(row)))[0] == [
        Post(
            "hi",
            source_id="552783238415265792",
            platform="twitter",
            author=Account("ann", "5"),
            created_at=NOON,
            reply_to="9",
        )
    ]


def test_plain_text_is_a_post_a_line(write):
    posts, _ = read(write("notes.txt", 'text me later, ok\n\n"quoted, too\r\n'))
    assert [(post.source_id, post.text) for post in posts] == [("1", "text me later, ok"), ("2", '"quoted, too')]


def test_another_text_column(write):
    assert read(write("a.csv", "text,said\nno,yes\n"), text_column="Said")[0][0].text == "yes"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.jsonl", "\n \n", "empty"),
        ("a.csv", "id,text\n", "no posts"),
        ("a.csv", "id,words\n1,hello\n", "no column for the text.*'words'.*--text-column"),
        ("a.jsonl", '{"words": "hello"}\n', "no column for the text.*--text-column"),
        ("a.csv", "id,type,words\n1,post,hello\n2,comment,hi\n", "no column for the text"),
        ("a.csv", "text,text\na,b\n", "Two columns"),
        ("a.json", "[]", "no posts"),
        ("a.html", "<!DOCTYPE html>\n<p>hello</p>", "Save it as"),
        ("a", b"\x89PNG\r\n\x1a\n" + bytes(20), "Save it as"),
        ("a.ods", zipped({"mimetype": "x", "content.xml": "x"}), "Save it as"),
        ("a.parquet", b"PAR1\x15\x00 and no more", "Parquet file is damaged"),
        ("a.zst", zstd.compress(b"hello there\n" * 9)[:-2], "zstd file is damaged"),
        ("b.tar", tarred({"a.txt": "one", "b.txt": "two"}, "").replace(b"b.txt", b"c.txt"), "tar file is damaged"),
        ("a.tar", tarred({"a.txt": "hello\n" * 999}, "")[:2000], "tar file is damaged"),
        ("a.xlsx", b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "damaged"),
        ("a.txt.gz", gzip.compress(b"hello there\n" * 9)[:-9], "cut short"),
        ("a.csv", "text,date\nhello,01/02/2024\n", "Line 2.*--day-first"),
    ],
)
def test_a_bad_file_names_cause_and_remedy(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(write(name, content))


def test_a_missing_file_or_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="No file in it holds posts"):
        read(tmp_path)


def test_broken_lines_are_reported_and_the_rest_goes_in(write):
    rows = ["{oops", '{"text": "a"}', '{"text": 5}', "[1]", '{"text": null}', "[" * DEEP, '{"text": "b \\ud83d"}']
    posts, problems = read(write("a.jsonl", "\n".join([*rows, json.dumps({"text": "x" * 200_001})])))
    assert [post.text for post in posts] == ["a", "b \ud83d"]
    causes = ["not JSON", "holds 5", "not a JSON object", "holds None", "too deeply", "over the limit"]
    assert [problem.line for problem in problems] == [1, 3, 4, 5, 6, 8]
    assert all(cause in problem.message for cause, problem in zip(causes, problems, strict=True))


def test_a_stray_quote_or_comma_costs_only_its_own_row(write):
    posts, problems = read(write("a.csv", 'id,text\n1,"open\n2,fine\n3,"a, b"\n4,a, b\n5,last\n'))
    assert [post.source_id for post in posts] == ["2", "3", "5"]
    assert [problem.line for problem in problems] == [2, 5]


def test_a_sentence_that_holds_a_column_name_is_not_a_header(write):
    assert [post.text for post in read(write("notes.txt", "post, please\nok\n"))[0]] == ["post, please", "ok"]


def test_a_file_cut_inside_a_character_keeps_its_other_lines(write):
    posts, problems = read(write("a.jsonl", '{"text": "I’ll go"}\n{"text": "é'.encode()[:-1]))
    assert ([post.text for post in posts], [problem.line for problem in problems]) == (["I’ll go"], [2])


@pytest.mark.parametrize("content", ["text,label\nhello,1\n", '{ "text": "hello" }\n'])
def test_a_format_is_recognised_without_an_ending(write, content):
    assert [post.text for post in read(write("data", content))[0]] == ["hello"]


def test_tsv_with_no_quoting(write):
    texts = ['"Go" he said', '"I will', "nice day", 'he is 6"']
    posts, problems = read(write("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))))
    assert ([post.text for post in posts], problems) == (texts, [])


def test_missing_values_as_r_and_pandas_write_them(write):
    posts, problems = read(write("a.csv", "id,text,date,retweeted_status_id\n1,NA,NA,NA\n2,b,NaT,0\n"))
    assert (posts, problems) == ([Post("NA", source_id="1"), Post("b", source_id="2")], [])


def test_a_post_with_an_unreadable_time_goes_in_without_it(write):
    posts, (problem,) = read(write("a.csv", "id,text,date\n1,hello,yesterday\n"))
    assert (posts, problem.line, problem.kind) == ([Post("hello", source_id="1")], 2, "partial")


def test_a_file_cannot_pass_for_a_platform():
    assert source_name(Path("Twitter.csv.gz")) == "twitter-file"


def test_problems_read_as_sentences():
    assert str(Problem("a.csv", 3, "Why.")) == "Skipped a.csv, line 3: Why."
    assert (str(other := Problem("a.jpg", 0, "Why.", "other")), other.skipped) == ("Passed over a.jpg: Why.", False)


def test_named_columns_win_over_the_usual_ones(write):
    path = write(
        "a.csv", "id,user,user_id,date,text,key,who,when,above,said\n1,x,9,soon,no,k,ann,2024-03-31 12:00,j,yes\n"
    )
    named = {"id_column": "key", "author_column": "WHO", "time_column": "when", "reply_column": "above"}
    expected = Post("yes", source_id="k", author=Account("ann"), created_at=NOON, reply_to="j")
    assert read(path, text_column="said", **named) == ([expected], [])


def test_a_named_column_replaces_only_its_own_field_of_a_tweet(write):
    (post,), _ = read(write("a.jsonl", lines(v1(translated="salut"))), text_column="translated", id_column="id_str")
    assert (post.text, post.platform, post.source_id, post.author.profile.followers) == ("salut", "twitter", ID, 10)


@pytest.mark.parametrize("field", ["text", "id", "author", "time", "reply"])
@pytest.mark.parametrize("content", ["n,text\n1,hello\n", '{"n": 1, "text": "hello"}\n'])
def test_a_named_column_must_be_there(write, field, content):
    with pytest.raises(InputError, match=f"no column 'gone' .found: 'n', 'text'.*--{field}-column"):
        read(write("data", content), **{f"{field}_column": "gone"})


def test_rows_come_with_their_posts(write):
    table, page = write("a.csv", "text,label\nhello,1\n"), write("a.json", lines({"statuses": [v1(label="1")]}))
    for path in table, page:
        assert [(post.text, row["label"]) for post, row in read_rows(path, Options(), print)] == [("hello", "1")]


def test_one_column_needs_no_quotes(write):
    assert [post.text for post in read(write("a.csv", 'text\nwell, no\n"yes, so"\n'))[0]] == ["well, no", "yes, so"]


@pytest.mark.parametrize(
    "ids",
    [
        ["1.77441E+18", "1.77441E+18"],
        ["1,77441E+18", "1.7744062365696e+18"],
        ["1774410000000000000", OTHER],
        ["1774406236569610000", "1774406236569620000"],
        ["774406236569611000", "774406236569622000"],
        ["1,774,406,236,569,610,000", "1,774,406,236,569,620,000"],
    ],
)
def test_a_rounded_id_is_no_platform_id_and_links_nothing(write, ids):
    table = f"tweet_id;user_id;in_reply_to;text\n{ids[0]};{ids[0]};{ids[0]};a\n{ids[1]};;;b\n"
    (post, _), problems = read(write("a.csv", table))
    assert (post.platform, post.author, post.reply_to) == (None, None, None)
    assert [(problem.kind, "rounded" in problem.message) for problem in problems] == [("partial", True)] * 3


def test_an_id_may_end_in_zeros_by_chance(write):
    lucky = "774406236569611000"
    posts, problems = read(write("a.csv", f"tweet_id,in_reply_to,text\n{lucky},,a\n{ID},{lucky},b\n"))
    assert ([post.platform for post in posts], posts[1].reply_to, problems) == (["twitter"] * 2, lucky, [])


@pytest.mark.parametrize("layout", ["{}\n", "[\n{}\n]"])
@pytest.mark.parametrize("number", [2**53 + 1, 10**25 + 1])
def test_json_numbers_keep_every_digit(write, layout, number):
    assert read(write("a.json", layout.format(f'{{"id": {number}, "text": "a"}}')))[0][0].source_id == str(number)


ROWS = [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
        "".join(json.dumps(row) for row in ROWS),
        lines(ROWS[:1], ROWS[1:]),
        json.dumps({"message": "ok", "data": ROWS}, indent=1),
        json.dumps({"response": {"results": ROWS}}),
        json.dumps({"x": ROWS[0], "y": ROWS[1]}),
        json.dumps({"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}}),
        json.dumps({"id": [1, 2], "text": ["a", "b"]}),
        json.dumps({"columns": ["id", "text"], "data": [[1, "a"], [2, "b"]]}),
        '["a", "b"]',
    ],
)
def test_json_in_any_layout(write, content):
    assert read(write("data", content)) == ([Post("a", source_id="1"), Post("b", source_id="2")], [])


def test_a_broken_item_of_an_array_costs_only_itself(write):
    document = json.dumps([{"text": text, "tags": [{"a": 1}]} for text in "abcd"], indent=2).replace('"b",', '"b" x')
    posts, problems = read(write("a.json", document[:-30]))
    assert ([post.text for post in posts], [problem.line for problem in problems]) == (["a", "c"], [10, 26])
    assert "Nothing after it" in problems[1].message


def test_a_large_array_is_read_as_it_comes():
    source = io.StringIO(json.dumps([{"text": "x" * 100}] * 20_000))
    records = documents.read_documents("", source.read)
    assert next(records) == (1, {"text": "x" * 100})
    assert source.tell() < len(source.getvalue()) / 4
    assert sum(1 for _ in records) == 19_999


@pytest.mark.parametrize(
    "sent", [b'{"text": "one"}\n', b'[{"text": "one"}]\n', b"one\n", b"id,text\r\n1,one\r\n", b"text\none\n"]
)
def test_standard_input_is_live(monkeypatch, sent):
    reading, writing = os.pipe()
    os.write(writing, sent)
    found = []
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        thread = threading.Thread(target=lambda: found.append(next(read_rows(Path("-"), Options(), print))[0].text))
        thread.start()
        thread.join(10)
        before_the_end = list(found)
        os.close(writing)
        thread.join()
        assert (before_the_end, pipe.closed) == (["one"], False)


@pytest.mark.parametrize(
    "content",
    [gzip.compress(TABLE.encode()), zipped({"a.csv": TABLE}), tarred({"a.csv": TABLE})],
    ids=["gzip", "zip", "tar"],
)
def test_standard_input_may_be_packed(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    check_file(Path("-"), Options())
    assert read(Path("-")) == (POSTS, [])


def test_zstd_with_the_window_of_reddits_dumps(write):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    packed = compressor.compress(TABLE.encode()) + compressor.flush()
    with pytest.raises(zstd.ZstdError, match="memory"):
        zstd.decompress(packed)
    assert read(write("RC_2024-03.zst", packed)) == (POSTS, [])


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, zstd.compress, lambda data: zipped({"a.txt": data}), lambda data: tarred({"a.txt": data}, "bz2")],
)
def test_a_file_that_expands_too_far_is_refused(write, monkeypatch, pack):
    monkeypatch.setattr(streams, "_ANY_EXPANSION_UP_TO", 100_000)
    with pytest.raises(InputError, match="over 500 times its size"):
        read(write("a", pack(b"hello\n" + b" " * 2_000_000)))


def test_a_line_past_the_limit_is_refused(write):
    with pytest.raises(InputError, match="Line 2 is over the limit of 16,000,000"):
        read(write("a.txt", "hello\n" + "x" * streams.LONGEST_LINE))


def test_a_json_value_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(documents, "LARGEST_RECORD", 300_000)
    with pytest.raises(InputError, match="line 2 is over the limit"):
        read(write("a.json", '[\n{"text": "' + "x" * 2_000_000 + '"}]'))


def test_nesting_is_read_to_the_stated_depth(write):
    nested = ['{"text": "a", "x": ' + "[" * depth + "]" * depth + "}\n" for depth in (499, DEEP)]
    posts, (problem,) = read(write("a.jsonl", "".join(nested)))
    assert (len(posts), problem.line, "too deeply" in problem.message) == (1, 2, True)


def test_nesting_that_parses_but_is_too_deep_for_python_costs_only_its_own_line(write):
    depth = sys.getrecursionlimit()
    reposts = '{"id_str": "1", "full_text": "a", "user": {}, "retweeted_status": ' * depth + "null" + "}" * depth
    posts, (problem,) = read(write("a.jsonl", reposts + '\n{"text": "b"}'))
    assert ([post.text for post in posts], problem.line, "too deeply" in problem.message) == (["b"], 1, True)


def test_one_id_that_ends_in_zeros_by_chance_is_whole(write):
    posts, problems = read(write("a.csv", f"tweet_id,text\n{OTHER},a\n552870127424000000,b\n"))
    assert ([post.platform for post in posts], problems) == (["twitter"] * 2, [])


@pytest.mark.parametrize(("first", "second"), [("ab1", "cd2"), ("t3_ab1", "t1_cd2")])
def test_a_table_made_from_reddit_links_its_replies(write, first, second):
    table = f"id,text,parent_id,author\n{first},a,,ann\n{second},b,t3_ab1,[deleted]\n"
    (submission, comment), _ = read(write("a.csv", table))
    assert (comment.reply_to, comment.author) == (submission.source_id, None)
