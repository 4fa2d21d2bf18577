from graphkit.text import memory
from graphkit.text.memory import Memory


def test_only_so_many_short_and_lasting_strings_are_kept(monkeypatch):
    monkeypatch.setattr(memory, "_MOST", 3)
    worked = []
    lengths = Memory(lambda text: worked.append(text) or len(text), passing=("@",))
    assert [lengths[text] for text in ["a", "@b", "c" * 99] * 2] == [1, 2, 99] * 2
    assert worked == ["a", "@b", "c" * 99, "@b", "c" * 99]
    assert max(lengths[text] and len(lengths) for text in "defghij") == 3
