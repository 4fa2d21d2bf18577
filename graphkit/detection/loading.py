"""A detector's files."""

from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from graphkit.detection.cascade import Cascade
from graphkit.detection.encoder import Encoder
from graphkit.detection.settings import Settings
from graphkit.detection.skimmer import SKIMMER, Skimmer
from graphkit.errors import ModelError
from graphkit.networks.network import Network

_NETWORK = ".json.gz"


def load_cascade(
    folder: Traversable | None = None,
    networks: Mapping[str, Network] | None = None,
    thresholds: Mapping[str, float] | None = None,
) -> Cascade:
    """The detector in `folder`, by default the shipped one, with other networks or thresholds where given."""
    folder = folder or files("graphkit.graphs")
    try:
        settings = Settings.from_bytes((folder / "settings.json").read_bytes())
        if networks is None:
            found = sorted((path for path in folder.iterdir() if path.name.endswith(_NETWORK)), key=str)
            networks = {network.name: network for network in (Network.from_bytes(path.read_bytes()) for path in found)}
        encoder = Encoder.load(folder)
        skimmer = Skimmer((folder / SKIMMER).read_bytes()) if settings.skims else None
    except (OSError, EOFError, ValueError, KeyError) as error:
        raise ModelError(f"The model's files cannot be read ({error}). Install graphkit again.") from None
    return Cascade(networks, encoder, settings.with_thresholds(thresholds or {}), skimmer)


def save_cascade(cascade: Cascade, folder: Path) -> None:
    cascade.encoder.save(folder)
    if cascade.skimmer:
        (folder / SKIMMER).write_bytes(cascade.skimmer.model)
    (folder / "settings.json").write_bytes(cascade.settings.to_bytes())
    # Numbered, because a network is called after a user's column, which may hold any character.
    for number, network in enumerate(cascade.networks.values()):
        (folder / f"network-{number}{_NETWORK}").write_bytes(network.to_bytes())
