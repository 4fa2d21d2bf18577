import json

import pytest

from graphkit.errors import InputError
from graphkit.readers.times import Clock
from tests.readers.samples import NOON, read


@pytest.mark.parametrize(
    ("written", "day_first"),
    [
        ("2024-03-31 12:00", None),
        ("2024-03-31T14:00:00+02:00", None),
        (1711886400, None),
        (1711886400000000, None),
        ("45382.5", None),
        ("2024-03-31 12:00:00 UTC", None),
        ("March 31, 2024 8:00 AM EDT", None),
        ("1711886400000", None),
        ("31/03/2024 12:00", None),
        ("3/31/2024 12:00 PM", None),
        ("31 March 2024, 12:00 UTC", None),
        ("31.03.2024 12:00", True),
        ("Sun Mar 31 2024 14:00:00 GMT+0200 (Central European Summer Time)", None),
        ("2024-03-31 14:00 UTC+2", None),
    ],
)
def test_times_come_out_in_utc(written, day_first):
    assert Clock(day_first).read(written) == NOON


@pytest.mark.parametrize("written", ["01/02/2024", "Thu 01/02/2024", "10:30 1.2.24"])
def test_an_ambiguous_date_follows_the_option(written):
    assert [Clock(order).read(written).month for order in (True, False)] == [2, 1]


@pytest.mark.parametrize("written", ["soon", "12:00", "March 2024", "2024-03-31 12:00 XYZ", "13/13/2024", "17"])
def test_a_time_is_never_made_up(written):
    clock = Clock()
    assert clock.read(written) is None
    assert "cannot be read" in str(clock.failure)


@pytest.mark.parametrize(("later", "month"), [("25/02/2024", 2), ("02/25/2024", 1)])
def test_a_later_row_settles_the_order(write, later, month):
    rows = [{"text": "a", "date": date} for date in ["01/02/2024"] * 3000 + [later]]
    table = "text,date\n" + "".join(f"a,{row['date']}\n" for row in rows)
    for path in write("a.csv", table), write("a.json", json.dumps({"posts": rows})):
        posts, problems = read(path)
        assert (posts[0].created_at.month, len(posts), problems) == (month, 3001, [])


@pytest.mark.parametrize(("options", "line"), [({}, 4), ({"day_first": False}, 3)])
def test_mixed_orders_stop_the_file(write, options, line):
    with pytest.raises(InputError, match=f"Line {line}: .*one order"):
        read(write("a.csv", "text,date\na,01/02/2024\nb,25/02/2024\nc,02/26/2024\n"), **options)


def test_the_day_and_the_hour_may_have_a_column_each(write):
    assert read(write("a.csv", "date,time,text\n2024-03-31,12:00:00,a\n"))[0][0].created_at == NOON
