"""Tells whether a drawing was read the right way up.

Many letters look like others when turned: Cl like IO, CN like NO, F like H, N like Z. So a drawing that is upside down
can read confidently and wrongly, and only labels that would not survive a turn show that it is upright.
"""

import re

import numpy as np

from molgraph.flags import Flag
from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Script
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Drawing, Site
from molgraph.verify.fusion import connectivity
from molgraph.verify.vote import Reading

_ONLY_UPRIGHT = re.compile(r"Cl|Br|Me|Et|Ph|^F$|C[FHNO]|[HNO]\d?C|F\dC|R\d|[HO][23]")
_ONLY_LEVEL = re.compile(r"[NO]H|H[NO]")
_SUSPECT = re.compile(r"I?[ODZ]I|I[OD]?|NO|ON|[DZ]\w?")
_SIGNS = {
    Flag.MARKUSH,
    Flag.INVALID_VALENCE,
    Flag.DISCONNECTED,
    Flag.HYDROGEN_COUNT,
    Flag.UNKNOWN_LABEL,
    Flag.AMBIGUOUS_LABEL,
    Flag.UNEXPLAINED_INK,
}
_HARMLESS = {Flag.CUT_OFF, Flag.FRAGMENT}
_GLYPH = 0.3
"""In units: somewhat over half a capital's height."""
_MUCH, _UNCLEAR = 25, 0.68
"""A number of atoms and bonds, and the geometric mean of their probabilities."""
_LOST, _SURE = 0.65, 0.9
_ABOVE_SUSPICION = 0.96


def upright_labels(reading: Reading) -> set[str]:
    """The labels that prove the drawing upright."""
    sites = (site for part in reading.parts for site in part.drawing.sites)
    return {site.text for site in sites if _ONLY_UPRIGHT.search(site.text) and _is_well_set(site)}


def is_level(reading: Reading) -> bool:
    """Whether a label such as NH shows that the drawing is not on its side."""
    return any(
        _ONLY_LEVEL.search(site.text) and _is_well_set(site) for part in reading.parts for site in part.drawing.sites
    )


def may_be_turned(reading: Reading) -> bool:
    """Bonds read as well at any turn, so much that is all unclear is a chart or a photograph."""
    size = sum(len(part.drawing.sites) + len(part.drawing.bonds) for part in reading.parts)
    if size > _MUCH and reading.confidence < _UNCLEAR**size:
        return False
    is_troubled = reading.confidence < _ABOVE_SUSPICION or _faults(reading) > 0
    return reads_as_if_turned(reading) or (is_troubled and not upright_labels(reading))


def has_whole_d(reading: Reading, page: Ink) -> bool:
    """Whether a D is one piece of ink. A Cl upside down is two, unless its letters touch."""
    for part in reading.parts:
        unit = part.drawing.unit
        for site in (site for site in part.drawing.sites if site.text == "D"):
            window = Rect(0, 0, 1, 1).moved(site.at).grown(_GLYPH * unit) & Rect.of(page)
            pieces = outlines(np.greater(page[window.slices], INKED).view(np.uint8))
            if sum(piece.height > _GLYPH * unit for piece in pieces) == 1:
                return True
    return False


def is_faultless(reading: Reading) -> bool:
    return reading.confidence > _ABOVE_SUSPICION and not reading.flags


def reads_as_if_turned(reading: Reading) -> bool:
    """Whether it has a label that is more often another one turned, and none that proves it upright."""
    return not upright_labels(reading) and any(_has_suspect_label(part.drawing) for part in reading.parts)


def is_lost(reading: Reading) -> bool:
    """Whether the reader made so little of it that none of its labels counts. An N on its side makes a fair Z."""
    zs = sum(site.text == "Z" for part in reading.parts for site in part.drawing.sites)
    return reading.confidence < (_SURE if _faults(reading) > 1 or zs > 1 else _LOST)


def merit(reading: Reading, turns: int, as_it_lay: Reading) -> float:
    """How well a reading speaks for the turn that it was made at.

    A turn needs proof from its labels, unless it makes a faultless molecule of what could not be read as it lay.
    """
    is_rescue = is_lost(as_it_lay) and is_faultless(reading)
    ambiguous = {"F"} if turns % 2 and not is_rescue else set()  # An H on its side looks like an F.
    proof = min(len(upright_labels(reading) - ambiguous), 3)
    is_clean = reading.flags <= _HARMLESS | ({Flag.MARKUSH} if proof else set())
    if turns and proof < 2 and not is_rescue and not (is_clean and (proof or (turns % 2 and is_level(reading)))):
        return 0.0
    return (0.1 + reading.confidence) * 0.3 ** _faults(reading) * 3**proof * (0.6 if turns else 1)


def contradicts(turned: Reading, reading: Reading) -> bool:
    """Whether a turn gives another molecule, and more surely, although that may not prove which way is up."""
    is_surer = turned.confidence > max(_SURE, reading.confidence + 0.03)
    is_fair = not turned.flags or bool(upright_labels(turned))
    return is_surer and is_fair and connectivity(turned.smiles) != connectivity(reading.smiles)


def _faults(reading: Reading) -> int:
    return len(reading.flags & _SIGNS)


def _is_well_set(site: Site) -> bool:
    """Read with confidence, and with its counts below the line."""
    scripts = {character.script for character in site.characters if character.char.isdigit()}
    return site.confidence > _SURE and (site.text.startswith("R") or Script.SUPER not in scripts)


def _has_suspect_label(drawing: Drawing) -> bool:
    return any(
        _SUSPECT.fullmatch(site.text) or (site.text == "H" and any(bond.kind == Edge.SINGLE for bond, _, _ in links))
        for site, links in drawing.neighbours.items()
    )
