"""Votes that do not come from the networks: OCR on doubtful labels, and outside recognisers."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
from rdkit import Chem, rdBase

from molgraph.chem import layout
from molgraph.chem.build import build
from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS
from molgraph.recognise.drawing import Site
from molgraph.text import Ocr
from molgraph.text.page import plain
from molgraph.verify import plausible
from molgraph.verify.footprint import footprint
from molgraph.verify.part import Part
from molgraph.verify.vote import Reading
from molgraph.voters import OCR, Voter

_DOUBTFUL = 0.9
_LEGIBLE = 0.9
_MOST_LABELS = 4
_OUTSIDE_CONFIDENCE = 0.3
"""An outside recogniser can break a tie or stand in for no reading, but is too often wrong to overrule a sure one."""
_OF_THE_PICTURE = {Flag.UNEXPLAINED_INK, Flag.CUT_OFF, Flag.IMPLAUSIBLE, Flag.LOW_RESOLUTION, Flag.FRAGMENT}


def ask_ocr(part: Part, page: Ink, ocr: Ocr, abbreviations: Abbreviations) -> Reading | None:
    """The part with its doubtful labels as OCR spells them. It abstains unless it sees as many glyphs as the reader."""
    drawing = deepcopy(part.drawing)
    doubtful = [site for site in drawing.sites if site.confidence < _DOUBTFUL and len(site.text) > 1]
    if not 0 < len(doubtful) <= _MOST_LABELS:
        return None
    strips = [255 - page[(_around(site, drawing.unit) & Rect.of(page)).slices] for site in doubtful]
    for site, (text, confidence) in zip(doubtful, ocr.read(strips), strict=True):
        text = plain(text).replace(" ", "").strip("-=")
        if confidence < _LEGIBLE or len(text) != len(site.text) or not set(text) <= set(GLYPHS):
            return None
        site.characters = tuple(old._replace(char=char) for old, char in zip(site.characters, text, strict=True))
        site.text, site.confidence = text, confidence
    mol, flags = build(drawing, abbreviations)
    flags |= part.flags & _OF_THE_PICTURE | plausible.doubts(drawing, mol)
    return Reading(OCR, [replace(part, drawing=drawing, mol=mol, flags=flags, confidence=drawing.confidence)])


def ask_outside(parts: list[Part], page: Ink, voter: Voter) -> Reading | None:
    """The voter is shown the ink of these parts alone. What is known to be wrong with the picture holds for it too."""
    part, box = parts[0], Rect.union(part.box for part in parts)
    window = box.grown(part.drawing.unit) & Rect.of(page)
    own = page[window.slices] & footprint([part.drawing for part in parts], window, scale=2)
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(voter.read(np.pad(255 - own, 10, constant_values=255)) or "")
    if not mol or not mol.GetNumBonds() or any(atom.GetAtomicNum() == 0 for atom in mol.GetAtoms()):
        return None
    at = layout.points(mol)
    layout.place(mol, (at - at.mean()) * box.width / (np.ptp(at.real) or box.width) + box.centre)
    flags = part.flags & _OF_THE_PICTURE | ({Flag.IMPLAUSIBLE} if plausible.is_nonsense(mol) else set())
    return Reading(voter.name, [replace(part, box=box, mol=mol, flags=flags, confidence=_OUTSIDE_CONFIDENCE)])


def _around(site: Site, unit: float) -> Rect:
    return Rect.spanning(np.array([character.at for character in site.characters])).grown(0.36 * unit)
