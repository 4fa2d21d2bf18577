import random

import numpy as np
import pytest

from graphkit.evaluation.copies import find_copies
from tests.evaluation.invented import WORDS, changed, sentence

TEXT = "The old bridge on Mill Road will close next Monday for six long months of repairs, says the town council"


@pytest.mark.parametrize(
    "copy",
    [
        f"RT @someone: {TEXT}",
        f"@other {TEXT.upper()}!!! https://example.org/a1",
        TEXT.replace("Monday", "Friday").replace("six", "nine").replace("town", "city"),
        f"RT @someone: {TEXT[:59]}…",
    ],
)
def test_copies_share_a_group(copy):
    groups = find_copies([TEXT, "The council will meet on Monday to talk about the old library", copy]).groups
    assert groups[0] == groups[2] != groups[1]


def test_short_texts_with_another_word_are_different():
    texts = ["I will kill you", "I will call you", "سأجدك غدا", "صباح الخير", "https://example.org"]
    assert len(set(find_copies(texts).groups)) == 5


def test_among_exact_copies_only_the_same_words_count():
    groups = find_copies([TEXT, TEXT.lower(), TEXT.replace("six", "nine")]).exact().groups
    assert groups[0] == groups[1] != groups[2]


@pytest.mark.parametrize(("changes", "with_original"), [(1, False), (2, False), (3, True)])
def test_a_campaign_is_one_group_and_takes_few_comparisons(changes, with_original):
    chance = random.Random(0)
    original = sentence(chance, 16)
    campaign = [changed(chance, original, changes) for _ in range(1500)] + [original] * 50_000 * with_original
    others = [sentence(chance) for _ in range(500)]
    copies = find_copies(campaign + others)
    assert len(set(copies.groups[: len(campaign)])) == 1
    assert len(set(copies.groups)) == 501
    assert copies.links.nnz < 100 * 1500


def test_a_chain_is_cut_but_its_neighbours_stay_linked():
    copies = find_copies([" ".join(WORDS[start : start + 12]) for start in range(0, 1200, 2)])
    assert np.bincount(copies.groups).max() <= 7
    assert copies.linked(np.arange(0, 600, 2), np.arange(1, 600, 2)).all()
    assert not copies.linked(np.arange(100), np.arange(110, 600)).any()
