"""Decides whether the text beside a drawing changes what it means."""

import re
from collections.abc import Sequence

from molgraph.chem import layout, relative
from molgraph.chem.stereo import possible_centres
from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.text import Note, PageText
from molgraph.verify import stereo_notes, subscripts
from molgraph.verify.compound import Compound
from molgraph.verify.part import Part
from molgraph.verify.signs import has_indexed_brackets

_CAPTION = re.compile(
    r"(?!1$)[A-EGJ-M]?[-?]?\d+[a-z]?|[(\[?].+[)\]?]|[IV]{2,4}[a-z]?|(\d+|[IVX]+)-\d+[a-z]?"
    r"|[)\]][.,;]?|abs|,?or|,?and|.*[a-z]{4}.*"
)
"""Without its spaces. A ? is another script."""

# Lengths are in units.
_LONG_TEXT, _ASTERISK = 2.5, 0.27
_ARROW_END, _BARB = 2.2, 0.25


def check(
    compounds: Sequence[Compound], notes: Sequence[Note], furniture: Furniture, single: bool, text: PageText
) -> None:
    """Gives compounds their subscripts and notes on stereo, and flags those beside ink that is no mere caption."""
    parts = {part: compound for compound in compounds for part in compound.parts}
    for part, compound in parts.items():
        compound.subscripts += [subscripts.read(found, text) for found in part.drawing.inscriptions]
    inscribed = [subscript.box for compound in compounds for subscript in compound.subscripts]
    notes = [note for note in notes if not _lies_in(note.box, inscribed)]
    captions = stereo_notes.assign(parts, notes, text, single)
    captions += [note.box for note in notes if _CAPTION.fullmatch(note.text.replace(" ", ""))]
    for part, compound in parts.items():
        unit = part.drawing.unit
        prose = [run for run in furniture.texts if run.width > _LONG_TEXT * unit and run.height < run.width / 2]
        harmless = [*captions, *prose, *(piece.box for piece in compound.ions)]
        harmless += [end for line in furniture.lines for end in _ends(line, unit)]
        unexplained = (piece for piece in part.marginalia if not _lies_in(piece, harmless))
        is_marked = not all(_marks_a_flat_centre(piece, part, furniture) for piece in unexplained)
        if is_marked or has_indexed_brackets(part.box, unit, furniture):
            compound.flags.add(Flag.UNEXPLAINED_INK)


def _marks_a_flat_centre(piece: Rect, part: Part, furniture: Furniture) -> bool:
    """An asterisk there says only that it is a stereocentre. Beside a wedge, it may say that the wedge is a guess."""
    is_sign = max(piece.width, piece.height) < _ASTERISK * part.drawing.unit and piece.width < 2 * piece.height
    if not part.mol or not is_sign or _lies_in(piece, furniture.pluses):
        return False
    nearest = int(abs(layout.points(part.mol) - piece.centre).argmin())
    return nearest in possible_centres(part.mol) and nearest not in relative.centres(part.mol)


def _ends(line: Rect, unit: float) -> list[Rect]:
    """Where an arrow has its head and its tail."""
    (x, y), along, across = (line.centre.real, line.centre.imag), _ARROW_END * unit, _BARB * unit
    if line.width > line.height:
        spans = [(x0, y - across, x0 + along + across, y + across) for x0 in (line.x0 - across, line.x1 - along)]
    else:
        spans = [(x - across, y0, x + across, y0 + along + across) for y0 in (line.y0 - across, line.y1 - along)]
    return [Rect(*map(round, span)) for span in spans]


def _lies_in(piece: Rect, boxes: Sequence[Rect]) -> bool:
    return any((piece & box).area > 0.6 * piece.area for box in boxes)
