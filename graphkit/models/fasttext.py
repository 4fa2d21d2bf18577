"""FastText, from Joulin and others (2017): a linear layer over the mean embedding of words and word n-grams."""

from torch import Tensor, nn

from graphkit.models.layers import Batch, Classifier, Settings, padded
from graphkit.models.neural import USUAL, Neural, Plan

_PRIME = 1_000_003  # Any large one scatters the n-grams.
# Adam moves a rare row as far as a common one, so at the words' pace the n-grams memorise the training rows.
_PACE = 0.25


class _Network(Classifier):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.settings, len(plan.vocabulary), plan.settings["embedding"], plan.classes)
        self.longest = plan.settings["ngrams"]
        self.grams = nn.Embedding(plan.settings["buckets"], plan.settings["embedding"])
        # An n-gram that training never saw then adds no noise.
        nn.init.zeros_(self.grams.weight)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        ids, mask = padded(batch.ids, batch.lengths)  # (windows, longest)
        total, count = padded(self.embed(batch), batch.lengths)[0].sum(1), batch.lengths  # (windows, embedding)
        hashes = ids
        for back in range(1, min(self.longest, ids.shape[1])):
            hashes = ((hashes[:, :-1] + 1) * _PRIME + ids[:, back:]) % self.grams.num_embeddings
            real = mask[:, back:]  # (windows, longest - back), like `hashes`
            total = total + (self.dropout(self.grams(hashes)) * real[..., None]).sum(1) * _PACE
            count = count + real.sum(1)
        mean = total / count[:, None]
        return self.output(mean), mean


class FastText(Neural):
    @classmethod
    def defaults(cls, name: str) -> Settings:
        """Joulin's width and bigrams, in fewer buckets. It takes no `vectors`: their width would be every bucket's."""
        usual = {key: value for key, value in USUAL.items() if key != "vectors"}
        return usual | {"embedding": 10, "ngrams": 2, "buckets": 200_000, "rate": 0.005}

    @staticmethod
    def build(plan: Plan) -> Classifier:
        return _Network(plan)
