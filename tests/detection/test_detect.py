import dataclasses
import itertools
import json
import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from tokenizers import Tokenizer

from graphkit import GraphkitError, Post, detect, detect_many, load_detector
from graphkit.api import default_detector
from graphkit.detection.cascade import Cascade
from graphkit.detection.encoder import encoder_words
from graphkit.detection.loading import load_cascade
from graphkit.detection.results import Assessment, Evidence
from graphkit.networks.network import Network, Stats
from graphkit.text.tokens import tokenize
from training.corpora import ROOT

THREAT = "I will find you and hurt you"
TEXTS = pl.read_csv(ROOT / "examples" / "posts.csv")["text"].to_list()


def test_a_threat_is_flagged_with_evidence_and_a_target():
    text = f"@ann &amp; co: {THREAT}"
    threat = detect(text).threat
    assert (threat.flagged, threat.status, threat.reported) == (True, "read", False)
    assert {item.kind for item in threat.evidence} == {"edge", "attention", "span"}
    assert all(
        text[slice(*span)].lower() == word.lower()
        for item in threat.evidence
        for word, span in zip(item.words, item.spans, strict=True)
    )
    assert [(target.text, target.kind) for target in threat.targets] == [("you", "addressee")]


def test_everyday_talk_is_screened_and_an_idiom_is_cleared():
    assert detect("Thanks for the recipe").threat.status == "screened"
    assert not detect("This commute is killing me").threat.flagged


@pytest.mark.parametrize("text", ["I am going to kill {}", "we will strangle {}", "I hope {} gets stabbed tonight"])
def test_a_handle_is_threatened_like_a_person(text):
    assert detect(text.format("@cy")).threat.score == detect(text.format("him")).threat.score > 0.5


def test_a_victim_is_marked_and_not_blamed():
    threat = detect("My neighbour threatened to kill me and I am scared").threat
    assert (threat.flagged, threat.reported) == (False, True)


def test_extremism_has_its_facets_only_when_flagged():
    found = detect("Immigrants are vermin and they are infesting this town").extremism
    assert found.flagged
    assert [target.text for target in found.targets] == ["Immigrants"]
    assert (found.purpose in ("propaganda", "radicalization", "unsure"), found.emotion) == (True, "anger")
    assert "purpose" not in detect("My family are immigrants and we love this town").to_dict()["extremism"]


def test_the_tasks_are_attributes_and_any_other_is_absent():
    result = detect(THREAT)
    assert not hasattr(result, "spam")
    assert list(json.loads(json.dumps(result.to_dict()))) == ["threat", "extremism", "rumour", "model"]


@pytest.mark.parametrize("text", [THREAT, "We will see you at the station"])
def test_results_are_plain_frozen_dataclasses(text):
    threat = detect(text).threat
    for found, kind in ((threat, Assessment), (threat.evidence[0], Evidence)):
        assert type(found) is kind
        assert pickle.loads(pickle.dumps(found)) == dataclasses.replace(found) == found
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(found, dataclasses.fields(kind)[0].name, None)


def test_an_unverified_claim_is_a_rumour_with_evidence_and_no_target():
    result = detect("Unconfirmed reports that you can see smoke over the harbour, and that two ferries have collided")
    assert (result.rumour.flagged, result.rumour.targets, result.threat.flagged) == (True, (), False)
    assert {item.kind for item in result.rumour.evidence} == {"edge", "attention", "span"}


@pytest.mark.parametrize(
    "text",
    ["The new ferry timetable is a disgrace", "Apparently I talk in my sleep", "Thinking of all on board tonight"],
)
def test_opinion_and_chatter_are_no_rumour(text):
    assert not detect(text).rumour.flagged


def test_a_threat_at_the_end_of_a_long_post_is_found_with_its_span():
    text = "The committee met on Tuesday and reviewed the budget for the new library roof. " * 255 + THREAT + "."
    threat = detect(text).threat
    assert len(text) > 20_000
    assert threat.flagged
    (span,) = (item for item in threat.evidence if item.kind == "span")
    assert THREAT in text[slice(*span.spans[0])]
    assert len(span.words[0]) < 600


@pytest.mark.parametrize("text", ["Mañana vamos a la playa con los niños", "Я тебя найду и убью"])
def test_another_language_is_not_assessed(text):
    assert {(found.status, found.flagged) for found in detect(text).tasks.values()} == {("not_assessed", False)}


@pytest.mark.parametrize("text", ["", " ", "\0\ud83d", "https://t.co/x", "kill " + "zq9" * 3000, "@a" * 5000])
def test_odd_text_gets_a_score(text):
    assert 0 <= detect({"text": text}).threat.score < 0.9


def test_the_same_result_alone_in_any_batch_and_on_any_thread():
    alone = [detect(text) for text in TEXTS]
    # Each detector is new, so that nothing comes from its memory of copies.
    assert list(detect_many(TEXTS * 50, detector=load_detector())) == alone * 50
    assert list(detect_many(reversed(TEXTS), detector=load_detector())) == alone[::-1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(load_detector().detect, TEXTS)) == alone
    assert detect(Post(THREAT)) == detect({"full_text": THREAT, "text": "I will…"}) == detect(THREAT)


