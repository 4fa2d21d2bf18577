import numpy as np
import polars as pl
import pytest

from graphkit.embedding.accounts import unit

nearest = pytest.importorskip(
    "graphkit.embedding.nearest", reason="the train extra is not installed", exc_type=ImportError
)


def find(vectors, most, asked=None, offered=None):
    every = np.ones(len(vectors), bool)
    asked, offered = (every if rows is None else np.array(rows) for rows in (asked, offered))
    return nearest.nearest(vectors, most, asked=asked, offered=offered, advance=lambda done, total: None)


def test_the_neighbours_are_those_of_a_full_search_each_time():
    vectors = unit(np.random.default_rng(0).standard_normal((2100, 12), np.float32))
    pairs, cosines = find(vectors, 3), vectors @ vectors.T
    assert pairs.equals(find(vectors, 3))
    assert pairs["similarity"].to_numpy() == pytest.approx(cosines[pairs["row"], pairs["other"]], abs=1e-5)
    assert (pairs["other"].to_numpy().reshape(-1, 3) == np.argsort(-cosines)[:, 1:4]).mean() > 0.99


def test_many_copies_are_searched_once_and_make_no_hub(monkeypatch):
    searched, search = [], nearest._search
    monkeypatch.setattr(nearest, "_search", lambda *given: searched.append(len(given[1])) or search(*given))
    pairs = find(np.float16([[1, 0]] * 50_000 + [[0.8, 0.6], [0.6, 0.8]]), 3)
    copies = pairs.filter(pl.col("row") < 50_000)
    assert searched == [3]
    assert set(copies["similarity"]) == {1}
    assert np.bincount(copies["other"]).tolist() == [3] * 50_000
    assert pairs.filter(row=50_000)["other"].to_list() == [50_001, 0]


def test_only_offered_rows_that_are_at_all_alike_are_found():
    vectors = np.float32([[1, 0], [1, 0], [0.6, 0.8], [-1, 0], [1, 0]])
    pairs = find(vectors, 5, asked=[True, True, True, True, False], offered=[False, True, True, True, False])
    assert pairs.select("row", "other").rows() == [(0, 1), (0, 2), (1, 2), (2, 1)]
    assert find(vectors[:1], 5).is_empty()
    assert find(vectors, 5, offered=[False] * 5).is_empty()
