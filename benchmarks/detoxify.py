"""Detoxify's model, `unitary/toxic-bert`, as shipped and in two quicker forms."""

import shelve
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from training.corpora import WORK

MODEL = "unitary/toxic-bert"
OUTPUTS = {"threat": "threat", "extremism": "identity_hate"}
"""The output nearest to each of graphkit's tasks."""
_BATCH = 24
FORMS = ("fp32", "bf16", "int8 ONNX")
_INPUTS = ["input_ids", "attention_mask"]


def _in_onnx(model: Any) -> Callable[..., Any]:
    path = WORK / "detoxify.onnx"
    if not path.exists():
        with tempfile.TemporaryDirectory() as folder:
            torch.onnx.export(
                model,
                (torch.full((2, 9), 5), torch.arange(18).view(2, 9).lt(15).long()),
                full := f"{folder}/fp32.onnx",
                input_names=_INPUTS,
                dynamic_axes={name: {0: "rows", 1: "length"} for name in _INPUTS},
                dynamo=False,
            )
            WORK.mkdir(parents=True, exist_ok=True)
            quantize_dynamic(full, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return lambda **given: [torch.tensor(session.run(None, {name: given[name].numpy() for name in _INPUTS})[0])]


class Detoxify:
    def __init__(self, form: str = "fp32") -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
        self._columns = [model.config.label2id[output] for output in OUTPUTS.values()]
        self._model = model if form == "fp32" else model.bfloat16() if form == "bf16" else _in_onnx(model)

    def score(self, texts: Sequence[str]) -> Iterator[tuple[str, list[float]]]:
        """Each text with its `OUTPUTS`, shortest first, so that batches need little padding."""
        texts = sorted(texts, key=lambda text: len(self._tokenizer.tokenize(text)))
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            with torch.inference_mode():
                inputs = self._tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
                found = self._model(**inputs)[0][:, self._columns].float().sigmoid().tolist()
            yield from zip(batch, found, strict=True)


def scores(texts: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """Each task's scores, kept on disk because they are slow to get."""
    WORK.mkdir(parents=True, exist_ok=True)
    with shelve.open(str(WORK / "detoxify")) as known:
        if new := sorted({text for text in texts if text not in known}):
            known.update(Detoxify().score(new))
        return dict(zip(OUTPUTS, np.array([known[text] for text in texts]).T, strict=True))
