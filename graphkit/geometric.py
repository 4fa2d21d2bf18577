"""torch-geometric, for whatever uses it. It cannot be imported directly beside torch 2.16."""

from unittest.mock import patch

import torch

# torch 2.16 has no torch.jit.script, and torch-geometric 2.8 calls it on two dataclasses as it is imported. They need
# it only for TorchScript.
with patch.object(torch.jit, "script", lambda plain: plain, create=True):
    import torch_geometric

__all__ = ["torch_geometric"]
