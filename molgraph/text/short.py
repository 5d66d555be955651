"""Reads a short line that may be a compound's number, where one wrong character makes another compound's."""

import re

from molgraph.locate.rect import Rect
from molgraph.text.page import PageText, plain
from molgraph.text.spelling import UNKNOWN

_SURE, _LIKELY = 0.9, 0.6


def read_short(text: PageText, box: Rect) -> str:
    """By a typeset layer, or by the speller if it is sure. Else by OCR or a scan's layer, if the speller agrees."""
    _, spelt, confidence = text.spell(box)
    spelt, is_latin = plain(spelt), UNKNOWN not in spelt
    if is_latin and confidence > _SURE:
        return spelt
    alike = re.compile(".+".join(re.escape(run) for run in spelt.replace(" ", "").split(UNKNOWN)))
    recognised = text.by_ocr([box])[0] or ""
    agreed = (other for other in (recognised, text.in_layer(box) or "") if alike.fullmatch(other.replace(" ", "")))
    return next(agreed, spelt if is_latin and confidence > _LIKELY and not recognised else recognised)
