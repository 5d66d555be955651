"""Keeps counter-ions with their molecule. A known one joins the drawing beside it; a caption or reagent never does."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, combinations, permutations
from math import lcm

from rdkit import Chem

from molgraph.chem.labels import Abbreviations, Ion, is_counter_ion, parse_ions
from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.text import Note
from molgraph.verify.compound import Compound, WrittenIon
from molgraph.verify.neighbours import stands_between, within_sight
from molgraph.verify.part import Part

# Lengths are in units.
_BESIDE = 3.5
_AMOUNT = 1.6

_CLEARLY_NEARER = 1.3
_LEGIBLE, _SURE, _CERTAIN = 0.5, 0.8, 0.995
_USUAL_AMOUNT = 4
_SALT_LIKE = re.compile(
    r"""(?<!C)H-?C([lI1]|\b) | ^CH$ | C[lI]+-?H | Br-?H | H-?Br | TFA | H2O | CO2H | COOH | SO[34] | PO4
    | ^[·.][^·.?(]{0,4}[A-Z] | ^\d?(FA|MSA|Na|Li|Ca|Mg)$ | ^\d?[A-Z][a-z]\d?\+$ | ^\d?(Cl|Br|X)[-⁻]$
    | (?i: sa[l1i]t | ch[l1i]or[il1]de | brom[il1]de | iodide
    | (ma[rf]|ma[l1i]e|sy[l1i]|tr|[l1i]f|ph|cet|xa[l1i]|ydr)ate$
    | ^\W?(hemi|mono|di|bis)?([DL]-)?(
        ([li]act|form|succin|mal|malon|glucon|adip|pamo|benzo|mandel|stear|aspart|glutam|perchlor|solv)ate
        | (citr|tartar|form|acet|trifluoroacet|oxal|male|fumar|succin|mal|[li]act|sulfur|phosphor)icacid
    )$)""",
    re.VERBOSE,
)
"""Without its spaces."""
_FORMULA_LIKE = re.compile(r"\W?\d?([A-HJ-UW-Z][A-Za-z\d]{2,9})")
_NEARLY = 0.66
_WORD = re.compile(r"[a-z]{5}")
"""A name such as fumarate does not tell how much there is."""
_MOLECULAR_FORMULA = re.compile(r"C\d\dH\d\d?([BCFINOPS][lIr]?\d?)+")
_ACID = Chem.MolFromSmarts("[OH][C,S,P]=O")
_BASE = Chem.MolFromSmarts("[#7;+0;!$(N[C,S]=O)]")
_NITROGEN_OR_CHARGE = Chem.MolFromSmarts("[#7,!+0]")


@dataclass(frozen=True)
class Salts:
    notes: Sequence[Note]
    furniture: Furniture
    abbreviations: Abbreviations

    def join_all(self, parts: Sequence[Part]) -> Compound:
        """One compound of everything in a picture."""
        compound = Compound(sorted(parts, key=lambda part: -len(part.drawing.sites)))
        molecules = [part for part in parts if not self._is_ion(part) and not part.charge]
        if molecules and len(molecules) + sum(part.charge > 0 for part in parts) > 1:
            compound.flags.add(Flag.DISCONNECTED)
        for part in filter(self._is_ion, compound.parts[1:]):
            self._check_amount(part.box, compound)
        for note, ions in self._mentions():
            self._add_written(compound, note, ions)
        return compound

    def join_neighbours(self, parts: Sequence[Part]) -> list[Compound]:
        """The compounds of a page."""
        drawn_ions = list(filter(self._is_ion, parts))
        hosts = [Compound([part]) for part in parts if part not in drawn_ions]
        compounds = hosts + [alone for ion in drawn_ions if (alone := self._add_drawn(ion, hosts))]
        for note, ions in self._mentions():
            host, doubted = self._owner(note.box, compounds)
            _doubt(doubted)
            if host:
                self._add_written(host, note, ions)
        boxes = {compound: compound.box for compound in compounds}
        for dot in self.furniture.dots:
            near = [compound for compound, box in boxes.items() if dot.gap(box) <= _AMOUNT * compound.unit]
            _doubt(chain(*(pair for pair in combinations(near, 2) if _joins(dot, *pair))))
        return compounds

    def _mentions(self) -> list[tuple[Note, list[Ion]]]:
        """The notes that name a salt, with their ions where those are known."""
        parsed = ((note, parse_ions(note.text, self.abbreviations)) for note in self.notes)
        named = ((note, ions) for note, ions in parsed if ions or self._is_salt_like(note))
        return [(note, [] if _WORD.search(note.text) else ions) for note, ions in named]

    def _is_salt_like(self, note: Note) -> bool:
        """By its wording, or by being hard to read and nearly a known ion."""
        text = note.text.replace(" ", "")
        if _SALT_LIKE.search(text):
            return not _MOLECULAR_FORMULA.fullmatch(text)
        formula = _FORMULA_LIKE.fullmatch(text) if note.confidence < _SURE else None
        return bool(formula and get_close_matches(formula[1], self.abbreviations.ions, 1, _NEARLY))

    def _add_written(self, compound: Compound, note: Note, ions: Sequence[Ion]) -> None:
        """An open amount, as in xHCl, has no SMILES, and gives only a flag."""
        fixed = [WrittenIon(ion.mol, ion.multiple, note.box, note.confidence) for ion in ions if ion.multiple]
        compound.ions += fixed
        is_odd = any(one.text != other.text and one.text in other.text for one, other in permutations(ions, 2))
        # Any amount makes a valid salt, so nothing but the speller's doubt shows that the x of xHCl was read as an 8.
        amounts = {ion.multiple for ion in fixed}
        least = _LEGIBLE if amounts <= {1} else _SURE if max(amounts) <= _USUAL_AMOUNT else _CERTAIN
        is_guess = note.confidence < least or lcm(*(amount.denominator for amount in amounts)) > _USUAL_AMOUNT
        if not ions or len(fixed) < len(ions) or is_odd or is_guess:
            _doubt([compound])
        self._check_amount(note.box, compound)

    def _add_drawn(self, ion: Part, hosts: Sequence[Compound]) -> Compound | None:
        """Joins an ion to its host, or returns it as a compound of its own."""
        host, doubted = self._owner(ion.box, [host for host in hosts if _may_pair(ion, host.parts[0])])
        if host and self._is_evenly_spaced(ion, host, hosts):
            doubted, host = [host], None
        _doubt(doubted)
        if host is None:
            return Compound([ion], flags={Flag.UNCLEAR_SALT} if doubted else set())
        host.parts.append(ion)
        self._check_amount(ion.box, host)
        return None

    def _owner(self, box: Rect, hosts: Sequence[Compound]) -> tuple[Compound | None, list[Compound]]:
        """The compound that an ion joins, if any, and those that are in doubt because of it."""
        near = within_sight(box, hosts, self.furniture)
        rivals = [sighting.compound for sighting in near if sighting.distance <= _CLEARLY_NEARER * near[0].distance]
        if not near or near[0].distance > _BESIDE or not near[0].is_clear:
            return None, rivals
        return rivals[0], rivals if len(rivals) > 1 else []

    def _is_evenly_spaced(self, ion: Part, host: Compound, hosts: Sequence[Compound]) -> bool:
        """Whether a small molecule is no nearer than other compounds are: it may be one more entry in a grid."""
        box = host.parts[0].box
        others = within_sight(box, [other for other in hosts if other is not host], self.furniture)
        return bool(others) and others[0].distance < _CLEARLY_NEARER * ion.distance(box)

    def _check_amount(self, ion: Rect, compound: Compound) -> None:
        """Short text just before an ion, and apart from it, may be its amount."""
        reach = _AMOUNT * compound.unit
        before = Rect(round(ion.x0 - reach), ion.y0, ion.x0, ion.y1)
        short = (text for text in self.furniture.texts if text.width < reach and (text & before).area)
        ions = [ion, *(other.box for other in compound.ions)]
        if any(not any((text & box).area for box in ions) for text in short):
            _doubt([compound])

    def _is_ion(self, part: Part) -> bool:
        return part.mol is not None and is_counter_ion(part.mol, self.abbreviations)


def _doubt(compounds: Iterable[Compound]) -> None:
    for compound in compounds:
        compound.flags.add(Flag.UNCLEAR_SALT)


def _may_pair(ion: Part, host: Part) -> bool:
    """A free base goes with an acid, and anything else with a nitrogen or a charge."""
    if not ion.mol or not host.mol:
        return True
    is_base = not ion.charge and ion.mol.HasSubstructMatch(_BASE) and not ion.mol.HasSubstructMatch(_ACID)
    return host.mol.HasSubstructMatch(_ACID if is_base else _NITROGEN_OR_CHARGE)


def _joins(dot: Rect, one: Compound, other: Compound) -> bool:
    """Whether a dot stands between two drawings at half height, as in the formula of a salt."""
    if not stands_between(dot, one.box, other.box):
        return False
    shared = one.box & other.box
    return abs(dot.centre.imag - shared.centre.imag) < 0.3 * shared.height
