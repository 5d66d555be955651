"""One connected drawing, read and checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from rdkit import Chem

from molgraph.chem.build import build, glyphs_of
from molgraph.chem.identity import smiles_of
from molgraph.chem.labels import Abbreviations, ion_text, parse_ion
from molgraph.flags import Flag
from molgraph.grouping import connected
from molgraph.locate.rect import Rect
from molgraph.locate.regions import Region
from molgraph.pixels import Ink
from molgraph.recognise.drawing import Drawing
from molgraph.recognise.notation import with_notation
from molgraph.structure import Vote
from molgraph.text import Spell
from molgraph.verify import plausible
from molgraph.verify.edges import Bounds, is_cut_off
from molgraph.verify.ink import Audit, audit, touch
from molgraph.verify.numbering import atom_numbers
from molgraph.verify.respelling import is_spelt_otherwise

_IF_SPELT_OTHERWISE = 0.5
"""Further voters are asked, and any that sees the label as the speller does will win."""
_WORTH_NUMBERING = 0.3
_STRAY_REACH = 0.8
"""In units."""
_LEAST_UNIT = 14
"""In pixels. Capitals are then about six high."""


@dataclass(frozen=True, eq=False)
class Part:
    drawing: Drawing
    box: Rect
    mol: Chem.Mol | None
    flags: frozenset[Flag]
    confidence: float
    strays: tuple[Rect, ...] = ()
    marginalia: tuple[Rect, ...] = ()
    ions: tuple[Drawing, ...] = ()
    """The counter-ion labels that the same view showed, whoever they belong to."""
    measured_unit: float = 0
    """As the height of its letters gives it."""
    votes: tuple[Vote, ...] = ()
    rivals: tuple[Part, ...] = ()
    """The other molecules that voters saw in the same ink, each as it would stand had it won."""
    stereo_confidence: float | None = None
    repairs: tuple[str, ...] = ()

    @cached_property
    def smiles(self) -> str | None:
        return self.mol and smiles_of(self.mol)

    @property
    def charge(self) -> int:
        return Chem.GetFormalCharge(self.mol) if self.mol else 0

    def distance(self, box: Rect) -> float:
        """From a box to the nearest atom, in units."""
        return float(box.distances(self.drawing.points).min()) / self.drawing.unit

    def flagged(self, *flags: Flag) -> Part:
        return replace(self, flags=self.flags.union(flags))


def examine(
    drawings: Sequence[Drawing], region: Region, page: Ink, bounds: Bounds, abbreviations: Abbreviations, spell: Spell
) -> list[list[Part]]:
    """The parts that a region owns, in clusters. Several make a cluster, and are flagged, if they may be one."""
    drawings = with_notation(drawings, page)
    ions = tuple(d for d in drawings if not d.bonds and parse_ion(ion_text(glyphs_of(d.sites[0])), abbreviations))
    bonded = [drawing for drawing in drawings if drawing.bonds]
    if len(bonded) > 1:  # What is not taken for a drawing is left as unexplained ink.
        bonded = [drawing for drawing in bonded if not plausible.is_scrap(drawing)] or bonded
    owned = [drawing for drawing in bonded if region.owns(drawing.points)]
    strangers = [drawing for drawing in bonded if drawing not in owned]
    parts = []
    for drawing in owned:
        mol, flags = build(drawing, abbreviations)
        found = _audit(drawing, page, [other for other in (*bonded, *ions) if other is not drawing], spell)
        doubts = {
            Flag.UNEXPLAINED_INK: bool(found.strays) or any(touch(drawing, other, page) for other in strangers),
            Flag.CUT_OFF: is_cut_off(drawing, found.box, page, bounds),
            Flag.LOW_RESOLUTION: drawing.unit < _LEAST_UNIT,
        }
        flags |= plausible.doubts(drawing, mol) | {flag for flag, holds in doubts.items() if holds}
        confidence = drawing.confidence
        if not flags and confidence > _IF_SPELT_OTHERWISE and is_spelt_otherwise(drawing, page, spell):
            confidence = _IF_SPELT_OTHERWISE
        parts.append(Part(drawing, found.box, mol, flags, confidence, found.strays, found.marginalia, ions, found.unit))
    clusters = connected(parts, [pair for pair in combinations(parts, 2) if _may_be_one(*pair, page)])
    return [[part.flagged(Flag.DISCONNECTED) for part in cluster] if cluster[1:] else cluster for cluster in clusters]


def _audit(drawing: Drawing, page: Ink, others: Sequence[Drawing], spell: Spell) -> Audit:
    """Atom numbers are looked for only where ink is left over beside a likely drawing."""
    found = audit(drawing, page, others)
    if (found.strays or found.marginalia) and drawing.confidence > _WORTH_NUMBERING:
        drawing.numbers = atom_numbers(drawing, page, spell)
    return audit(drawing, page, others) if drawing.numbers else found


def _may_be_one(one: Part, other: Part, page: Ink) -> bool:
    if one.box.gap(other.box) > 3 * one.drawing.unit:
        return False
    if one.drawing in other.drawing.maybe_joined or other.drawing in one.drawing.maybe_joined:
        return True
    if any(mine.gap(theirs) == 0 for mine in one.strays for theirs in other.strays):
        return True
    return _reaches_for(one, other) or _reaches_for(other, one) or touch(one.drawing, other.drawing, page)


def _reaches_for(one: Part, other: Part) -> bool:
    """Whether stray ink leads to the other part, or an atom that is short of a bond has it a bond's length away."""
    if any(other.distance(stray) < _STRAY_REACH for stray in one.strays):
        return True
    short = [site.at for site in one.drawing.sites if one.drawing.lacks_hydrogen(site)]
    return any(abs(other.drawing.points - at).min() < 1.2 * one.drawing.bond_length for at in short)
