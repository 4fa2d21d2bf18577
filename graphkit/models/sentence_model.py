"""A vector for each text, from a pretrained transformer."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from graphkit.errors import ModelError
from graphkit.models.contract import Run
from graphkit.models.descent import device_of

_WINDOW = 256  # The most word pieces that all-MiniLM-L6-v2 is meant to read at once, by its model card.
_BATCH = {"cpu": 32, "cuda": 512}


class SentenceModel:
    """Mean pooling over a model from the Hugging Face hub or a folder. No code of the model's is run."""

    def __init__(self, name: str, device: str = "auto", remedy: str = "") -> None:
        self._device = device_of(Run(device=device))
        try:
            self._model = AutoModel.from_pretrained(name, trust_remote_code=False).to(self._device).eval()
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            # Where a folder has no tokenizer, transformers makes one that knows no word.
            if len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
                raise ValueError("It has no tokenizer.")
            # Some models load, yet cannot pad a batch or need a decoder's input.
            self(["A trial", "A longer trial"])
        except ImportError:
            raise
        # The hub, safetensors, tokenizers and torch have no base of errors in common.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:300]
            raise ModelError(
                f"Cannot fetch or load the embedding model {name}: {cause}\nA model is downloaded on first use. Check "
                f"the name and the connection. {remedy}".strip()
            ) from error

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Shape (texts, width). A long text is read a window at a time, and all of its pieces count."""
        window = min(_WINDOW, self._tokenizer.model_max_length)
        cut = self._tokenizer(list(texts), truncation=True, max_length=window, return_overflowing_tokens=True)
        windows, owners = cut["input_ids"], np.array(cut["overflow_to_sample_mapping"])
        lengths = np.array([len(pieces) for pieces in windows])
        order = np.argsort(lengths, kind="stable")
        sums = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        kind = self._device.type
        for start in range(0, len(order), _BATCH[kind]):
            rows = order[start : start + _BATCH[kind]]
            batch = self._tokenizer.pad({"input_ids": [windows[row] for row in rows]}, return_tensors="pt")
            with torch.inference_mode(), torch.autocast(kind, torch.float16, enabled=kind == "cuda"):
                states = self._model(**batch.to(self._device)).last_hidden_state.float()
                np.add.at(sums, owners[rows], (states * batch["attention_mask"][..., None]).sum(1).cpu().numpy())
        return (sums / np.bincount(owners, lengths)[:, None]).astype(np.float32)
