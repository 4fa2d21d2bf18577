import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency

from graphkit.labelling.checks import compare_classes, telling_terms
from graphkit.labelling.words import Words, content_words


def words(counts):
    return Words(csr_array(np.array(counts)), np.array([f"w{at}" for at in range(len(counts[0]))]))


def test_cleaning_keeps_the_lemmas_of_content_words():
    text = "RT @ann: We will not be BAKING 12 cakes with @bob and the teachers 😅 #harbour https://a.example/x"
    assert content_words(text) == ["bake", "cake", "teacher", "harbour"]


def test_cosine_and_wilcoxon_on_a_known_case():
    # The differences are 1, -2, 3, 0 and 4, so the one negative has rank 2.
    pair = compare_classes(words([[2, 1, 4, 1, 5], [1, 3, 1, 1, 1]]), np.array(["a", "b"]), "ab", 0).row(0, named=True)
    assert pair["cosine"] == pytest.approx(15 / (47 * 13) ** 0.5)
    assert (pair["words"], pair["wilcoxon_w"]) == (4, 2)
    assert pair["wilcoxon_p"] == pytest.approx(0.2733, abs=1e-4)


def test_equal_classes_fail_the_checks():
    pair = compare_classes(words([[1, 2], [1, 2]]), np.array(["a", "b"]), "ab", 0).row(0, named=True)
    assert (pair["cosine"], pair["wilcoxon_p"]) == pytest.approx((1, 1))


def test_shuffling_shows_that_unequal_sizes_alone_pass_wilcoxon():
    counts = np.random.default_rng(0).poisson(0.3, (200, 50))
    pair = compare_classes(words(counts), np.array(["a"] * 150 + ["b"] * 50), "ab", 0).row(0, named=True)
    assert max(pair["wilcoxon_p"], pair["wilcoxon_p_shuffled"]) < 0.001


def test_chi_square_uses_all_four_cells_and_lists_only_favoured_words():
    counts = [[5, 1, 0], [1, 1, 0], [1, 1, 0], [1, 1, 1], [0, 1, 1], [0, 1, 1], [0, 1, 1]]
    terms = telling_terms(words(counts), np.array([*"aaabbbb"]), "ab")
    expected = chi2_contingency([[3, 1], [0, 3]], correction=False)
    assert terms.select("label", "term").rows() == [("a", "w0"), ("b", "w2")]
    assert terms.row(0)[2:] == pytest.approx((expected.statistic, expected.pvalue))
