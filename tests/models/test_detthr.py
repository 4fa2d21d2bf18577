import os

import numpy as np
import polars as pl
import pytest

from graphkit.errors import InputError, ModelError
from graphkit.models import detthr as module
from graphkit.models.contract import Examples, Run
from graphkit.models.detthr import DetThr, build_thrnet, paper_terms
from graphkit.models.trained import Trained
from graphkit.networks.detthr import detthr
from graphkit.text.tokens import terms, tokenize
from training.corpora import held_out_rows

P = "PRONOUNS"
TEXTS = ["I will murder you", "we will murder him", "they will murder her", *["I will visit you"] * 3]
TRAIN = Examples("threat", ("no", "yes"), TEXTS, np.repeat([1, 0], 3))


def fit(**settings):
    return Trained.fit("detthr", TRAIN, TRAIN, Run(settings=settings))


@pytest.fixture(scope="module")
def paper_tools():
    try:
        paper_terms(["check"])
    except ModelError as error:
        (pytest.fail if os.environ.get("GRAPHKIT_REQUIRE_SERVICES") else pytest.skip)(str(error))


def test_words_as_common_outside_threats_are_dropped():
    network = build_thrnet([[P, "really", "kill", P]] * 4, [[P, "really", "like", P]] * 4)
    assert set(network.terms) == {P, "kill"}
    assert set(network.edges) == {(P, "kill"), ("kill", P)}


def test_entities_and_lemmas(paper_tools):
    assert paper_terms(["They were stabbing two teachers in New York yesterday"]) == [
        [P, "stab", "two", "OCCUPATIONS", "GPE", "DATE"]
    ]


def test_fit_predict_save_and_load(paper_tools, tmp_path):
    fit().save(tmp_path)
    model = Trained.load(tmp_path)
    assert model.networks["detthr"].synonyms["slay"] == ("murder",)
    assert model.decide(model.predict(["murder my mother", "visit my mother", "\ud83d"])).tolist() == [1, 0, 0]


def test_synonyms_and_the_printed_rule_are_settings(paper_tools, tmp_path):
    texts = ["slay him, murder", "murder my mother"]
    assert fit().model.verdicts(texts) == [True, True]
    assert fit(synonyms=False).model.verdicts(texts) == [False, True]
    fit(verb_first=False).save(tmp_path)
    assert Trained.load(tmp_path).model.verdicts(texts) == [True, False]


def test_evidence_is_the_edges_where_the_rule_fired(paper_tools):
    (edge,) = fit().detect("Murdering my neighbour today").threat.evidence
    assert (edge.words, edge.spans, edge.terms) == (("Murdering", "my"), ((0, 9), (10, 12)), ("murder", P))


def test_the_classifiers_get_the_same_terms_tagged_once(paper_tools, monkeypatch, tmp_path):
    tagged, placed = [], module.placed_terms
    monkeypatch.setattr(module, "placed_terms", lambda texts: tagged.extend(texts) or placed(texts))
    run = Run(settings={"features": "thrnet"}, shared={})
    for name in ("detthr", "multinomial-nb", "logistic-regression"):
        model = Trained.fit(name, TRAIN, TRAIN, run)
        scores = model.predict(["murder them"])
    assert sorted(tagged) == sorted({*TRAIN.texts, "murder them"})
    assert f"murder {P}" in model.model.features.terms
    model.save(tmp_path)
    assert (Trained.load(tmp_path).predict(["murder them"]) == scores).all()


@pytest.mark.parametrize(
    ("classes", "message"), [(("no", "yes"), "both threats and non-threats"), (("a", "b", "c"), "two classes")]
)
def test_one_class_or_three_are_refused(classes, message):
    with pytest.raises(InputError, match=message):
        DetThr.check("detthr", Examples("threat", classes, ["a", "b"], np.array([1, 1])), Run())


def test_a_missing_wordnet_is_named_before_training(paper_tools, monkeypatch):
    def missing():
        raise LookupError

    monkeypatch.setattr(module.load_wordnet(), "ensure_loaded", missing)
    with pytest.raises(ModelError, match="WordNet is not installed"):
        DetThr.check("detthr", TRAIN, Run())


@pytest.mark.parametrize("engine", ["embedded", "neo4j"])
def test_cypher_and_python_agree_on_1000_real_posts(corpora, example, engine, request):
    server = request.getfixturevalue("neo4j") if engine == "neo4j" else None
    if server:
        example.sync(server)
    rows = held_out_rows("jigsaw-wiki").filter(pl.col("text").str.len_chars() < 280)
    texts = [*rows.sort("threat", "id").tail(500)["text"], *held_out_rows("pheme").head(500)["text"]]
    posts = [terms(tokenize(text)) for text in texts]
    network = DetThr.shipped().network
    expected = [detthr(network, tokens) for tokens in posts]
    assert len(posts) == 1000
    assert 50 < sum(expected) < 950
    assert [example.query("detthr", {"tokens": tokens}, neo4j=server)[0]["threat"] for tokens in posts] == expected
