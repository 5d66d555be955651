"""What the rest of the page says about its drawings: their salts, notes on their stereo, and their table."""

from collections.abc import Iterator, Sequence

import numpy as np

from molgraph.chem.build import glyphs_of
from molgraph.chem.labels import Abbreviations, ion_text, parse_ions
from molgraph.flags import Flag
from molgraph.locate.furniture import find_furniture, is_in_prose
from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Drawing
from molgraph.text import Note, PageText
from molgraph.verify import captions, plausible, tables
from molgraph.verify.compound import Compound
from molgraph.verify.footprint import footprint
from molgraph.verify.neighbours import REACH
from molgraph.verify.part import Part
from molgraph.verify.salts import Salts

_LIKELY, _SURE = 0.3, 0.9

# Lengths are in units.
_DOT, _ON_A_LETTER, _AROUND = 0.18, 0.1, 0.45


class Context:
    """In a picture of one drawing (`single`) all parts and counter-ions make one compound, however far apart."""

    def __init__(self, text: PageText, parts: Sequence[Part], abbreviations: Abbreviations, single: bool) -> None:
        self.text, self.parts, self.abbreviations, self.single = text, parts, abbreviations, single
        self.left = text.ink.copy()
        for part in parts:
            window = Rect.union([part.box, Rect.spanning(part.drawing.points)]).grown(2 * part.drawing.unit) & Rect.of(
                text.ink
            )
            self.left[window.slices] &= ~footprint([part.drawing], window)
        self.unit = float(np.median([part.drawing.unit for part in parts]))
        self.furniture = find_furniture(self.left, self.unit)

    def compounds(self) -> list[Compound]:
        notes = list(self._notes())
        salts = Salts(notes, self.furniture, self.abbreviations)
        if self.single:
            compounds = [salts.join_all(self.parts)]
        else:
            compounds = salts.join_neighbours(self.parts)
            tables.find_cells(compounds, notes, self.furniture)
        is_alone = self.single and not self.furniture.texts
        for compound in compounds:
            drawing = compound.parts[0].drawing
            # A logo is a bare shape with text by it, and a page's running text has formulas all on one line.
            if (plausible.is_bare(drawing) and not is_alone) or (plausible.is_one_line(drawing) and not self.single):
                compound.flags.add(Flag.IMPLAUSIBLE)
        captions.check(compounds, notes, self.furniture, self.single, self.text)
        return compounds

    def _notes(self) -> Iterator[Note]:
        """The phrases that may bear on a drawing. The reader may have made more of a counter-ion than the speller."""
        headings = {box for part in self.parts for box in tables.headings_over(part, self.furniture)}
        for phrase in self.furniture.phrases:
            ions = self._ions_that_make_up(phrase)
            if ions or self.single or phrase in headings or self._is_by_a_drawing(phrase):
                note = self.text.spell(phrase)
                yield from ions if ions and not self._overrules(note, ions) else [note]

    def _overrules(self, spelt: Note, ions: Sequence[Note]) -> bool:
        """A sure spelling stands if the reader is unsure, or if it is a salt too."""
        is_doubted = any(ion.confidence < _SURE for ion in ions)
        return spelt.confidence > _SURE and (is_doubted or bool(parse_ions(spelt.text, self.abbreviations)))

    def _is_by_a_drawing(self, phrase: Rect) -> bool:
        """Wide spaces break a line of prose into phrases, which say nothing of a drawing."""
        near = (part for part in self.parts if part.box.gap(phrase) < REACH * part.drawing.unit)
        if not any(part.distance(phrase) < REACH for part in near):
            return False
        is_level = any((phrase & part.box).height > 0 for part in self.parts)
        return is_level or not is_in_prose(phrase, self.furniture, self.unit)

    def _ions_that_make_up(self, phrase: Rect) -> list[Note]:
        """The counter-ions already read in a phrase, if they are all there is to it."""
        for part in self.parts:
            unit = part.drawing.unit
            if ions := [ion for ion in part.ions if phrase.holds(ion.points).all() and ion.confidence > _LIKELY]:
                read = np.concatenate([ion.points for ion in ions]) - phrase.corner
                pieces = outlines(np.greater(self.left[phrase.slices], INKED).view(np.uint8))
                letters = (piece for piece in pieces if max(piece.width, piece.height) > _DOT * unit)
                if all(letter.distances(read).min() < _ON_A_LETTER * unit for letter in letters):
                    return [_as_note(ion, phrase) for ion in ions]
        return []


def _as_note(ion: Drawing, phrase: Rect) -> Note:
    box = Rect.spanning(ion.points).grown(_AROUND * ion.unit) & phrase
    return Note(box, ion_text(glyphs_of(ion.sites[0])), ion.confidence)
