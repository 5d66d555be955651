"""Decides whether the text beside a drawing changes what it means."""

import re
from collections.abc import Sequence

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdCIPLabeler

from molgraph.chem import layout
from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.notes import Note
from molgraph.text import PageText
from molgraph.verify.compound import Compound
from molgraph.verify.neighbours import REACH
from molgraph.verify.part import Part

# These allow for how the reader sees text: no spaces or slashes, 1 or l for i, and ? for a glyph it does not know.
_QUALIFIER = re.compile(
    r"""\(\+ | ^\?\+[-?IJil1]{1,3}[)?](-|$) | ^\+[-?IJl1]{1,2}$  # (+), (±), +/-
    | \*[RS] | [RS]\* | \bor\d
    | ^[(?]?(R(or|.)?[Ss] | [Ss](or|.)?R | E(or|.)?[Zz] | d[lI] | DL)(?![A-Za-z])
    | (?i: ^[(?]?([rtf]ac | rel(?![b-z]) | c[il1]s | t?rans) | acem | m[il1]x | somer | nant | nknown)""",
    re.VERBOSE,
)
_DESCRIPTORS = re.compile(r"([(?][RSEZ][)?])+")
_CAPTION = re.compile(r"(?!1$)[A-EGJ-M]?[-?]?\d+[a-z]?|[(\[?].+[)\]?]|[IV]{2,4}[a-z]?|abs|,?or|,?and|.*[a-z]{4}.*")

# Lengths are in units.
_QUALIFIER_REACH = 3.0
_LONG_TEXT = 2.5
_WORD = (1.4, 5.5)


def bears_on(phrase: Rect, part: Part, single: bool) -> bool:
    """Whether a phrase is worth spelling out: it is close beside the drawing, or could name its stereo or salt."""
    if any((piece & phrase).area for piece in part.marginalia):
        return True
    is_word = _WORD[0] < phrase.width / part.drawing.unit < _WORD[1]
    has_stereo = any(sign in (part.smiles or "") for sign in "@/\\")
    return (is_word or has_stereo) and part.distance(phrase) < (REACH if single else _QUALIFIER_REACH)


def inscriptions(parts: Sequence[Part]) -> list[tuple[Rect, Ink]]:
    """The text within drawings that is still to be read."""
    return [(found.box, found.ink) for part in parts for found in part.drawing.inscriptions]


def check(
    compounds: Sequence[Compound],
    notes: Sequence[Note],
    furniture: Furniture,
    single: bool,
    text: PageText | None = None,
) -> None:
    """Flags the compounds whose stereo a note qualifies, and those beside ink that is no mere caption."""
    parts = {part: compound for compound in compounds for part in compound.parts}
    for note in notes:
        distances = {part: part.distance(note.box) for part in parts}
        nearest = min(parts, key=distances.__getitem__)
        if _QUALIFIER.search(note.label.text):
            reach = np.inf if single else min(_QUALIFIER_REACH, 1.5 * distances[nearest])
            doubted = [part for part in parts if distances[part] <= reach]
        elif _DESCRIPTORS.fullmatch(note.label.text) and distances[nearest] < _QUALIFIER_REACH:
            doubted = [] if _agrees(note, nearest) else [nearest]
        else:
            continue
        for part in doubted:
            parts[part].flags.add(Flag.STEREO_NOTE)

    captions = [note.box for note in notes if _CAPTION.fullmatch(note.label.text)]
    for part, compound in parts.items():
        unit = part.drawing.unit
        prose = [run for run in furniture.texts if run.width > _LONG_TEXT * unit and run.height < run.width / 2]
        harmless = [*captions, *prose, *(piece.box for piece in compound.ions)]
        if not all(_lies_in(piece, harmless) for piece in part.marginalia):
            compound.flags.add(Flag.UNEXPLAINED_INK)


def _lies_in(piece: Rect, boxes: Sequence[Rect]) -> bool:
    return any((piece & box).area > 0.6 * piece.area for box in boxes)


def _agrees(note: Note, part: Part) -> bool:
    """Whether printed descriptors such as (R) are those of the nearest stereocentres or double bonds."""
    if not part.mol:
        return False
    mol = Chem.Mol(part.mol)
    rdCIPLabeler.AssignCIPLabels(mol)
    at = layout.points(mol)
    places = [(atom, at[atom.GetIdx()]) for atom in mol.GetAtoms()]
    places += [(bond, (at[bond.GetBeginAtomIdx()] + at[bond.GetEndAtomIdx()]) / 2) for bond in mol.GetBonds()]
    places.sort(key=lambda pair: abs(pair[1] - note.box.centre))
    printed = re.findall("[RSEZ]", note.label.text)
    found = [element.GetProp("_CIPCode") for element, _ in places if element.HasProp("_CIPCode")]
    return sorted(found[: len(printed)]) == sorted(printed)
