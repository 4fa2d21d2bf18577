import numpy as np
import pytest

from graphkit.errors import InputError
from graphkit.threads.trees import MOST_REPLIES, threads_of
from tests.threads.invented import graph_of, post


def shape(threads):
    """Each post's parent. A root is its own."""
    ids = threads.posts["id"].to_list()
    return {name: ids[parent] for name, parent in zip(ids, threads.parents, strict=True)}


def test_a_root_comes_first_and_its_replies_follow_by_time():
    threads = threads_of(*graph_of([post("c", "b", 9), post("x", None, 3), post("b", "a", -1), post("a", None, 0)]))
    assert threads.posts["id"].to_list() == ["a", "b", "c", "x"]
    assert shape(threads) == {"a": "a", "b": "a", "c": "b", "x": "x"}
    assert threads.posts["row"].to_list() == [3, 2, 0, 1]


def test_a_reply_to_a_missing_post_starts_a_thread():
    assert shape(threads_of(*graph_of([post("b", "gone"), post("c", "b")]))) == {"b": "b", "c": "b"}


def test_a_cycle_is_cut_above_its_oldest_post():
    posts = [post("a", "c", 5), post("b", "a", 1), post("c", "b", 7), post("tail", "c", 0), post("self", "self")]
    assert shape(threads_of(*graph_of(posts))) == {"b": "b", "c": "b", "a": "c", "tail": "c", "self": "self"}


def test_a_named_root_leaves_its_parent():
    graph = graph_of([post("a"), post("b", "a"), post("c", "b")])
    assert shape(threads_of(*graph, roots=["b"])) == {"a": "a", "b": "b", "c": "b"}


def test_a_repost_starts_a_thread_only_if_it_is_answered():
    posts = [post("a", is_repost=True), post("b", is_repost=True), post("c", "b")]
    assert threads_of(*graph_of(posts)).roots.posts["id"].to_list() == ["b"]


def test_early_replies_keep_their_place_in_the_tree():
    posts = [post("a", None, 0), post("b", "a", 4), post("c", "b", 10), post("late", "a", 11), post("undated", "a")]
    threads = threads_of(*graph_of([*posts, post("d", "undated", 2)]))
    assert shape(threads.early(10)) == {"a": "a", "d": "a", "b": "a", "c": "b"}


def test_only_the_earliest_replies_of_a_long_chain_are_read():
    threads = threads_of(*graph_of([post(str(number), str(number - 1), number) for number in range(3 * MOST_REPLIES)]))
    assert threads.posts["id"].to_list() == list(map(str, range(MOST_REPLIES + 1)))


def test_features_have_known_values_and_gaps():
    posts = [post("a", None, 0, "@X WOW, ok? https://a.example/B!", author="old"), post("b", "a", 3, "")]
    threads = threads_of(*graph_of(posts))
    first = threads.posts.row(0, named=True)
    wanted = {"capital_ratio": 0.6, "question_mark": 1, "exclamation_mark": 0, "colon": 0, "link": 1, "shock": 1}
    wanted |= {"follow_ratio": np.log(9001 / 11), "account_age": np.log(901)}
    assert {name: first[name] for name in wanted} == pytest.approx(wanted)
    assert threads.posts["delay"][1] == pytest.approx(np.log(4))
    assert np.isnan(threads.features("profile", "counts")[1]).all()


def test_unusable_vectors_are_refused():
    graph, vectors = graph_of([post("a"), post("b")])
    with pytest.raises(InputError, match="has 2 posts"):
        threads_of(graph, vectors[:1])
    with pytest.raises(InputError, match="not a finite number"):
        threads_of(graph, vectors * np.nan).post_vectors()
