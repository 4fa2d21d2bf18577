"""The one-layer LSTM and GRU that the LSTM+CNN paper compares with."""

import torch
from torch import Tensor, nn

from graphkit.models.layers import Batch, Classifier, Settings, padded, recurrent
from graphkit.models.neural import USUAL, Neural, Plan


class _Network(Classifier):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.settings, len(plan.vocabulary), plan.settings["units"], plan.classes)
        kind = {"lstm": nn.LSTM, "gru": nn.GRU}[plan.name]
        self.layer = recurrent(kind, plan.settings["embedding"], plan.settings["units"])

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        words, _ = padded(self.embed(batch), batch.lengths)  # (windows, longest, embedding)
        states, _ = self.layer(words)  # (windows, longest, units)
        last = states[torch.arange(len(states), device=states.device), batch.lengths - 1]  # (windows, units)
        return self.output(last), last


class Recurrent(Neural):
    @classmethod
    def defaults(cls, name: str) -> Settings:
        """As many units as LSTM+CNN has."""
        return {**USUAL, "units": 100}

    @staticmethod
    def build(plan: Plan) -> Classifier:
        return _Network(plan)
