import pytest

from graphkit.text.entities import entities


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("[a map](https://a.example/x), and more", "x"),
        ("[a map](https://a.example/x)'s legend", "x"),
        (r"[https://a.example/x\_y](https://a.example/x_y)", "x_y"),
        ("[from https://a.example](https://a.example/x)", "x"),
        (r"**https://a.example/x\_y**", "x_y"),
        ("(see https://a.example/x_(y)#z).", "x_(y)#z"),
    ],
)
def test_a_link_is_read_without_the_marks_around_it(text, path):
    assert list(entities(text)) == [("url", f"https://a.example/{path}")]
