import random

import numpy as np
import pytest

THEMES = {
    "baking": "flour oven dough butter yeast sugar",
    "sailing": "mast harbour anchor rudder tide deck",
    "chess": "pawn bishop gambit rook castle checkmate",
}


@pytest.fixture
def posts():
    """Twenty posts on each theme, with no word in common between themes."""
    draw = random.Random(0)
    return [
        {"text": " ".join(draw.sample(words.split(), 4)), "theme": theme}
        for _ in range(20)
        for theme, words in THEMES.items()
    ]


@pytest.fixture
def seeds():
    """A seed for each theme, with only two of its words."""
    return [{"text": " and ".join(words.split()[:2]), "class": theme} for theme, words in THEMES.items()]


@pytest.fixture
def embed():
    """A stand-in model, with an axis for each theme and one for all other words."""
    axis = {word: at for at, words in enumerate(THEMES.values()) for word in words.split()}
    return lambda texts: np.array(
        [np.bincount([axis.get(word, 3) for word in text.split()], minlength=4) for text in texts], float
    )


@pytest.fixture(params=["topics", "embedding"])
def each_method(request, embed):
    return {"method": request.param, "model": embed if request.param == "embedding" else None}
