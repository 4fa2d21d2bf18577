import os

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from graphkit.errors import InputError, ModelError
from graphkit.models.canardeep import CanarDeep, read_posts
from graphkit.models.contract import Examples, Run
from graphkit.threads.canardeep import ProfileBranch, TextBranch
from graphkit.threads.fusion import Fusion
from graphkit.threads.lessons import labelled, under
from graphkit.threads.model import RumourModel
from graphkit.threads.recipes import Recipe
from graphkit.threads.trees import threads_of
from tests.threads.invented import graph_of, post, threads

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] reports say the mill is burn ##ing we love new".split()
RUMOUR, OTHER = "Reports say the mill is burning", "We love the new mill"
ROWS = Examples("rumour", ("no", "yes"), [OTHER, RUMOUR] * 4, np.array([0, 1] * 4))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    try:
        CanarDeep.check("canardeep", ROWS, Run())
    except ModelError as error:
        (pytest.fail if os.environ.get("GRAPHKIT_REQUIRE_SERVICES") else pytest.skip)(str(error))
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(PIECES), **sizes)).save_pretrained(folder)
    BertTokenizer({piece: at for at, piece in enumerate(PIECES)}, model_max_length=512).save_pretrained(folder)
    return str(folder)


def test_a_word_has_its_context_its_tag_and_the_meta_features(encoder):
    first, second = read_posts(["The mill is burning! We love it", "We love the mill"], encoder, Run())
    assert (first.sentences, second.sentences) == ([5, 3], [4])
    with torch.no_grad():
        states = BertModel.from_pretrained(encoder)(torch.tensor([[2, 7, 8, 9, 10, 11, 1, 3]])).last_hidden_state[0]
    np.testing.assert_allclose(first.words[3, :8], states[4:6].mean(0), atol=2e-3)
    tags = first.words[:, 8:-7]
    assert tags[1].equal(second.words[3, 8:-7])
    assert not tags[1].equal(tags[2])
    np.testing.assert_allclose(first.words[0, -7:], [2 / 24, np.log(8), 0, 1, 0, 0, 0], atol=2e-3)


def test_the_or_flags_what_either_branch_does(encoder, tmp_path):
    run, both = Run(), Recipe((TextBranch(encoder, units=8), ProfileBranch(epochs=1)), learned=False)
    weights = {}
    for number, (member, tell) in enumerate(zip(both.members, ("text", "profile"), strict=True)):
        weights |= under(str(number), member.fit(labelled(*threads(tell, 18)), run))
    RumourModel(both, Fusion(), weights).save(tmp_path / "model")
    posts = [
        post(f"{text} {author}", text=text, author=author) for text in (RUMOUR, OTHER) for author in ("new", "old")
    ]
    posts += [post(text, text=text) for text in (RUMOUR, OTHER)]
    found = RumourModel.load(tmp_path / "model").predict(threads_of(*graph_of(posts)), run)
    assert set(found.filter(flagged=False)["id"]) == {OTHER, f"{OTHER} old"}


def test_a_table_trains_the_text_branch(encoder, tmp_path):
    run = Run(settings={"encoder": encoder, "units": 8, "epochs": 1, "rate": 0.02})
    CanarDeep.fit("canardeep", ROWS, ROWS, run).save(tmp_path)
    model = CanarDeep.load(tmp_path)
    chances = model.predict([OTHER, RUMOUR, "", "\ud83d", "mill " * 200])
    assert chances[:2].argmax(1).tolist() == [0, 1]
    np.testing.assert_allclose(chances[1], model.predict([RUMOUR])[0], atol=1e-4)
    assert (np.isfinite(chances).all(), model.vectors([]).shape) == (True, (0, 16))
    with pytest.raises(InputError, match="above 0"):
        CanarDeep.check("canardeep", ROWS, Run(settings={"units": 0}))
