"""graphkit finds threats, extremism and rumours in social posts, shows why, and turns them into graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphkit.errors import GraphkitError
from graphkit.post import Account, Post
from graphkit.version import VERSION as __version__

if TYPE_CHECKING:
    from graphkit.api import detect, detect_many, load_detector
    from graphkit.cypher.networks import load_networks
    from graphkit.cypher.server import Server
    from graphkit.detection.results import Detection
    from graphkit.labelling.api import label
    from graphkit.learning import evaluate, train
    from graphkit.models.trained import Trained
    from graphkit.project import Project

__all__ = [
    "Account",
    "Detection",
    "GraphkitError",
    "Post",
    "Project",
    "Server",
    "Trained",
    "__version__",
    "detect",
    "detect_many",
    "evaluate",
    "label",
    "load_detector",
    "load_networks",
    "train",
]

# Imported on first use, so that scoring does not wait for the graph libraries, nor querying for the model's.
_MODULES = {
    "Detection": "detection.results",
    "Project": "project",
    "Server": "cypher.server",
    "Trained": "models.trained",
    "detect": "api",
    "detect_many": "api",
    "evaluate": "learning",
    "label": "labelling.api",
    "load_detector": "api",
    "load_networks": "cypher.networks",
    "train": "learning",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'graphkit' has no attribute {name!r}")
    return getattr(import_module(f"graphkit.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
