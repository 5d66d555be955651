"""The options that say how drawings are read: the same for `read`, `extract` and the Python API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self, TypedDict

from molgraph.chem.labels import Abbreviations
from molgraph.text import find_ocr
from molgraph.tracking import resolve_model
from molgraph.voters import OCR, VoterError

type File = str | PathLike[str]


class Options(TypedDict, total=False):
    """As a user gives them."""

    model: File | None
    """A folder of weights, `models:/name@alias` or `models:/name/version`. By default the shipped ones."""
    abbreviations: File | None
    """A table to add to the built-in ones."""
    ocr: File | None
    """A folder with a PP-OCR model. By default the fetched one, if the extra is installed."""
    voters: Sequence[str]
    """Outside recognisers to ask about unsure drawings, such as `osra`."""
    shadow: File | None
    """A challenger, named as `model` is. Its readings are stored, and change no result."""


@dataclass(frozen=True)
class Recipe:
    """All that another process needs to read in the same way."""

    model: Path | None = None
    abbreviations: Abbreviations = field(default_factory=Abbreviations.load)
    ocr: Path | None = None
    """None for no OCR."""
    voters: tuple[str, ...] = ()
    shadow: Path | None = None

    def __post_init__(self) -> None:
        if OCR in self.voters and not self.ocr:
            raise VoterError("The voter ocr needs the extra [ocr] and its model: run `molgraph fetch-ocr`.")

    @classmethod
    def of(
        cls,
        *,
        model: File | None = None,
        abbreviations: File | None = None,
        ocr: File | None = None,
        voters: Sequence[str] = (),
        shadow: File | None = None,
    ) -> Self:
        """From `Options`."""
        return cls(
            resolve_model(model).resolve() if model else None,
            Abbreviations.load(abbreviations),
            find_ocr(Path(ocr).resolve() if ocr else None),
            (voters,) if isinstance(voters, str) else tuple(voters),
            resolve_model(shadow).resolve() if shadow else None,
        )
