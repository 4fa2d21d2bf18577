"""How the detector reaches each worker, and is loaded there once."""

import asyncio
import pickle
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from distributed import WorkerPlugin, get_worker

from graphkit.detection.results import Detector
from graphkit.errors import GraphkitError, ModelError

_LOADING = threading.Lock()


def plugin_name(version: str) -> str:
    return f"graphkit-{version}"


@dataclass(frozen=True)
class Recipe(WorkerPlugin):  # type: ignore[misc]  # Dask counts as untyped.
    """As a plugin, the scheduler hands it to the workers that join or restart later too."""

    version: str
    load: bytes = field(repr=False)
    """The pickled function that gives the detector."""

    def detector(self) -> Detector:
        with _LOADING:
            return _loaded(self)

    async def check(self) -> None:
        # In a thread, so that the worker goes on answering the scheduler.
        await asyncio.to_thread(self.detector)


# Two, so that two clients with different thresholds do not unload each other's model.
@lru_cache(2)
def _loaded(recipe: Recipe) -> Detector:
    try:
        detector: Detector = pickle.loads(recipe.load)()
    except GraphkitError as error:
        raise ModelError(
            f"A worker cannot load the model: {error} Each needs the same extras, and models at the same paths."
        ) from None
    if detector.version != recipe.version:
        raise ModelError(
            f"A worker has the model {detector.version}, and this machine has {recipe.version}. "
            "Give it the same graphkit and the same model files, and start it again."
        )
    return detector


def worker_detector(version: str) -> Detector:
    """The detector of the worker on which this is called."""
    return cast(Recipe, get_worker().plugins[plugin_name(version)]).detector()
