"""Posts of random words, which are alike only where a test makes them so."""

import random
from datetime import UTC, datetime, timedelta
from itertools import product

from training.corpora import ROOT

EXAMPLE = ROOT / "examples" / "labelled.csv"
WORDS = ["".join(letters) for letters in product("bdgkmnprtv", "aeiou", "bdgkmnprtv", "aeiou", "xz")]


def sentence(chance, length=14):
    return " ".join(chance.sample(WORDS, length))


def changed(chance, text, count):
    words = text.split()
    for place in chance.sample(range(len(words)), count):
        words[place] = chance.choice(WORDS)
    return " ".join(words)


def posts(count=200, seed=0):
    """A quarter are threats, and only those say "hurt"."""
    chance = random.Random(seed)
    return [
        {
            "id": number,
            "text": sentence(chance) + (" hurt" if number % 4 == 0 else " hello"),
            "threat": "yes" if number % 4 == 0 else "no",
            "author": f"author{number % 23}",
            "event": f"event{number % 5}",
            "created_at": datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number // 3),
            "split": ("train", "Train", "dev", "train", "TEST", "train", "train")[number % 7],
        }
        for number in range(count)
    ]
