"""What reading a drawing gives: the record that the API returns and the lake stores."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from molgraph.flags import Flag

if TYPE_CHECKING:
    from rdkit.Chem import Mol


class Kind(StrEnum):
    MOLECULE = "molecule"
    MARKUSH = "markush"
    POLYMER = "polymer"
    FRAGMENT = "fragment"


KIND_FLAGS = {Flag.MARKUSH: Kind.MARKUSH, Flag.POLYMER: Kind.POLYMER, Flag.FRAGMENT: Kind.FRAGMENT}
"""Every kind but a molecule is also a flag. Where several hold, the first is the kind."""


class Status(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    UNRESOLVED = "unresolved"


class Role(StrEnum):
    """What a drawing is in its reaction scheme."""

    REACTANT = "reactant"
    REAGENT = "reagent"
    INTERMEDIATE = "intermediate"
    PRODUCT = "product"


class Box(NamedTuple):
    """A rectangle in fractions of the page as displayed, from its top left corner."""

    x0: float
    y0: float
    x1: float
    y1: float

    def overlap(self, other: Box) -> float:
        """The shared area over the union."""
        width, height = min(self.x1, other.x1) - max(self.x0, other.x0), min(self.y1, other.y1) - max(self.y0, other.y0)
        shared = max(width, 0) * max(height, 0)
        return shared and shared / (sum((box.x1 - box.x0) * (box.y1 - box.y0) for box in (self, other)) - shared)


_WHOLE = Box(0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Vote:
    """What one voter made of a drawing."""

    voter: str
    smiles: str | None
    confidence: float
    flags: tuple[Flag, ...]


@dataclass(frozen=True)
class Structure:
    """One drawing as read. Only a `Kind.MOLECULE` has an InChI, keys, a formula and a weight."""

    smiles: str | None
    """Canonical SMILES, extended for enhanced stereo and for other kinds; None where no reading is valid."""
    confidence: float
    flags: tuple[Flag, ...]
    kind: Kind = Kind.MOLECULE
    box: Box = _WHOLE
    inchi: str | None = field(default=None, repr=False)
    inchi_key: str | None = field(default=None, repr=False)
    parent_inchi_key: str | None = field(default=None, repr=False)
    formula: str | None = field(default=None, repr=False)
    mol_weight: float | None = field(default=None, repr=False)
    molblock: str | None = field(default=None, repr=False)
    stereo_confidence: float | None = field(default=None, repr=False)
    """The chance that the stereo is right if the rest is. None where there is none."""
    stereo_note: str | None = field(default=None, repr=False)
    """The printed text that qualifies the stereo, such as `rac` or `*R`."""
    repairs: tuple[str, ...] = field(default=(), repr=False)
    """Where the next likeliest bond or glyph was taken, because the likeliest made no molecule."""
    label: str | None = field(default=None, repr=False)
    """The number or name that the patent gives it."""
    role: Role | None = field(default=None, repr=False)
    text_check: str | None = field(default=None, repr=False)
    """`confirmed` or `contradicted`, where the page gives its formula, mass or name."""
    text_evidence: str | None = field(default=None, repr=False)
    variable: str | None = field(default=None, repr=False)
    """The R group that heads the column of a substituent in a table."""
    crop_png: bytes = field(default=b"", repr=False)
    """The pixels that were read."""
    atom_confidence: tuple[float, ...] = field(default=(), repr=False)
    """For each atom of the molblock, drawn hydrogens included."""
    bond_confidence: tuple[float, ...] = field(default=(), repr=False)
    readings: tuple[Vote, ...] = field(default=(), repr=False)

    @property
    def status(self) -> Status:
        if self.smiles is None:
            return Status.UNRESOLVED
        return Status.REVIEW if self.flags else Status.ACCEPTED

    @property
    def mol(self) -> Mol | None:
        """A new RDKit molecule with the drawn coordinates."""
        from rdkit import Chem

        return Chem.MolFromMolBlock(self.molblock) if self.molblock else None

    def _repr_svg_(self) -> str | None:
        """How Jupyter shows it: as it was drawn, with doubtful atoms and bonds highlighted and its status beneath."""
        from molgraph.depiction import svg

        legend = ", ".join([f"{self.status} {self.confidence:.2f}", *self.flags])
        return svg(self.molblock, self.atom_confidence, self.bond_confidence, legend) if self.molblock else None
