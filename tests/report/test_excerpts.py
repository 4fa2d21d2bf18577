from hypothesis import given, settings
from hypothesis import strategies as st

from graphkit.report.excerpts import GAP, Mark, pieces, short


def test_a_target_lies_on_top_of_evidence():
    marks = [Mark(2, 10, "evidence"), Mark(7, 10, "target")]
    assert pieces("I hurt you now", marks, 100) == [("I ", ""), ("hurt ", "evidence"), ("you", "target"), (" now", "")]


def test_a_long_post_keeps_its_opening_and_its_evidence():
    text = "Dear all " + "a" * 150_000 + "kill" + "b" * 50_000
    found = pieces(text, [Mark(150_009, 150_013, "evidence")], 1000)
    assert [kind for _, kind in found] == ["", GAP, "", "evidence", "", GAP]
    assert (found[0][0][:8], found[3][0]) == ("Dear all", "kill")


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.integers(0, 3000), st.lists(st.tuples(st.integers(0, 3500), st.integers(0, 3500)), max_size=12))
def test_any_marks_give_the_texts_own_characters_in_order(length, spans):
    text = "".join(chr(0x20000 + place) for place in range(length))
    found = pieces(text, [Mark(*sorted(span), "evidence") for span in spans], 700)
    shown = "".join(piece for piece, _ in found)
    assert len(shown) == min(length, 700)
    assert list(shown) == sorted(set(shown) & set(text))
    assert any(kind == GAP for _, kind in found) == (length > 700)


def test_names_are_cut_and_cannot_turn_the_page_round():
    assert short("ann\u202e\x00" + "n" * 100, 8) == "ann��nn…"
