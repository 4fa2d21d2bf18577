import gzip
import io
from datetime import datetime

import openpyxl
import polars as pl
import pytest

from graphkit import Account, Post
from graphkit.errors import InputError
from graphkit.readers import streams
from tests.readers.samples import ID, NOON, V1_RETWEET, read, zipped

HEADER = ["id", "author", "date", "text"]
ROWS = [[7, "Zoë", datetime(2024, 3, 31, 12), 'Café, "now"\nplease'], [8, "bob", None, "2024"]]
POSTS = [
    Post('Café, "now"\nplease', source_id="7", author=Account("Zoë"), created_at=NOON),
    Post("2024", source_id="8", author=Account("bob")),
]


def workbook(cells=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in cells:
            sheet[cell] = "stray"
    book.save(file)
    return file.getvalue()


def parquet(table):
    table.write_parquet(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda data: zipped({"inner": data})], ids=["as is", "gz", "zip"]
)
def test_a_workbook_and_parquet_give_what_csv_would(write, pack):
    assert read(write("a", pack(workbook(Notes=[["About this"]], Posts=[HEADER, *ROWS])))) == (POSTS, [])
    assert read(write("b", pack(parquet(pl.DataFrame(ROWS, schema=HEADER, orient="row"))))) == (POSTS, [])


def test_a_sheet_with_a_title_keeps_its_row_numbers(write):
    rows = [[], [None, "Posts of March"], [], [None, *HEADER], [None, 8, "bob", None, 2024], [], [None, 9, "cy"]]
    posts, problems = read(write("a.xlsx", workbook(Posts=rows)))
    assert (posts, [problem.line for problem in problems]) == (POSTS[1:], [7])


def test_other_sheets_with_posts_are_named_and_can_be_chosen(write):
    path = write("a.xlsx", workbook(March=[["text"], ["a"]], April=[["text"], ["b"]]))
    posts, (problem,) = read(path)
    assert (posts, problem.kind, "'April' holds posts too" in problem.message) == (
        [Post("a", source_id="1")],
        "other",
        True,
    )
    assert read(path, sheet="april") == ([Post("b", source_id="1")], [])
    with pytest.raises(InputError, match=r"no sheet 'May'.*'March', 'April'"):
        read(path, sheet="May")


def test_an_id_in_a_number_cell_is_rounded_and_one_in_a_text_cell_is_not(write):
    posts, problems = read(write("a.xlsx", workbook(A=[["tweet_id", "text"], [float(ID), "a"], [ID, "b"]])))
    assert ([post.platform for post in posts], [problem.kind for problem in problems]) == (
        [None, "twitter"],
        ["partial"],
    )


def test_a_stray_cell_far_from_the_table_is_refused_before_it_fills_the_memory(write):
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read(write("a.xlsx", workbook(["XFD1048576"], A=[HEADER, *ROWS])))


def test_a_workbook_that_expands_too_far_is_refused(write, monkeypatch):
    monkeypatch.setattr(streams, "_ANY_EXPANSION_UP_TO", 100_000)
    with pytest.raises(InputError, match="times its size"):
        read(write("a.xlsx", zipped({"xl/workbook.xml": " " * 2_000_000})))


def test_a_damaged_workbook(write):
    with pytest.raises(InputError, match="xlsx file is damaged"):
        read(write("a.xlsx", zipped({"xl/workbook.xml": "<cut"})))


def test_parquet_of_several_batches_and_of_nested_tweets(write):
    posts, (problem,) = read(write("a", parquet(pl.DataFrame({"text": [b"a"] * 10_500 + [None]}))))
    assert (len(posts), posts[-1], problem.line) == (10_500, Post("a", source_id="10500"), 10_501)
    (post,), _ = read(write("b", parquet(pl.DataFrame([V1_RETWEET]))))
    assert (post.source_id, post.text) == (ID, "tea & cake @cy #Tea")
