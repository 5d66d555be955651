"""Finds the notes that qualify a drawing's stereo, and the drawing that each belongs to."""

import re
from collections.abc import Iterator, Mapping, Sequence

from molgraph.chem import layout, relative
from molgraph.chem.qualifiers import Qualifier, agrees, is_standard
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.text import Note, PageText
from molgraph.verify.compound import Compound
from molgraph.verify.part import Part

_QUALIFIER = re.compile(
    r"""\(\+ | ± | \+/?-  # (+), (±), +/-
    | \*[RS] | [RS]\* | (\bor|\band|&)\ ?\d
    | ^\(?(R(\ ?or\ ?|.)?S | S(\ ?or\ ?|.)?R | E(\ ?or\ ?|.)?Z | dl | DL)(?![A-Za-z])
    | (?i: ^\(?(rac | rel(?![b-z]) | cis | trans | ent-) | acem | mix | somer | stereomer | pimer | nant | elative
    | nknown | ndetermined | nassigned | ssumed | rbitrar | entative)""",
    re.VERBOSE,
)
_AMPERSAND = re.compile(r"[8?][1-4]")
_ROTATION = re.compile(r"\([+-]\)-?")
_DESCRIPTORS = re.compile(r"(\((\d{0,2}[a-c']?[RSEZ],? ?)+\)-?)+")
_QUALIFIED_NAME = re.compile(r"\(?(rac|rel|±|\+/-)\)?-")
_SURE = 0.7

# Lengths are in units.
_REACH = 3.0
_AT_A_CENTRE = 0.7
_CLEARLY_NEARER = 1.5


def assign(parts: Mapping[Part, Compound], notes: Sequence[Note], text: PageText, single: bool) -> list[Rect]:
    """Gives each compound its qualifiers and flags those that a descriptor contradicts. Returns the notes' boxes."""
    understood = []
    for box, words, is_sure in _readings(notes, text, parts):
        distances = {part: part.distance(box) for part in parts}
        nearest = min(parts, key=distances.__getitem__)
        if _DESCRIPTORS.fullmatch(words) and not is_standard(words):
            if distances[nearest] < _REACH and not (nearest.mol and agrees(nearest.mol, words, box.centre)):
                parts[nearest].flags.add(Flag.STEREO_NOTE)
                parts[nearest].contradictions.append(words)
        elif is_standard(words) or _QUALIFIER.search(words):
            reach = min(_REACH, _CLEARLY_NEARER * distances[nearest])
            owners = dict.fromkeys(parts[part] for part in parts if single or distances[part] <= reach)
            for compound in owners:
                compound.qualifiers.append(Qualifier(words, box.centre, is_sure and len(owners) == 1))
            understood.append(box)
    return understood


def _readings(
    notes: Sequence[Note], text: PageText, parts: Mapping[Part, Compound]
) -> Iterator[tuple[Rect, str, bool]]:
    """The best text of each note, and whether it is sure. OCR is slow, so it sees only the likely and unsure ones."""
    centres = [
        (layout.points(p.mol)[relative.centres(p.mol)], p.drawing.unit) for p in parts if p.mol and "@" in str(p.smiles)
    ]
    by_a_centre = {
        note.box for note in notes for at, unit in centres if (note.box.distances(at) < _AT_A_CENTRE * unit).any()
    }
    likely = [note for note in notes if note.box in by_a_centre or _QUALIFIER.search(note.text)]
    unsure = [note.box for note in likely if note.confidence < _SURE]
    recognised = dict(zip(unsure, text.by_ocr(unsure), strict=True))
    for box, words, confidence in notes:
        if (other := recognised.get(box)) and is_standard(other):
            yield box, other, other == words or not is_standard(words)
        elif box in by_a_centre and confidence < 1 and _AMPERSAND.fullmatch(words):
            yield box, "&" + words[-1], False
        elif not (_ROTATION.fullmatch(words) and confidence == 1):  # Only a text layer surely tells (+) from (±).
            yield box, words, confidence > _SURE
    for line in text.lines if centres else ():
        if (prefix := _QUALIFIED_NAME.match(line.text)) and not any((line.box & note.box).area for note in likely):
            yield line.box, prefix[0], False
