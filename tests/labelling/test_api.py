import sys

import polars as pl
import pytest

from graphkit import Post
from graphkit.errors import InputError, ModelError
from graphkit.labelling.api import label


def test_a_few_seeds_label_the_whole_corpus(posts, seeds, each_method):
    result = label(posts, seeds, **each_method)
    assert result.table.columns == ["id", "text", "ideology", "label", "similarity", "margin"]
    assert result.table["label"].to_list() == [post["theme"] for post in posts]
    assert result.warnings == ()
    assert result.checks.pairs["cosine"].to_list() == [0, 0, 0]
    assert result.checks.pairs["cosine_shuffled"].min() > 0.7
    assert set(result.checks.terms.filter(label="chess")["term"]) == {
        *"pawn bishop gambit rook castle checkmate".split()
    }
    assert result.checks.seed_terms.filter(label="chess")["term"].to_list() == ["bishop", "pawn"]


def test_each_ideology_follows_its_own_seeds_and_the_order_is_kept(posts, seeds, each_method):
    swap = {"baking": "chess", "chess": "baking", "sailing": "sailing"}
    corpus = [post | {"Camp": camp} for post in posts for camp in ("north", " SOUTH")]
    examples = [seed | {"ideology": "north"} for seed in seeds if seed["class"] != "sailing"]
    examples += [seed | {"ideology": "South", "class": swap[seed["class"]]} for seed in examples]
    examples += [seed | {"ideology": ""} for seed in seeds if seed["class"] == "sailing"]
    result = label(corpus, examples, ideology="camp", **each_method)
    assert result.table.select("ideology", "label").rows() == [
        row for post in posts for row in (("north", post["theme"]), ("South", swap[post["theme"]]))
    ]


@pytest.mark.parametrize("text", ["zebra xylophone", "https://a.example/flour @oven 12", "", "half \ud83d"])
def test_a_post_that_shares_nothing_gets_no_label(posts, seeds, each_method, text):
    table = label([*posts, Post(text)], seeds, **each_method).table
    assert table.row(-1)[3:] == (None, None, None)
    assert table["label"].null_count() == 1


def test_a_topic_that_shares_no_word_with_a_seed_gets_no_label(posts, seeds):
    result = label(posts, seeds[:2], method="topics", topics=3)
    assert result.table["label"].to_list() == [None if post["theme"] == "chess" else post["theme"] for post in posts]
    (unmatched,) = result.topics.filter(pl.col("label").is_null()).to_dicts()
    assert (unmatched["posts"], "gambit" in unmatched["words"]) == (20, True)


def test_a_class_with_no_match_is_reported(posts, seeds, each_method):
    seeds[2]["text"] = "zebra xylophone"
    (warning,) = label(posts, seeds, **each_method).warnings
    assert "was matched to the class 'chess'" in warning


def test_similarity_margin_floor_and_ties(embed):
    seeds = [
        {"text": "flour", "class": "a"},
        {"text": "mast", "class": "b"},
        {"text": "https://b.example", "class": "b"},
    ]
    corpus = [{"text": "oven " * 4 + "tide " * 3}, {"text": "oven tide"}, {"text": "tide"}]
    table = label(corpus, seeds, model=embed).table
    assert table["label"].to_list() == ["a", None, "b"]
    assert table.row(0)[4:] == pytest.approx((0.8, 0.2))
    assert label(corpus, seeds, model=embed, min_similarity=0.9).table["label"].to_list() == [None, None, "b"]


def test_the_seed_fixes_the_topics(posts, seeds):
    first, again, other = (label(posts, seeds, method="topics", seed=seed).to_dict() for seed in (1, 1, 2))
    assert first == again
    assert first["topics"] != other["topics"]


def test_each_file_is_an_ideology(write, seeds, embed):
    files = [
        write("a/north.txt", "oven\n"),
        write("b/north.txt", "tide\n"),
        write("south.csv", "id,text\n7,rook\n8,\n"),
    ]
    result = label(files, pl.DataFrame(seeds), model=embed)
    assert result.table.select("id", "ideology", "label").rows() == [
        ("north:1", "north", "baking"),
        ("north-2:1", "north-2", "sailing"),
        ("south:7", "south", "chess"),
    ]
    assert [problem.line for problem in result.problems] == [3]


