"""The cheap steps, which decide for a batch of texts which passages the encoder has to read."""

from collections.abc import Mapping, Sequence
from operator import ge

from msgspec import Struct

from graphkit.detection.encoder import Encoder
from graphkit.detection.heads import network_of
from graphkit.detection.settings import Calibration, Settings
from graphkit.detection.skimmer import Skimmer
from graphkit.errors import ModelError
from graphkit.networks.lookup import Edge, Lookup
from graphkit.networks.network import Network
from graphkit.text.tokens import Token, is_english, passages, terms, tokenize

MOST_EVIDENCE = 5  # Of each kind: more than a reviewer reads.


class Passage(Struct, gc=False):
    """A stretch of a text, and what the screens made of it."""

    tokens: Sequence[Token]
    termed: Sequence[Token]
    """The tokens that a network sees."""
    scores: list[float]
    """For each task, from the last screen that saw it."""
    suspicious: bool
    edges: list[list[Edge]]
    """For each task."""


def _any_reaches(values: Sequence[float], limits: Sequence[float]) -> bool:
    return any(map(ge, values, limits))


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
        self._calibrations = [settings.networks[task] for task in settings.screens]
        self._screens = list(settings.screens.values())

    def __call__(self, texts: Sequence[str]) -> list[tuple[bool, list[Passage]]]:
        """For each text, whether it is English, and its passages."""
        cut = list(map(tokenize, texts))
        parts = [(owner, part) for owner, tokens in enumerate(cut) for part in passages(tokens)]
        termed = [[token for token in part if token[0].term] for _, part in parts]
        found = self.lookup.find(list(map(terms, termed)), MOST_EVIDENCE)
        screened: list[tuple[bool, list[Passage]]] = [(is_english(tokens), []) for tokens in cut]
        doubtful = []
        for row, ((owner, part), sums) in enumerate(zip(parts, found.sums.tolist(), strict=True)):
            scores = list(map(Calibration.probability, self._calibrations, sums))
            # What a network would flag is always read: no post is flagged unread, and an analyst's edit counts.
            urgent = _any_reaches(scores, self._thresholds)
            suspicious = bool(termed[row]) and (urgent or _any_reaches(sums, self._screens))
            screened[owner][1].append(passage := Passage(part, termed[row], scores, suspicious, found.edges(row)))
            if suspicious and not urgent:
                doubtful.append(passage)
        if self._skimmer and doubtful:
            self._skim(self._skimmer, doubtful)
        return screened

    def _skim(self, skimmer: Skimmer, doubtful: Sequence[Passage]) -> None:
        heads = list(self._settings.encoder)
        columns = [(heads.index(task), self._settings.encoder[task]) for task in self._settings.screens]
        least = [self._settings.skims[head] for head in heads]
        guesses = skimmer.logits([self._encoder.pieces(passage.tokens) for passage in doubtful])
        for passage, logits in zip(doubtful, guesses, strict=True):
            passage.scores = [calibration.probability(logits[column]) for column, calibration in columns]
            passage.suspicious = _any_reaches(logits, least) or _any_reaches(passage.scores, self._thresholds)
