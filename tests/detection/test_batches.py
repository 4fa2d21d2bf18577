import itertools

from graphkit.detection import batches
from graphkit.detection.batches import in_batches


def test_results_come_in_order_and_copies_are_worked_on_once_a_batch():
    texts, seen = [str(number % 7) for number in range(20_000)], []

    def work(batch):
        seen.extend(batch)
        return map(int, batch)

    assert list(in_batches(work, texts)) == list(map(int, texts))
    assert len(seen) < len(texts) / 20


def test_a_slow_source_gets_each_result_before_it_is_asked_for_more(monkeypatch):
    monkeypatch.setattr(batches.time, "monotonic", itertools.count().__next__)
    given = []
    for done, _ in enumerate(in_batches(list, (given.append(text) or text for text in "abcdefgh")), 1):
        assert len(given) == done
    assert len(given) == 8
