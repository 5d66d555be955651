"""The parts of one compound, such as a base and its acid, put together as a `Structure`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from math import lcm, prod
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from molgraph.chem import layout, markush
from molgraph.chem.doubt import confidences
from molgraph.chem.identity import Identifiers, identify, kind_by_flags, smiles_of, write
from molgraph.chem.qualifiers import Qualifier, qualified
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.structure import Kind, Structure
from molgraph.text import Note
from molgraph.verify import subscripts
from molgraph.verify.part import Part


class WrittenIon(NamedTuple):
    """A counter-ion or solvate that is given as text."""

    mol: Chem.Mol
    multiple: Fraction
    box: Rect
    confidence: float


class Cell(NamedTuple):
    """Where a substituent stands in a table."""

    variable: str | None
    core: Compound | None
    bonds: int | None
    """How many the variable has in the core."""


@dataclass(eq=False)
class Compound:
    parts: list[Part]
    ions: list[WrittenIon] = field(default_factory=list)
    flags: set[Flag] = field(default_factory=set)
    subscripts: list[Note] = field(default_factory=list)
    qualifiers: list[Qualifier] = field(default_factory=list)
    contradictions: list[str] = field(default_factory=list)
    """Printed descriptors such as (R) that are not what is drawn."""
    cell: Cell | None = None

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
        main, parts = self.parts[0], [self._as_annotated(part) for part in self.parts]
        flags, mol = self.flags.union(*(part.flags for part in parts)), self._mol(parts)
        kind = kind_by_flags(flags)
        notes = dict.fromkeys([*(note.text for note in self.qualifiers), *self.contradictions])
        repairs = tuple(repair for part in parts for repair in part.repairs)
        unresolved = Structure(
            None, 0.0, (), kind, stereo_note="; ".join(notes) or None, repairs=repairs, readings=main.votes
        )
        smiles = mol and (main.smiles if mol is main.mol else smiles_of(mol))
        if not mol or not (written := write(mol, smiles)):
            return replace(unresolved, flags=tuple(sorted(flags | {Flag.INVALID_VALENCE})))
        if kind == Kind.MOLECULE and Chem.GetFormalCharge(mol):
            flags.add(Flag.UNBALANCED_CHARGE)
        if kind == Kind.MOLECULE and written.smiles != smiles:
            flags.add(Flag.UNCLEAR_STEREO)
        stereo = [part.stereo_confidence for part in parts if part.stereo_confidence is not None]
        atoms, bonds = confidences(mol)
        chances = {id(part.votes): part.confidence for part in parts}  # Parts that were voted on together count once.
        return replace(
            unresolved,
            smiles=written.smiles,
            confidence=float(prod(chances.values()) * prod(ion.confidence for ion in self.ions)),
            flags=tuple(sorted(flags)),
            molblock=written.molblock,
            stereo_confidence=float(prod(stereo)) if stereo else None,
            atom_confidence=atoms,
            bond_confidence=bonds,
            **(identify(written.mol) if kind == Kind.MOLECULE else Identifiers())._asdict(),
        )

    def _as_annotated(self, part: Part) -> Part:
        """In the light of the text around it. This comes last, so that it holds whichever reading is chosen."""
        if part.mol and markush.repeats(part.mol):
            part = subscripts.applied(part, self.subscripts)
        if self.cell and part.drawing is self.parts[0].drawing:
            part = _attached(part, self.cell.bonds)
        if self.qualifiers and part.drawing is self.parts[0].drawing:
            mol, is_certain = (
                qualified(part.mol, self.qualifiers, part.drawing.bond_length) if part.mol else (None, False)
            )
            part = replace(part, mol=mol)
            if not is_certain or any("@" in str(other.smiles) for other in self.parts[1:]):
                part = part.flagged(Flag.STEREO_NOTE)
        return part

    def _mol(self, parts: Sequence[Part]) -> Chem.Mol | None:
        """All parts and ions in whole numbers: a hemihydrate is two molecules and one water."""
        mols = [part.mol for part in parts if part.mol]
        if len(mols) < len(parts):
            return None
        times = lcm(*(ion.multiple.denominator for ion in self.ions))
        bond_length = self.parts[0].drawing.bond_length
        copies = [copy for mol in mols for copy in _copies(mol, times, bond_length)]
        for ion in self.ions:
            mol = Chem.Mol(ion.mol)
            layout.lay_out(mol, {0: ion.box.centre}, bond_length)
            copies += _copies(mol, int(ion.multiple * times), bond_length)
        return reduce(Chem.CombineMols, copies)


def _attached(part: Part, bonds: int | None) -> Part:
    """A substituent with attachment points for its bare ends. Of too many, the outermost are taken, with a flag."""
    if not part.mol or markush.attachments(part.mol):
        return part.flagged(Flag.FRAGMENT)
    mol, at = Chem.Mol(part.mol), layout.points(part.mol)
    ends = sorted(part.drawing.bare_ends, key=lambda site: site.at.real)
    writes_methyls = any(site.text in ("CH3", "H3C", "Me") for site in part.drawing.sites)
    count = bonds or (len(ends) if writes_methyls else 1)
    for site in ends if len(ends) <= count else [ends[0], ends[-1]][:count]:
        markush.make_attachment(mol.GetAtomWithIdx(int(abs(at - site.at).argmin())))
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return replace(part, mol=mol).flagged(Flag.FRAGMENT, *[Flag.LOW_CONFIDENCE] * (len(ends) > count))


def _copies(mol: Chem.Mol, count: int, gap: float) -> Sequence[Chem.Mol]:
    """Copies of a molecule, one under the other."""
    copies = [mol]
    for row in range(1, count):
        at = layout.points(mol)
        copies.append(Chem.Mol(mol))
        layout.place(copies[-1], at + 1j * row * (np.ptp(at.imag) + gap))
    return copies
