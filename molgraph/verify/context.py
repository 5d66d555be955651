"""What the rest of the page says about its drawings: their salts, notes on their stereo, and their table."""

import re
from collections.abc import Sequence

import numpy as np

from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.locate.furniture import find_furniture, is_in_prose
from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.recognise.draft import INKED
from molgraph.recognise.notes import Note, Slate, typeset_note
from molgraph.recognise.supergraph import Supergraph
from molgraph.text import PageText
from molgraph.verify import captions, plausible, tables
from molgraph.verify.compound import Compound
from molgraph.verify.footprint import footprint
from molgraph.verify.neighbours import REACH
from molgraph.verify.part import Part
from molgraph.verify.salts import Salts

_MAY_BE_AN_ION = re.compile(r"[^A-Za-z]{0,5}[a-z]{0,2}[A-Z][ -~·•]{0,16}")
_MERE_NUMBER = re.compile(r"(?!\(?5\)?$)\(?([IV]+-?\d*|[A-G]?\d[\d.-]*)[a-e]?\)?[,;.]?")
"""Neither a salt, nor a note on stereo, nor a variable. A 5 by itself may be an S."""
_SPELT_WELL = re.compile(r"(Example|Compound|Formula|-continued).*|(?!.*[a-z]{3})[^5]{3,}")
"""Small letters that touch pass for others, so a word such as hydrochloride is left to the reader."""

# Lengths are in units.
_DOT, _ON_A_LETTER, _AROUND = 0.18, 0.1, 0.45


class Context:
    """First gives a slate of the text worth reading, and then, with the reader's opinion of it, the compounds.

    In a picture of one drawing (`single`) all parts and counter-ions make one compound, however far apart they are.
    """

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
        self.notes: list[Note] = []
        headings = [] if single else [box for part in parts for box in tables.headings_over(part, self.furniture)]
        self.ions: list[Note] = []
        self.known: list[Note] = []
        formulas, words = [], []
        for phrase in self.furniture.phrases:
            if ions := self._ions_that_make_up(phrase):
                self.ions += ions
                continue
            if not (single or phrase in headings or self._is_by_a_drawing(phrase)):
                continue
            if printed := self._known(phrase):
                self.known.append(typeset_note(phrase, printed))
                if _MAY_BE_AN_ION.fullmatch(printed) and not _MERE_NUMBER.fullmatch(printed):
                    formulas.append(phrase)  # A text layer does not tell what is a subscript.
                continue
            formulas.append(phrase)
            is_long_heading = phrase in headings and phrase.width > 3 * phrase.height
            if is_long_heading or any(captions.bears_on(phrase, part, single) for part in parts):
                words.append(phrase)
        for box, ink in captions.inscriptions(parts):
            self.left[box.slices] = ink
            formulas.append(box)
            words.append(box)
        self.slate = Slate(self.left, formulas, words) if formulas else None

    def compounds(self, graph: Supergraph | None) -> list[Compound]:
        formulas, words = self.slate.read(graph) if self.slate and graph else ([], [])
        formulas, words = formulas + self.ions, words + self.known
        self.notes = formulas + words
        salts = Salts(formulas, words, self.furniture, self.abbreviations)
        if self.single:
            compounds = [salts.join_all(self.parts)]
        else:
            compounds = salts.join_neighbours(self.parts)
            tables.find_cells(compounds, formulas + words, self.furniture, self.text)
        is_alone = self.single and not self.furniture.texts
        for compound in compounds:
            drawing = compound.parts[0].drawing
            # A logo is a bare shape with text by it, and a page's running text has formulas all on one line.
            if (plausible.is_bare(drawing) and not is_alone) or (plausible.is_one_line(drawing) and not self.single):
                compound.flags.add(Flag.IMPLAUSIBLE)
        captions.check(compounds, formulas + words, self.furniture, self.single, self.text)
        return compounds

    def _is_by_a_drawing(self, phrase: Rect) -> bool:
        """Wide spaces break a line of prose into phrases, which say nothing of a drawing."""
        near = (part for part in self.parts if part.box.gap(phrase) < REACH * part.drawing.unit)
        if not any(part.distance(phrase) < REACH for part in near):
            return False
        is_level = any((phrase & part.box).height > 0 for part in self.parts)
        return is_level or not is_in_prose(phrase, self.furniture, self.unit)

    def _known(self, phrase: Rect) -> str | None:
        """What a phrase says, where that can be had for less than the reader costs."""
        if self.text.is_typeset and (printed := self.text.in_layer(phrase)):
            return printed
        spelt = None if self.single else self.text.spell(phrase)
        return spelt if spelt and (_MERE_NUMBER.fullmatch(spelt) or _SPELT_WELL.fullmatch(spelt)) else None

    def _ions_that_make_up(self, phrase: Rect) -> list[Note]:
        """The counter-ions already read in a phrase, if they are all there is to it."""
        for part in self.parts:
            unit = part.drawing.unit
            if ions := [ion for ion in part.ions if phrase.holds(ion.points).all() and ion.confidence > 0.9]:
                read = np.concatenate([ion.points for ion in ions]) - phrase.corner
                pieces = outlines(np.greater(self.left[phrase.slices], INKED).view(np.uint8))
                letters = (piece for piece in pieces if max(piece.width, piece.height) > _DOT * unit)
                if all(letter.distances(read).min() < _ON_A_LETTER * unit for letter in letters):
                    return [
                        Note(Rect.spanning(ion.points).grown(_AROUND * unit) & phrase, ion.sites[0]) for ion in ions
                    ]
        return []
