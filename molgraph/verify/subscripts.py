"""Reads the subscripts of drawn brackets."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rdkit import Chem

from molgraph.chem import markush
from molgraph.chem.expansion import expanded
from molgraph.chem.variation import UNREAD
from molgraph.flags import Flag
from molgraph.recognise.classes import Mark
from molgraph.recognise.drawing import Inscription
from molgraph.text import Note, PageText
from molgraph.text.page import plain
from molgraph.verify.part import Part

_SUBSCRIPT = re.compile(r"[a-z]\d?'?|\d+(\.\d+)?|[\da-z]+[-+][\da-z]+")
_LOOK_ALIKES = str.maketrans("OoDIl", "00011")
_LEGIBLE = 0.5
_CERTAIN = 0.99


def read(inscription: Inscription, text: PageText) -> Note:
    """A letter that stands alone may pass for its capital."""
    box = inscription.box
    if text.is_typeset and _SUBSCRIPT.fullmatch(printed := text.in_layer(box) or ""):
        return Note(box, printed)
    spelt, confidence = text.speller(inscription.ink)
    spelt = plain(spelt.translate(_LOOK_ALIKES) if re.search(r"\d", spelt) else spelt).lower().replace(" ", "")
    if _SUBSCRIPT.fullmatch(spelt):
        return Note(box, spelt, confidence)
    guess = text.by_ocr([box])[0] or ""
    return Note(box, guess if _SUBSCRIPT.fullmatch(guess) else "?", _LEGIBLE)


def applied(part: Part, subscripts: Sequence[Note]) -> Part:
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