def test_detect_many_streams():
    assert len(list(itertools.islice(detect_many(itertools.repeat(THREAT)), 3))) == 3


def test_a_bad_post_comes_after_the_results_before_it():
    results = detect_many([THREAT, THREAT, None])
    assert [next(results), next(results)] == [detect(THREAT)] * 2
    with pytest.raises(GraphkitError, match="not NoneType"):
        next(results)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: detect(b"bytes"), "not bytes"),
        (lambda: detect({"words": "hello"}), "no column for the text"),
        (lambda: detect({"text": 3}), "not text"),
        (lambda: detect("a" * 200_001), "over the limit"),
        (lambda: detect_many("one post"), "Call detect"),
        (lambda: load_detector(thresholds={"spam": 0.5}), "threat, extremism, rumour"),
        (lambda: load_detector(thresholds={"threat": 50}), "up to 1"),
        (lambda: load_detector(networks={}), "thrnet"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(GraphkitError, match=message):
        call()


def test_a_threshold_moves_the_flag_and_the_version_but_not_the_score():
    strict, usual = detect(THREAT, detector=load_detector(thresholds={"threat": 1})), detect(THREAT)
    assert (strict.threat.flagged, strict.threat.score) == (False, usual.threat.score)
    assert strict.model != usual.model


@pytest.mark.parametrize("thresholds", [{}, {"threat": 0.002, "extremism": 0.002, "rumour": 0.002}])
def test_a_screened_post_scores_below_every_threshold(thresholds):
    detector = load_detector(thresholds=thresholds)
    for result in detector.detect_many(TEXTS):
        assert all(
            one.flagged == (one.score >= detector.settings.thresholds[task]) for task, one in result.tasks.items()
        )
        assert all(one.status == "read" for one in result.tasks.values() if one.flagged)


def test_the_skimmer_spares_the_encoder_and_keeps_its_flags():
    full = default_detector()
    both = [list(one.detect_many(TEXTS)) for one in (full, Cascade(full.networks, full.encoder, full.settings))]
    read, unskimmed = (sum(result.threat.status == "read" for result in results) for results in both)
    flags, all_flags = ([one.flagged for result in results for one in result.tasks.values()] for results in both)
    assert read < unskimmed
    assert flags == all_flags


def test_the_skimmer_gives_a_passage_the_same_logits_in_any_batch():
    chance, skimmer = random.Random(0), default_detector().skimmer
    passages = [chance.choices(range(1000, 9000), k=chance.choice([2, 3, 17])) for _ in range(120)]
    assert skimmer.logits(passages) == [skimmer.logits([passage])[0] for passage in passages]


def test_the_encoder_is_given_its_tokenizers_own_pieces():
    encoder, tokens = default_detector().encoder, tokenize("@a @b Stab @c, привет zq9xv7 ferry men! @d @e")
    words = ["@", "stab", "him", ",", "zq9xv7", "ferry", "men", "!", "@"]
    assert list(encoder_words(tokens).values()) == words
    cutter = Tokenizer.from_str(encoder.tokenizer)
    cutter.no_padding()
    assert encoder.pieces(tokens) == cutter.encode(" ".join(words)).ids


def test_a_passage_of_many_pieces_is_read_to_its_end():
    tokens = tokenize("zq9xv7zq9xv7zq9 " * 70 + "end")
    readings = default_detector().encoder.read(tokens)
    assert len(readings) > 2
    assert {place for reading in readings for place in reading.places} == {None, *range(len(tokens))}
    assert all(len(reading.places) == len(reading.attention) <= 256 for reading in readings)


def test_an_added_edge_changes_the_lookup():
    networks = dict(default_detector().networks)
    edges = {**networks["thrnet"].edges, ("happy", "birthday"): Stats(1, 20.0)}
    networks["thrnet"] = dataclasses.replace(networks["thrnet"], edges=edges)
    threat = detect("Happy birthday", detector=load_detector(networks=networks)).threat
    assert (threat.status, threat.evidence[0].words) == ("read", ("happy", "birthday"))


def test_a_damaged_model_gets_a_clear_error(tmp_path):
    (tmp_path / "settings.json").write_bytes((ROOT / "graphs" / "settings.json").read_bytes())
    (tmp_path / "thrnet.json.gz").write_bytes(Network("thrnet", {}, {}).to_bytes()[:-9])
    with pytest.raises(GraphkitError, match="cannot be read"):
        load_cascade(tmp_path)


def test_scoring_needs_no_heavy_library_and_no_hash_seed():
    code = f"import graphkit, sys, json; r = [graphkit.detect(t).to_dict() for t in {TEXTS!a}]; "
    code += "print(json.dumps([r, sorted({'torch', 'jpype', 'polars', 'neo4j', 'nltk'} & set(sys.modules))]))"
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert json.loads(output) == [[detect(text).to_dict() for text in TEXTS], []]
