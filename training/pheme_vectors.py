"""PHEME's post vectors, kept on disk because they are slow to get."""

import numpy as np
from numpy.typing import NDArray

from graphkit.models.contract import Run
from graphkit.models.post_vectors import post_vectors
from training.corpora import WORK, read_set


def pheme_vectors() -> NDArray[np.float16]:
    """A row for each line of the corpus."""
    path = WORK / "pheme-vectors.npy"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        np.save(path, post_vectors(read_set("pheme")["text"].to_list(), Run()))
    found: NDArray[np.float16] = np.load(path)
    return found
