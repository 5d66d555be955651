"""Finds where the sections of a patent begin, in its text layer."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from molgraph.annotate.columns import Columns, prose_lines
from molgraph.findings import Heading, Section
from molgraph.locate.rect import Rect
from molgraph.text import PageText

_FEWEST_WORDS, _WORDS_OF_A_FIGURE, _WORDS_OF_PROSE = 12, 60, 300
_FRONT_PAGE_CODES = ("(12)", "(21)", "(22)", "(51)", "(54)", "(57)")


def _line(pattern: str) -> re.Pattern[str]:
    """Lines have no spaces here, as OCR and Chinese headings have them anywhere. None begins in lower case."""
    return re.compile(rf"^(?![a-z])(?:\(57\))?【?(?i:{pattern})】?:?$", re.MULTILINE)


_RUNNING_HEADS = {
    Section.FIGURES: re.compile(r"Sheet\d+of\d+|^说明书附图$", re.MULTILINE),
    Section.ABSTRACT: _line("要約"),
    Section.CLAIMS: _line("权利要求书"),
    Section.DESCRIPTION: _line("说明书"),
}
_FIGURE = r"fig(?:ure?)?\.?\d+[a-z]?\.?"
_HEADINGS = {
    Heading(Section.DESCRIPTION): _line(
        r"description|beschreibung|descripción|technicalfield|(?:field|background|summary)ofthe(?:invention|disclosure)"
        r"|detaileddescription|技术领域|発明の詳細な説明|技術分野|발명의(?:상세한)?설명|기술분야|[\[【]0\d{3,4}[\]】].*"
    ),
    Heading(Section.CLAIMS): _line(
        r"(?:the|patent)?claims|(?:we|i)claim|what(?:is|we|i)claim.*|theinventionclaimedis|itisclaimed"
        r"|(?:patent)?ansprüche|revendications|reivindicaciones|rivendicazioni|формулаизобретения"
        r"|权利要求|(?:特許)?請求の範囲|(?:특허)?청구의?범위|청구항\d+"
    ),
    Heading(Section.CLAIMS, is_guess=True): _line(
        r"1\.(?-i:A|The).*(?:compound|method|process|composition|formula|compris).*"
        r"|1\.?(?:-\d+\.?)?\(cancell?ed\)\.?"
    ),
    Heading(Section.FIGURES): _line(r"drawings|zeichnungen|dessins|図\d+(?=】)|도면\d*"),
    # None of these is claimed, wherever it stands.
    Heading(None): _line(
        f"abstract|zusammenfassung|abrégé|referencescitedinthedescription|{_FIGURE}"
        "|(?:international|european)searchreport|certificateofcorrection"
    ),
}


def find_headings(text: PageText, drawings: Sequence[Rect]) -> list[Heading]:
    """In reading order. It is asked of every page, so it works out where the words are only if it must."""
    words, every = text.layer.words, tuple(range(len(drawings)))
    lines = "\n".join("".join(word.text for word in line) for _, line in groupby(words, attrgetter("line")))
    lines = unicodedata.normalize("NFKC", lines).replace(" ", "")
    if section := next((section for section, head in _RUNNING_HEADS.items() if head.search(lines)), None):
        return [Heading(section, every), Heading(None)]
    found = {heading: match for heading, pattern in _HEADINGS.items() if (match := pattern.search(lines))}
    if sum(code in lines for code in _FRONT_PAGE_CODES) > 4 and Heading(Section.CLAIMS) not in found:
        return [Heading(Section.ABSTRACT, every), Heading(None)]
    if len(found) == 1 and len(words) < _WORDS_OF_A_FIGURE and _line(_FIGURE).search(lines):
        return [Heading(Section.FIGURES, every), Heading(None)]
    if not found and len(words) < _FEWEST_WORDS:  # A scan, or a sheet of figures that does not say so.
        return [Heading(None, every)]
    headings = list(found)
    if found and (drawings or len(found) > 1):
        starts = [index for index, word in enumerate(words) if not index or word.line != words[index - 1].line]
        boxes = [text.words[starts[lines.count("\n", 0, match.start())]].box for match in found.values()]
        headings = _with_drawings(headings, boxes, drawings, text)
    if len(words) > _WORDS_OF_PROSE:
        earlier = tuple(index for index in every if all(index not in heading.drawings for heading in headings))
        headings.insert(0, Heading(Section.DESCRIPTION, earlier, is_guess=True))
    return headings


def _with_drawings(
    headings: list[Heading], boxes: list[Rect], drawings: Sequence[Rect], text: PageText
) -> list[Heading]:
    width = text.ink.shape[1]
    columns = Columns(drawings, prose_lines([line.box for line in text.lines], width), width)
    found: list[Heading] = []
    for index in (index for column in columns.of([*drawings, *boxes]) for index in column):
        if index >= len(drawings):
            found.append(headings[index - len(drawings)])
        elif found:
            found[-1] = replace(found[-1], drawings=(*found[-1].drawings, index))
    return found