def test_spellings_of_a_class_are_one(posts, embed):
    seeds = [{"text": "oven", "Label": "Yes"}, {"text": "rook", "Label": " yes"}, {"text": "tide", "Label": 0}]
    assert label(posts, seeds, model=embed).classes == ("Yes", "0")


def test_gaps_in_the_ideologies_are_reported(seeds, embed):
    corpus = [{"text": text, "ideology": name} for text, name in (("oven", "north"), ("tide", "north"), ("deck", None))]
    seeds[2]["ideology"] = "nroth"
    result = label(corpus, seeds, model=embed)
    assert result.table["label"].to_list() == ["baking", "sailing", None]
    expected = ["no seeds of the class 'chess'", "No post has the ideology 'nroth'", "blank ideology"]
    assert all(part in warning for part, warning in zip(expected, result.warnings, strict=True))


def test_progress_reaches_its_total(posts, seeds, each_method):
    last = {}
    label(posts, seeds, progress=lambda step, *counts: last.update({step: counts}), **each_method)
    (done, total) = next(counts for step, counts in last.items() if step.endswith(" rows"))
    assert done == total > 0


def _seed(text, name, ideology=None):
    return {"text": text, "class": name, "ideology": ideology}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": []}, "seeds are empty"),
        ({"seeds": [_seed("oven", "a"), _seed("tide", "A")]}, "all of the class 'a'"),
        ({"seeds": [_seed("oven", "a", "x"), _seed("tide", "b", "x")]}, "no seeds for the ideology 'rows'"),
        ({"seeds": [_seed("oven", "a"), _seed("tide", "b", "x")]}, "seeds for 'rows' are all of the class 'a'"),
        ({"seeds": [_seed("oven", "a"), _seed("tide", " ")]}, "Seed 2, 'tide', has no class"),
        ({"seeds": [_seed("oven", "a"), _seed("https://b.example 12", "b")]}, "class 'b' for 'rows' hold only"),
        ({"seeds": [{"text": "oven", "kind": "a"}]}, "no column 'class'"),
        ({"corpus": []}, "corpus is empty"),
        ({"corpus": [{"words": "oven"}]}, "line 1: There is no column"),
        ({"corpus": [3]}, "Row 1 is of type int"),
        ({"corpus": "absent.csv"}, "absent.csv"),
        ({"corpus": [{"text": "oven", "ideology": ""}]}, "ideology is blank"),
        ({"corpus": [{"text": "oven"}] * 14, "method": "topics", "model": None}, "need 15 posts .* has 14"),
        ({"ideology": "camp"}, "no column 'camp'"),
        ({"method": "guess"}, "no method 'guess'"),
        ({"method": "topics"}, "--model is for the embedding method"),
        ({"topics": 4}, "--topics is for the topics method"),
        ({"method": "topics", "model": None, "topics": 1}, "2 or more"),
        ({"min_similarity": float("nan")}, "from 0 to under 1"),
        ({"seed": -1}, "--seed is -1"),
    ],
)
def test_bad_input_is_refused_before_the_long_work(posts, seeds, change, message):
    steps = set()
    with pytest.raises(InputError, match=message):
        label(
            **{"corpus": posts, "seeds": seeds, "model": lambda texts: pytest.fail("embedded")} | change,
            progress=lambda step, done, total: steps.add(step),
        )
    assert steps <= {"Reading", "Cleaning"}


def test_seeds_unlike_every_post_are_an_error(posts, each_method):
    with pytest.raises(InputError, match="No post got a label"):
        label(posts, [_seed("zebra", "a"), _seed("xylophone", "b")], **each_method)


def test_a_missing_extra_names_its_command(posts, seeds, monkeypatch):
    for module in ("labeller", "checks"):
        monkeypatch.delitem(sys.modules, f"graphkit.labelling.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "scipy.stats", None)
    with pytest.raises(ModelError, match="pip install"):
        label(posts, seeds, method="topics")
