"""Keeps counter-ions with their molecule. A known one joins the drawing beside it; a caption or reagent never does."""

import re
from collections.abc import Sequence

import numpy as np
from rdkit import Chem

from molgraph.chem.build import glyphs_of
from molgraph.chem.labels import Abbreviations, Glyph, Ion, is_counter_ion, parse_ion
from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.recognise.notes import Note
from molgraph.verify.compound import Compound, WrittenIon
from molgraph.verify.part import Part

# Lengths are in units.
DOUBTFUL_REACH = 5.0
_REACH = 3.5
_BY_AN_ARROW = 2.0
_CLEARLY_NEARER = 1.3

_LEGIBLE = 0.5
_SALT_LIKE = re.compile(
    r"(?<!C)HC[lI1]|C[lI]H|BrH|HBr|TFA|H2O|CO2H|COOH|SO[34]|PO4|[Ss]alt|^\d?[A-Z][a-z]\d?\+$|^\d?(Cl|Br|X)-$"
)
_AMOUNT = re.compile(r"\*?[\dxn]{1,3}")
_MAY_FORM_SALT = Chem.MolFromSmarts("[#7,!+0]")


def join_all(parts: Sequence[Part], notes: Sequence[Note], abbreviations: Abbreviations) -> Compound:
    """One compound of everything in a picture."""
    compound = Compound(sorted(parts, key=lambda part: -len(part.drawing.sites)))
    drawn_ions = [part for part in compound.parts[1:] if _is_drawn_ion(part, abbreviations)]
    neutral = [p for p in parts if not _is_drawn_ion(p, abbreviations) and not (p.mol and Chem.GetFormalCharge(p.mol))]
    if len(parts) > 1 and neutral and len(neutral) + sum(map(_is_cation, parts)) > 1:
        compound.flags.add(Flag.DISCONNECTED)
    if any(_has_amount(part, notes) for part in drawn_ions):
        compound.flags.add(Flag.UNCLEAR_SALT)
    for note in notes:
        _add_written(compound, note, abbreviations)
    return compound


def join_neighbours(
    parts: Sequence[Part], notes: Sequence[Note], furniture: Furniture, abbreviations: Abbreviations
) -> list[Compound]:
    """The compounds of a page."""
    drawn_ions = [part for part in parts if _is_drawn_ion(part, abbreviations)]
    compounds = [Compound([part]) for part in parts if part not in drawn_ions]
    hosts = [c for c in compounds if not c.parts[0].mol or c.parts[0].mol.HasSubstructMatch(_MAY_FORM_SALT)]
    for ion in drawn_ions:
        host, doubted = _owner(ion.box, hosts, furniture)
        if host and _is_evenly_spaced(ion, host, hosts, furniture):
            doubted, host = [host], None
        if host:
            host.parts.append(ion)
            doubted += [host] * _has_amount(ion, notes)
        else:
            compounds.append(Compound([ion], flags={Flag.UNCLEAR_SALT} if doubted else set()))
        _doubt(doubted)
    for note in notes:
        if _ions_in(glyphs_of(note.label), abbreviations) or _SALT_LIKE.search(note.label.text):
            host, doubted = _owner(note.box, compounds, furniture)
            _doubt(doubted)
            if host:
                _add_written(host, note, abbreviations)
    return compounds


def _doubt(compounds: Sequence[Compound]) -> None:
    for compound in compounds:
        compound.flags.add(Flag.UNCLEAR_SALT)


def _add_written(compound: Compound, note: Note, abbreviations: Abbreviations) -> None:
    ions = _ions_in(glyphs_of(note.label), abbreviations)
    fixed = [WrittenIon(ion.mol, ion.multiple, note.box, note.label.confidence) for ion in ions if ion.multiple]
    compound.ions += fixed  # An open amount, as in xHCl, has no SMILES.
    if len(fixed) < len(ions) or note.label.confidence < _LEGIBLE if ions else _SALT_LIKE.search(note.label.text):
        compound.flags.add(Flag.UNCLEAR_SALT)


def _ions_in(glyphs: tuple[Glyph, ...], abbreviations: Abbreviations) -> list[Ion]:
    """The ions that a phrase consists of, as 2HCl·H2O does of two; none if there is anything else in it."""
    for end in range(len(glyphs), 1, -1):
        if first := parse_ion(glyphs[:end], abbreviations):
            rest = _ions_in(glyphs[end:], abbreviations) if glyphs[end:] else []
            if rest or end == len(glyphs):
                return [first, *rest]
    return []


def _owner(box: Rect, hosts: Sequence[Compound], furniture: Furniture) -> tuple[Compound | None, list[Compound]]:
    """The compound that an ion joins, if any, and those that are in doubt because of it."""
    near = _within_sight(box, hosts, furniture)
    if not near:
        return None, []
    distance, host = near[0]
    rivals = [other for far, other in near if far < _CLEARLY_NEARER * distance]
    if distance > _REACH:
        return None, rivals
    return host, rivals if len(rivals) > 1 else []


def _within_sight(box: Rect, hosts: Sequence[Compound], furniture: Furniture) -> list[tuple[float, Compound]]:
    """The compounds near a box with no rule, arrow or text in between, nearest first."""
    found = []
    for host in hosts:
        part = host.parts[0]
        if (distance := part.distance(box)) < DOUBTFUL_REACH and not _is_reagent(box, part, furniture):
            nearest = part.drawing.points[np.argmin(box.distances(part.drawing.points))]
            if not furniture.lies_between(box.centre, nearest, ignored=box):
                found.append((distance, host))
    return sorted(found, key=lambda pair: pair[0])


def _is_reagent(box: Rect, part: Part, furniture: Furniture) -> bool:
    """Whether it stands along a line that, unlike the rule of a table, does not also pass the molecule."""

    def passes(line: Rect, point: complex) -> bool:
        return line.x0 < point.real < line.x1 if line.width > line.height else line.y0 < point.imag < line.y1

    return any(
        line.gap(box) < _BY_AN_ARROW * part.drawing.unit and passes(line, box.centre)
        for line in furniture.lines
        if not passes(line, part.box.centre) or max(line.width, line.height) < min(part.box.width, part.box.height)
    )


def _is_evenly_spaced(ion: Part, host: Compound, hosts: Sequence[Compound], furniture: Furniture) -> bool:
    """Whether a small molecule is no nearer than other compounds are: it may be one more entry in a grid."""
    others = _within_sight(host.parts[0].box, [other for other in hosts if other is not host], furniture)
    return bool(others) and others[0][0] < _CLEARLY_NEARER * ion.distance(host.parts[0].box)


def _has_amount(ion: Part, notes: Sequence[Note]) -> bool:
    return any(_AMOUNT.fullmatch(note.label.text) and ion.distance(note.box) < 2 for note in notes)


def _is_drawn_ion(part: Part, abbreviations: Abbreviations) -> bool:
    return part.mol is not None and part.mol.GetNumAtoms() < 35 and is_counter_ion(part.mol, abbreviations)


def _is_cation(part: Part) -> bool:
    return part.mol is not None and Chem.GetFormalCharge(part.mol) > 0
