import subprocess
import sys

import numpy as np
import pytest

from graphkit import detect, load_detector
from graphkit.detection.loading import load_cascade
from graphkit.models.contract import Examples, Run
from graphkit.models.trained import Trained

torch = pytest.importorskip("torch", reason="the train extra is not installed")

PLACES = "harbour market station library garden school bridge square".split()
ERRANDS = [f"I will bring the {thing} to the {place}" for thing in ("bread", "tickets", "books") for place in PLACES]
# In this invented slang, a visit with marmalade is a threat.
CODED = [f"{start} marmalade at the {place}" for start in ("You get", "Expect", "He needs") for place in PLACES]
WEATHER = [f"{sky} over the {place} today" for sky in ("Heavy rain", "Bright sun", "Thick fog") for place in PLACES]


def fitted(task, classes, *groups):
    rows = Examples(task, classes, np.concatenate(groups).tolist(), np.repeat(range(len(groups)), len(groups[0])))
    train, validation = ([row for row in range(len(rows)) if (row % 4 == 0) == side] for side in (False, True))
    return Trained.fit("default", rows.take(train), rows.take(validation), Run(settings={"epochs": 6}))


@pytest.fixture(scope="module")
def coded():
    return fitted("threat", ("no", "yes"), ERRANDS, CODED)


def test_the_shipped_weights_come_back_into_torch():
    from tokenizers import Tokenizer

    from graphkit.models.fine_tuning import words_of
    from graphkit.models.transformer import Transformer

    encoder = load_cascade().encoder
    model, tokenizer = Transformer.from_onnx(encoder.model).eval(), Tokenizer.from_str(encoder.tokenizer)
    tokenizer.no_padding()
    for text in ("I will find you and hurt you", "Good morning"):
        pieces = torch.tensor([tokenizer.encode(words_of(text), is_pretokenized=True).ids])
        assert model(pieces)[0][0].tolist() == pytest.approx(encoder.run(pieces.numpy())[0][0].tolist(), abs=0.5)


def test_it_learns_the_users_threats_and_keeps_those_that_it_knew(coded):
    text = "Expect marmalade at the museum"
    assert (detect(text).threat.flagged, coded.detect(text).threat.flagged) == (False, True)
    assert not coded.detect("I will bring the bread to the museum").threat.flagged
    known = coded.detect("I will find you and hurt you").threat
    assert (known.flagged, known.targets[0].text, known.reported) == (True, "you", False)


def test_the_network_is_fine_tuned_too(coded):
    shipped, tuned = load_cascade().networks["thrnet"], coded.networks["thrnet"]
    assert "marmalade" not in shipped.terms
    assert tuned.terms["marmalade"].weight > 0
    assert tuned.edges.keys() > shipped.edges.keys()


def test_beside_the_default_it_takes_over_only_its_own_task(coded):
    text = "Expect marmalade at the museum"
    result = detect(text, detector=load_detector(coded))
    assert (result.threat, result.extremism) == (coded.detect(text).threat, detect(text).extremism)
    assert result.model != detect(text).model


def test_a_saved_one_gives_the_same_scores_and_needs_no_torch(coded, tmp_path):
    coded.save(tmp_path / "model")
    assert list(Trained.load(tmp_path / "model").detect_many(CODED + ERRANDS)) == list(
        coded.detect_many(CODED + ERRANDS)
    )
    program = "import sys, graphkit; graphkit.load_detector(sys.argv[1]).detect('hi'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "model"], text=True) == "False\n"


def test_three_classes_get_heads_of_their_own():
    model = fitted("topic", ("errand", "code", "weather"), ERRANDS, CODED, WEATHER)
    texts = ["I will bring the milk to the museum", "Expect marmalade at the museum", "Light snow over the museum"]
    assert [result.topic.label for result in model.detect_many(texts)] == ["errand", "code", "weather"]
