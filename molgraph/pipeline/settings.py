"""How a job reads."""

from dataclasses import dataclass
from pathlib import Path

from molgraph.chem.labels import Abbreviations


@dataclass(frozen=True)
class Settings:
    model: Path | None
    model_id: str
    abbreviations: Abbreviations
    device: str | None
    page_seconds: float
