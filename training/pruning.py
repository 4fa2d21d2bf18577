"""Making an encoder narrower before it is taught again. Dropping whole layers cost far more for the time saved."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from graphkit.models.fine_tuning import PADDING
from graphkit.models.transformer import HEAD_WIDTH, Transformer

_DAMPING = 1e-3  # Of the mean variance. It keeps the inverse stable where neurons nearly repeat each other.


def _narrow(feeding: Sequence[nn.Linear], out: nn.Linear, active: Tensor, groups: int, size: int) -> None:
    """Drop the inputs of `out` that the others can best make up for, and let them (Hassibi and Stork, 1993).

    They go `size` at a time until `groups` are left. `active` holds their values, in shape (pieces, inputs).
    """
    spread = torch.cov(active.T).double()
    inverse = torch.linalg.inv(spread + _DAMPING * spread.diag().mean() * torch.eye(len(spread)))
    weights, left = out.weight.double(), torch.arange(len(spread)).view(-1, size)
    while len(left) > groups:
        blocks, own = torch.linalg.inv(inverse[left[:, :, None], left[:, None]]), weights.T[left]
        least = int((blocks @ own * own).sum((1, 2)).argmin())
        share = blocks[least] @ inverse[left[least]]
        weights.addmm_(weights[:, left[least]], share, alpha=-1)
        inverse.addmm_(inverse[:, left[least]], share, alpha=-1)
        left = torch.cat([left[:least], left[least + 1 :]])
    kept = left.flatten()
    out.bias += (out.weight - weights.float()) @ active.mean(0)
    out.weight = nn.Parameter(weights[:, kept].float())
    for into in feeding:
        into.weight, into.bias = nn.Parameter(into.weight[kept]), nn.Parameter(into.bias[kept])


def prune(model: Transformer, sample: Tensor, *, heads: int, neurons: int) -> None:
    """Leave each layer so many attention heads and feed-forward neurons. `sample` holds typical posts' pieces."""
    lengths = (sample != PADDING).sum(1)
    alike = [sample[lengths == length, :length] for length in lengths.unique().tolist()]
    with torch.no_grad(), sample.device:
        states = list(map(model.eval().body.embeddings, alike))
        for layer in model.body.encoder.layer:
            looks = layer.attention.self
            seen = torch.cat([looks(batch)[0].flatten(0, 1) for batch in states])
            _narrow([looks.query, looks.key, looks.value], layer.attention.output.dense, seen, heads, HEAD_WIDTH)
            states = [layer.attention(batch)[0] for batch in states]
            active = torch.cat([layer.intermediate(batch).flatten(0, 1) for batch in states])
            _narrow([layer.intermediate.dense], layer.output.dense, active, neurons, 1)
            states = list(map(layer.feed_forward_chunk, states))
