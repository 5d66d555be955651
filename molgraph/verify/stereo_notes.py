"""Finds the notes that qualify a drawing's stereo, and the drawing that each belongs to."""

import re
from collections.abc import Iterator, Mapping, Sequence

from molgraph.chem import layout, relative
from molgraph.chem.qualifiers import Qualifier, agrees, is_standard
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.recognise.notes import Note
from molgraph.text import PageText
from molgraph.verify.compound import Compound
from molgraph.verify.part import Part

# These allow for how the reader sees text: no spaces or slashes, 1 or l for i, and ? for a glyph it does not know.
_QUALIFIER = re.compile(
    r"""\(\+ | ± | ^\?\+[-?IJil1]{1,3}[)?](-|$) | ^\+[-?IJl1]{1,2}$  # (+), (±), +/-
    | \*[RS] | [RS]\* | \b(or|and|&)\d
    | ^[(?]?(R([oO]r|.)?[Ss] | [Ss]([oO]r|.)?R | E([oO]r|.)?[Zz] | d[lI] | DL)(?![A-Za-z])
    | (?i: ^[(?]?([rtf]ac | rel(?![b-z]) | c[il1]s | t?rans) | acem | m[il1]x | somer | nant | nknown | elat[il1]ve)""",
    re.VERBOSE,
)
_RESPELT = {
    re.compile(r"[(?]?\+[?IJil1]?-[)?]?-?"): "(+/-)",
    re.compile(r"(?i)[o0][rt][li1?]"): "or1",
    re.compile(r"(?i)[o0][rt]([2-9])"): r"or\1",
    re.compile(r"[(?]R.?S[)?]"): "(RS)",
    re.compile(r"\+([RS])"): r"*\1",
    re.compile(r"(?i)and[li]"): "and1",
}
_AMPERSAND = re.compile(r"(?![CHNO])[8?a-zA-Z][a-z]?[1-4lI]")
_ROTATION = re.compile(r"\([+-]\)-?")
_DESCRIPTORS = re.compile(r"([(?](\d{0,2}[a-c']?[RSEZ],?)+[)?]-?)+")
_QUALIFIED_NAME = re.compile(r"\(?(rac|rel|±|\+/-)\)?-")

# Lengths are in units.
REACH = 3.0
_AT_A_CENTRE = 0.7
_CLEARLY_NEARER = 1.5


def assign(parts: Mapping[Part, Compound], notes: Sequence[Note], text: PageText, single: bool) -> list[Rect]:
    """Gives each compound its qualifiers and flags those that a descriptor contradicts. Returns the notes' boxes."""
    understood = []
    for box, words, is_sure in _readings(notes, text, parts):
        distances = {part: part.distance(box) for part in parts}
        nearest = min(parts, key=distances.__getitem__)
        if _DESCRIPTORS.fullmatch(words) and not is_standard(words):
            if distances[nearest] < REACH and not (nearest.mol and agrees(nearest.mol, words, box.centre)):
                parts[nearest].flags.add(Flag.STEREO_NOTE)
                parts[nearest].contradictions.append(words)
        elif is_standard(words) or _QUALIFIER.search(words):
            reach = min(REACH, _CLEARLY_NEARER * distances[nearest])
            owners = dict.fromkeys(parts[part] for part in parts if single or distances[part] <= reach)
            for compound in owners:
                compound.qualifiers.append(Qualifier(words, box.centre, is_sure and len(owners) == 1))
            understood.append(box)
    return understood


def _readings(
    notes: Sequence[Note], text: PageText, parts: Mapping[Part, Compound]
) -> Iterator[tuple[Rect, str, bool]]:
    """The best text of each note, and whether it is sure. OCR is slow, so it sees only the likely ones."""
    spellings: dict[Rect, list[str]] = {}
    for box, label in notes:
        respelt = (match.expand(right) for wrong, right in _RESPELT.items() if (match := wrong.fullmatch(label.text)))
        spellings.setdefault(box, []).append(next(respelt, label.text))
    centres = [
        (layout.points(p.mol)[relative.centres(p.mol)], p.drawing.unit) for p in parts if p.mol and "@" in str(p.smiles)
    ]
    close = {box for box in spellings for at, unit in centres if (box.distances(at) < _AT_A_CENTRE * unit).any()}
    likely = [box for box, own in spellings.items() if box in close or any(map(_QUALIFIER.search, own))]
    recognised = dict(zip(likely, text.by_ocr(likely), strict=True))
    for box, own in spellings.items():
        printed = (text.is_typeset and text.in_layer(box)) or recognised.get(box)
        doubts = [words for words in own if is_standard(words)] or list(filter(_QUALIFIER.search, own))
        if printed and _ROTATION.fullmatch(printed) and text.is_typeset:
            continue
        if printed and (is_standard(printed) or _QUALIFIER.search(printed) or not doubts):
            yield box, " ".join(printed.split()), not doubts or is_standard(printed)
        elif doubts:
            yield box, doubts[-1], not printed and len(set(doubts)) == 1
        elif box in close and (ampersand := next(filter(_AMPERSAND.fullmatch, own), None)):
            yield box, "&" + re.sub("[lI]", "1", ampersand[-1]), False  # The reader knows no ampersand.
        else:
            yield from ((box, words, False) for words in dict.fromkeys(own))
    for line in text.lines if centres else ():
        if (prefix := _QUALIFIED_NAME.match(line.text)) and not any((line.box & box).area for box in likely):
            yield line.box, prefix[0], False
