"""The encoder in torch, and the way to its int8 ONNX file and back."""

import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from transformers import AutoModel, BertConfig, BertModel

from graphkit.detection.heads import BINARY, COLUMNS

_FACET_VALUES = len(COLUMNS) - len(BINARY)
HEAD_WIDTH = 32  # MiniLM's, in its own attention. The ONNX weights do not show it.
# Dropout inside attention costs a fifth of the training time on a CPU.
_QUICKER = {"attention_probs_dropout_prob": 0.0}


class Transformer(nn.Module):  # type: ignore[misc]
    """A BERT with an attention pool for each binary head. The pools' weights are returned as evidence."""

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body
        self.new_heads(len(BINARY))
        self.facets = nn.Linear(body.config.hidden_size, _FACET_VALUES)

    def new_heads(self, heads: int) -> None:
        self.attend = nn.Linear(self.body.config.hidden_size, heads, bias=False)
        self.binary = nn.Linear(self.body.config.hidden_size, heads)
        nn.init.constant_(self.binary.bias, -2.0)

    @classmethod
    def pretrained(cls, name: str, **config: int) -> Self:
        return cls(AutoModel.from_pretrained(name, add_pooling_layer=False, **_QUICKER, **config))

    @classmethod
    def from_onnx(cls, data: bytes) -> Self:
        """The MiniLM that `export` wrote, to within its rounding."""
        weights = {name: torch.tensor(values) for name, values in _weights(onnx.load_from_string(data).graph).items()}
        pieces, width = weights["body.embeddings.word_embeddings.weight"].shape
        config = BertConfig(
            vocab_size=pieces,
            hidden_size=width,
            num_hidden_layers=sum(name.endswith("query.weight") for name in weights),
            num_attention_heads=width // HEAD_WIDTH,
            **_QUICKER,
        )
        model = cls(BertModel(config, add_pooling_layer=False))
        # Weight by weight, because a config cannot say that attention heads were pruned.
        for name, _ in list(model.named_parameters()):
            owner, _, part = name.rpartition(".")
            setattr(model.get_submodule(owner), part, nn.Parameter(weights[name].float().contiguous()))
        return model

    def freeze(self, layers: int) -> None:
        """Hold the embeddings and the lowest layers as they are."""
        for part in (self.body.embeddings, *self.body.encoder.layer[:layers]):
            part.requires_grad_(False)
            for module in part.modules():
                if isinstance(module, nn.Dropout):
                    module.p = 0.0

    def forward(self, pieces: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(batch, pieces) ids to (batch, heads + facet values) logits and (batch, pieces, heads) attention."""
        seen = None if mask is None else mask[:, None, None, :]
        states = self.body.encoder(self.body.embeddings(pieces), attention_mask=seen).last_hidden_state
        attention = self.attend(states)
        if mask is not None:
            attention = attention.masked_fill(~mask[..., None], -torch.inf)
        attention = attention.softmax(1)
        binary = (attention * self.binary(states)).sum(1)
        return torch.cat([binary, self.facets(states[:, 0])], 1), attention


def _weights(graph: Any) -> dict[str, Any]:
    """The graph's weights as floats, under torch's names."""
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    # A matrix loses its name in the export, but the node that uses it is called after its module.
    owners = {node.input[1]: node.name.split("/")[1:-1] for node in graph.node if node.op_type == "MatMulInteger"}
    weights = {name: values for name, values in stored.items() if name.endswith((".weight", ".bias"))}
    dither = np.random.default_rng(0)
    for name in stored:
        if (stem := name.removesuffix("_quantized")) != name:
            steps, scale = stored[name].astype(np.float32) - stored[f"{stem}_zero_point"], stored[f"{stem}_scale"]
            if path := owners.get(name):
                # Each weight is put anywhere within its rounding step. From the step's middle, the small moves
                # of a fine-tuning would all be rounded away again by the next export.
                steps += dither.uniform(-0.5, 0.5, steps.shape)
                weights[".".join([*(["body"] if len(path) > 1 else []), *path, "weight"])] = (steps * scale).T
            else:
                weights[stem] = steps * scale
    return weights


def export(model: nn.Module, *, batched: bool = False) -> bytes:
    """The model in int8, for one passage a call.

    A `batched` one gives only logits, and keeps floats in all but its word vectors, so that no row moves another.
    """
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # Both steps give advice that is meant for other kinds of model.
        warnings.simplefilter("ignore")
        level = logging.root.manager.disable
        logging.disable(logging.WARNING)
        full, small = Path(folder) / "fp32.onnx", Path(folder) / "int8.onnx"
        try:
            torch.onnx.export(
                model.eval(),
                (torch.full((1 + batched, 9), 5),),
                full,
                input_names=["pieces"],
                output_names=["logits"] if batched else ["logits", "attention"],
                dynamic_axes={"pieces": {0: "rows", 1: "length"} if batched else {1: "length"}},
                dynamo=False,
            )
            # Seven-bit weights: with eight, processors without VNNI overflow and give other scores.
            quantize_dynamic(
                full,
                small,
                ["Gather"] if batched else None,
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,
            )
        finally:
            logging.disable(level)
        return small.read_bytes()
