"""The one-layer CNN that the LSTM+CNN paper compares with."""

from torch import Tensor, nn

from graphkit.models.layers import Batch, Classifier, Settings, convolved, padded
from graphkit.models.neural import USUAL, Neural, Plan


class _Network(Classifier):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.settings, len(plan.vocabulary), plan.settings["filters"], plan.classes)
        self.convolution = nn.Conv1d(plan.settings["embedding"], plan.settings["filters"], plan.settings["kernel"])

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        words, mask = padded(self.embed(batch), batch.lengths)  # (windows, longest, embedding)
        peaks = convolved(self.convolution, words, mask).amax(2)  # (windows, filters)
        return self.output(peaks), peaks


class Cnn(Neural):
    @classmethod
    def defaults(cls, name: str) -> Settings:
        """The paper gives no sizes. These are the narrowest filters of Kim (2014)."""
        return {**USUAL, "filters": 100, "kernel": 3}

    @staticmethod
    def build(plan: Plan) -> Classifier:
        return _Network(plan)
