import shutil

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from graphkit.errors import ModelError
from graphkit.labelling.api import label
from graphkit.models.sentence_model import SentenceModel

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] flour oven mast tide".split()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(PIECES), max_position_embeddings=16, **sizes)).save_pretrained(folder)
    BertTokenizer({piece: at for at, piece in enumerate(PIECES)}, model_max_length=16).save_pretrained(folder)
    return folder


def test_a_vector_is_the_mean_of_its_pieces_in_any_batch(folder):
    vectors = SentenceModel(str(folder))(["mast tide " * 20, "flour oven", "tide"] * 20)
    with torch.no_grad():
        alone = BertModel.from_pretrained(folder)(torch.tensor([[2, 5, 6, 3]])).last_hidden_state[0].mean(0)
    np.testing.assert_allclose(vectors[1::3], np.tile(alone, (20, 1)), atol=1e-5)


def test_the_end_of_a_long_text_counts(folder):
    first, second = SentenceModel(str(folder))(["oven " * 40 + "flour", "oven " * 40 + "mast"])
    assert not np.allclose(first, second, atol=1e-3)


@pytest.mark.parametrize("damage", ["absent", "weights", "tokenizer"])
def test_a_model_that_cannot_be_loaded_is_explained(folder, tmp_path, damage, posts, seeds):
    copy = tmp_path / "model"
    if damage != "absent":
        shutil.copytree(
            folder, copy, ignore=shutil.ignore_patterns("tok*", "vocab*") if damage == "tokenizer" else None
        )
    if damage == "weights":
        (copy / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"(?s)Cannot fetch or load .*connection"):
        label(posts, seeds, model=copy)


def test_the_real_model_matches_by_meaning(seeds):
    texts = ["The bread is in the kitchen", "Our yacht left port at dawn", "The grandmaster sacrificed her queen"]
    assert label([{"text": text} for text in texts], seeds).table["label"].to_list() == ["baking", "sailing", "chess"]
