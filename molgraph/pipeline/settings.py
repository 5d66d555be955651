"""How a job reads."""

from dataclasses import dataclass
from pathlib import Path

from molgraph.chem.labels import Abbreviations
from molgraph.errors import MolgraphError


class JobError(MolgraphError):
    """The job cannot go on. What it has committed stays, and running it again resumes."""


@dataclass(frozen=True)
class Settings:
    model: Path | None
    model_id: str
    abbreviations: Abbreviations
    device: str | None
    page_seconds: float
