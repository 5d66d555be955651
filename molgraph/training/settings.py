"""What a training run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

from molgraph.errors import MolgraphError

_LARGE_BATCH = 32


class TrainingError(MolgraphError):
    pass


@dataclass(frozen=True)
class Settings:
    out: Path
    task: str = "reader"
    start: Path | None = None
    """A model folder; by default the shipped one."""
    from_scratch: bool = False
    """Whether the task's networks forget their start. The others are still copied from it."""
    steps: int = 10_000
    batch: int = 64
    """Tiles in each worker's step."""
    echo: int = 1
    """How many steps learn from each batch. A GPU can learn faster than its machine's cores can draw."""
    rate: float = 3e-4
    blend: float = 0.0
    """The share of the start's weights in the result, which guards against forgetting."""
    layers: int | None = None
    """How many of the GNN's layers are left on; by default all."""
    seed: int = 0

    synthetic: int | None = None
    """How many different tiles are drawn; by default each is new."""
    molecules: Path | None = None
    fonts: Path | None = None
    exclude: Path | None = None
    without: tuple[str, ...] = ()
    """The levels of augmentation that are off."""
    tiles: tuple[Path, ...] = ()
    """Folders of stored tiles."""
    stored_share: float = 0.25

    features: Path | None = None
    """Where the `gnn` task keeps what the backbone saw, for later runs."""
    device: str = "cpu"
    workers: int = 1

    @property
    def renews_statistics(self) -> bool:
        """Whether batch norms learn theirs. A small batch would spoil those of a trained network."""
        return self.from_scratch or self.batch >= _LARGE_BATCH
