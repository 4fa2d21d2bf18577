"""LSTM+CNN, the extremism classifier of Ahmad and others (2019)."""

import math

from torch import Tensor, nn

from graphkit.models.layers import Batch, Classifier, Settings, convolved, padded, recurrent
from graphkit.models.neural import USUAL, Neural, Plan


class _Network(Classifier):
    """Embedding, dropout, LSTM, convolution, pooling, flatten, and the layer before the softmax."""

    def __init__(self, plan: Plan) -> None:
        units, filters, kernel, pool = (plan.settings[key] for key in ("units", "filters", "kernel", "pool"))
        self.places = math.ceil(plan.vocabulary.length / pool)
        super().__init__(plan.settings, len(plan.vocabulary), self.places * filters, plan.classes)
        self.lstm = recurrent(nn.LSTM, plan.settings["embedding"], units)
        self.convolution = nn.Conv1d(units, filters, kernel)
        self.pool = nn.MaxPool1d(pool, ceil_mode=True)
        # Adds to the output's weights at every place. Without it, a place that few posts reach stays untrained.
        self.everywhere = nn.Linear(filters, plan.classes, bias=False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        words, mask = padded(self.embed(batch), batch.lengths)  # (windows, longest, embedding)
        states, _ = self.lstm(words)  # (windows, longest, units)
        pooled = self.pool(convolved(self.convolution, states, mask))  # (windows, filters, longest / pool)
        flat = nn.functional.pad(pooled, (0, self.places - pooled.shape[2])).flatten(1)  # (windows, filters * places)
        # The vector is each filter's peak: unlike `flat`, it is the same wherever in the post a phrase stands.
        return self.output(flat) + self.everywhere(pooled.sum(2)), pooled.amax(2)


class LstmCnn(Neural):
    @classmethod
    def defaults(cls, name: str) -> Settings:
        """The best variant of the paper's sweep, with the kernel of its worked example."""
        return {**USUAL, "epochs": 3, "units": 100, "filters": 16, "kernel": 2, "pool": 2}

    @staticmethod
    def build(plan: Plan) -> Classifier:
        return _Network(plan)
