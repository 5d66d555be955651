"""Reads the subscripts of drawn brackets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from molgraph.chem import markush
from molgraph.chem.expansion import expanded
from molgraph.chem.variation import UNREAD
from molgraph.flags import Flag
from molgraph.locate.masks import blots
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Mark
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Inscription
from molgraph.recognise.notes import Note
from molgraph.text import PageText
from molgraph.verify.part import Part

_SUBSCRIPT = re.compile(r"[a-z]\d?'?|\d+(\.\d+)?|[\da-z]+[-+][\da-z]+")
_LOOK_ALIKES = str.maketrans("OoDI", "0001")
_LEGIBLE = 0.5
_CERTAIN = 0.99
# Shown alone, a small letter is blown up to the height of a capital, so m and n are told by their shape.
_WIDE_AS_M, _WIDE_AS_N, _BY_SHAPE = 1.35, 0.85, 0.9


class Subscript(NamedTuple):
    box: Rect
    text: str
    confidence: float


def read(inscription: Inscription, notes: Sequence[Note], text: PageText) -> Subscript:
    """The reader spells it glyph by glyph, and also whole, which often gives nothing but may contradict that."""
    box = inscription.box
    if text.is_typeset and _SUBSCRIPT.fullmatch(printed := text.in_layer(box) or ""):
        return Subscript(box, printed, 1.0)
    labels = [note.label for note in notes if note.box == box]
    if signed := _with_signs(_tidied(labels[-1].text), inscription.ink):
        return Subscript(box, signed, _BY_SHAPE if _SUBSCRIPT.fullmatch(signed) else _LEGIBLE)
    whole, by_glyph = _tidied(labels[0].text), _tidied(labels[-1].text)
    if not re.search(r"\d", by_glyph) and box.width > _WIDE_AS_M * box.height and len(by_glyph) < 3:
        return Subscript(box, "m", _BY_SHAPE)
    if by_glyph == "h" and box.width > _WIDE_AS_N * box.height:
        return Subscript(box, "n", _BY_SHAPE)
    if _SUBSCRIPT.fullmatch(by_glyph) and (whole == by_glyph or labels[0].confidence < _LEGIBLE):
        return Subscript(box, by_glyph, labels[-1].confidence)
    guesses = (guess for guess in (*text.by_ocr([box]), by_glyph, whole) if guess and _SUBSCRIPT.fullmatch(guess))
    return Subscript(box, next(guesses, "?"), _LEGIBLE)


def _tidied(text: str) -> str:
    """The reader takes a small letter that stands alone for a capital."""
    return (text.translate(_LOOK_ALIKES) if re.search(r"\d", text) else text).lower()


def _with_signs(text: str, ink: Ink) -> str | None:
    """The reader passes over the point of 8.5 and the dash of 1-4. They are told by their size."""
    pieces = sorted(blots(np.greater(ink, INKED).view(np.uint8))[1].values())
    is_low = [2 * piece.height < len(ink) for piece in pieces]
    if not any(is_low[1:-1]):
        return None
    glyphs = re.findall(r"[\da-z]", text)
    if len(glyphs) != is_low.count(False):
        return "?"
    signs = ["-" if piece.width > 1.5 * piece.height else "." for piece in pieces]
    return "".join(sign if low else glyphs.pop(0) for sign, low in zip(signs, is_low, strict=True))


def applied(part: Part, subscripts: Sequence[Subscript]) -> Part:
    """With the subscripts of its repeats, and written out if they are all plain numbers."""
    mol, confidence = Chem.Mol(part.mol), 1.0
    for repeat in markush.repeats(mol):
        box = part.drawing.inscriptions[repeat.GetIntProp(UNREAD)].box if repeat.HasProp(UNREAD) else None
        if box and (found := next((subscript for subscript in subscripts if (subscript.box & box).area), None)):
            repeat.SetProp("LABEL", found.text)
            confidence *= found.confidence
    part = replace(part, mol=mol, confidence=part.confidence * confidence)
    has_stray = any(site.mark == Mark.BRACKET for site in part.drawing.sites)
    if has_stray or not (whole := expanded(mol, part.drawing.bond_length)):
        return part if confidence > _LEGIBLE else part.flagged(Flag.LOW_CONFIDENCE)
    part = replace(part, mol=whole, flags=part.flags - {Flag.MARKUSH, Flag.POLYMER})
    # Any count fits the valences, so it must be certain.
    labels = [site.confidence for site in part.drawing.sites if re.search(r"[)\]]\d", site.text)]
    is_spelt = any(isinstance(repeat.subscript, str) for repeat in part.drawing.repeats)
    is_certain = min(confidence, *labels, part.drawing.confidence if is_spelt else 1) > _CERTAIN
    return part if is_certain else part.flagged(Flag.LOW_CONFIDENCE)
