"""The cheap steps, which decide for a batch of texts which passages the encoder has to read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import network_of
from graphkit.detection.settings import Settings
from graphkit.detection.skimmer import Skimmer
from graphkit.errors import ModelError
from graphkit.networks.lookup import Edge, Found, Lookup
from graphkit.networks.network import Network
from graphkit.text.tokens import Token, is_english, passages, tokenize

MOST_EVIDENCE = 5  # Of each kind: more than a reviewer reads.


@dataclass(slots=True)
class Passage:
    """A stretch of a text, and what the screens made of it."""

    tokens: Sequence[Token]
    termed: Sequence[Token]
    """The tokens that a network sees."""
    scores: list[float]
    """For each task, from the last screen that saw it."""
    suspicious: bool
    found: Found
    row: int

    def edges(self, task: int) -> list[Edge]:
        return self.found.edges(self.row, task)


class Screens:
    """First the networks, then the skimmer on what they pass. Tasks are known by their place in the settings."""

    def __init__(
        self, networks: Mapping[str, Network], encoder: Encoder, skimmer: Skimmer | None, settings: Settings
    ) -> None:
        names = list(map(network_of, settings.screens))
        if missing := [name for name in names if name not in networks]:
            raise ModelError(f"The network {missing[0]!r} is missing. Sync a project to the server first.")
        self.lookup = Lookup(*(networks[name] for name in names))
        self._encoder, self._skimmer, self._settings = encoder, skimmer, settings
        self._thresholds = [settings.thresholds[task] for task in settings.screens]

    def __call__(self, texts: Sequence[str]) -> list[tuple[bool, list[Passage]]]:
        """For each text, whether it is English, and its passages."""
        cut = list(map(tokenize, texts))
        parts = [(owner, part) for owner, tokens in enumerate(cut) for part in passages(tokens)]
        termed = [[token for token in part if token[0].term] for _, part in parts]
        found = self.lookup.find([[word.term or "" for word, _, _ in part] for part in termed], MOST_EVIDENCE)
        calibrations = [self._settings.networks[task] for task in self._settings.screens]
        passed = np.asarray((found.sums >= list(self._settings.screens.values())).any(1)).tolist()
        screened, doubtful = [(is_english(tokens), list[Passage]()) for tokens in cut], []
        for row, ((owner, part), sums) in enumerate(zip(parts, found.sums.tolist(), strict=True)):
            scores = [one.probability(weight) for one, weight in zip(calibrations, sums, strict=True)]
            # What a network would flag is always read: no post is flagged unread, and an analyst's edit counts.
            urgent = self._would_flag(scores)
            passage = Passage(part, termed[row], scores, bool(termed[row]) and (urgent or passed[row]), found, row)
            screened[owner][1].append(passage)
            if passage.suspicious and not urgent:
                doubtful.append(passage)
        if self._skimmer:
            self._skim(self._skimmer, doubtful)
        return screened

    def _would_flag(self, scores: Sequence[float]) -> bool:
        return any(map(float.__ge__, scores, self._thresholds))

    def _skim(self, skimmer: Skimmer, doubtful: Sequence[Passage]) -> None:
        heads = list(self._settings.encoder)
        columns = [(heads.index(task), self._settings.encoder[task]) for task in self._settings.screens]
        least = [self._settings.skims[head] for head in heads]
        guesses = skimmer.logits([self._encoder.pieces(passage.tokens) for passage in doubtful])
        for passage, logits in zip(doubtful, guesses, strict=True):
            passage.scores = [calibration.probability(logits[column]) for column, calibration in columns]
            passage.suspicious = any(map(float.__ge__, logits, least)) or self._would_flag(passage.scores)
