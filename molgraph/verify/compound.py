"""The parts of one compound, such as a base and its acid, put together as a `Structure`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from math import lcm, prod
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from molgraph.chem import layout
from molgraph.chem.build import confidences
from molgraph.chem.identity import Identifiers, identify, smiles_of, write
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.structure import KIND_FLAGS, Kind, Structure
from molgraph.verify.part import Part


class WrittenIon(NamedTuple):
    """A counter-ion or solvate that is given as text."""

    mol: Chem.Mol
    multiple: Fraction
    box: Rect
    confidence: float


@dataclass(eq=False)
class Compound:
    parts: list[Part]
    ions: list[WrittenIon] = field(default_factory=list)
    flags: set[Flag] = field(default_factory=set)

    @property
    def pieces(self) -> list[Part | WrittenIon]:
        return [*self.parts, *self.ions]

    @property
    def box(self) -> Rect:
        return Rect.union(piece.box for piece in self.pieces)

    @property
    def unit(self) -> float:
        return self.parts[0].drawing.unit

    def structure(self) -> Structure:
        """Everything but its place on the page."""
        flags, mol = self.flags.union(*(part.flags for part in self.parts)), self._mol()
        kind = next((kind for flag, kind in KIND_FLAGS.items() if flag in flags), Kind.MOLECULE)
        written = write(mol) if mol else None
        if not mol or not written:
            flags.add(Flag.INVALID_VALENCE)
            return Structure(None, 0.0, tuple(sorted(flags)), kind, readings=self.parts[0].votes)
        if kind == Kind.MOLECULE and Chem.GetFormalCharge(mol):
            flags.add(Flag.UNBALANCED_CHARGE)
        if kind == Kind.MOLECULE and written.smiles != smiles_of(mol):
            flags.add(Flag.UNCLEAR_STEREO)
        return Structure(
            smiles=written.smiles,
            confidence=float(prod(piece.confidence for piece in self.pieces)),
            flags=tuple(sorted(flags)),
            kind=kind,
            molblock=written.molblock,
            atom_confidence=confidences(mol.GetAtoms()),
            bond_confidence=confidences(mol.GetBonds()),
            readings=self.parts[0].votes,
            **(identify(written.mol) if kind == Kind.MOLECULE else Identifiers())._asdict(),
        )

    def _mol(self) -> Chem.Mol | None:
        """All parts and ions in whole numbers: a hemihydrate is two molecules and one water."""
        mols = [part.mol for part in self.parts if part.mol]
        if len(mols) < len(self.parts):
            return None
        times = lcm(*(ion.multiple.denominator for ion in self.ions))
        bond_length = self.parts[0].drawing.bond_length
        copies = [copy for mol in mols for copy in _copies(mol, times, bond_length)]
        for ion in self.ions:
            mol = Chem.Mol(ion.mol)
            layout.lay_out(mol, {0: ion.box.centre}, bond_length)
            copies += _copies(mol, int(ion.multiple * times), bond_length)
        return reduce(Chem.CombineMols, copies)


def _copies(mol: Chem.Mol, count: int, gap: float) -> Sequence[Chem.Mol]:
    """Copies of a molecule, one under the other."""
    copies = [mol]
    for row in range(1, count):
        at = layout.points(mol)
        copies.append(Chem.Mol(mol))
        layout.place(copies[-1], at + 1j * row * (np.ptp(at.imag) + gap))
    return copies
