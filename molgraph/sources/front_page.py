"""A patent's own number and date, told from the many others on its front page by where they stand.

Offices label the fields with INID codes (WIPO standard ST.9): (10) or (11) is the number, (43) or (45) the date.
"""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from molgraph.sources.publication import Publication, find_date, identify, parse_number

_CODE = re.compile(r"[(\[] ?(\d\d) ?[)\]]")
_BODY_CODES = {"21", "22", "30", "51", "54", "56", "57", "65", "71", "72", "73", "75", "76", "86", "87"}
_NUMBER_LABEL = re.compile(r"^.*[(\[] ?1[01] ?[)\]]\D*?(?=[A-Z]{2} ?(?:RE|PP|D)? ?\d|\d)|^(?:Patent|Pub\.) No\D*?: ?")
_TRAILING_DATE = re.compile(r" \d{4}\.\d\d?\.\d\d?$")
_RUNNING_HEAD = 0.08  # of the page's height
_MASTHEAD = 0.3


class Line(NamedTuple):
    """A line of text, and its top left corner in fractions of the page."""

    y: float
    x: float
    text: str


def read_front_page(text_lines: Iterable[Line]) -> Publication:
    lines = sorted(Line(y, x, " ".join(unicodedata.normalize("NFKC", text).split())) for y, x, text in text_lines)
    # Cited and related patents all stand in the body. A page without codes can only have a running head.
    body = next((line.y for line in lines if _code(line) in _BODY_CODES), _RUNNING_HEAD)
    head = [line.text for line in lines if line.y < min(body, _MASTHEAD)]
    # Old US patents have no codes, and put their date under the running head.
    head += [line.text for line in lines if line.y < _MASTHEAD and line.text.startswith("Patented ")]
    found = _own_number(head)
    if not found.number:
        return Publication()
    date = _date_at("45", lines) or _date_at("43", lines) or find_date(" | ".join(filter(_may_be_date, head)))
    return replace(found, date=date)


def _code(line: Line) -> str | None:
    match = _CODE.match(line.text)
    return match and match[1]


def _may_be_date(text: str) -> bool:
    """Eight digits in a row are part of a number here."""
    return not re.search(r"\d{8}", text)


def _own_number(head: Sequence[str]) -> Publication:
    """The first line that is a number and nothing else: one in a sentence is a citation."""
    bare = [_TRAILING_DATE.sub("", _NUMBER_LABEL.sub("", text)) for text in head]
    masthead = " ".join(head)
    for text in bare:
        # A bar code's caption pads the number with zeros, which OCR garbles; the number proper follows.
        if " " in text and (found := parse_number(re.sub(r"(?<=[\d ])O(?=[\dO,/])", "0", text))).number:
            return found
    if korean := re.search(r"(?:공개|등록)(?:특허|번호) ?(10-(?:\d{4}-)?\d{7})", masthead):
        kind = re.search(r"공보 ?\(([AB]\d?)\)", masthead)
        return identify("KR", korean[1], kind and kind[1])
    if "United States Patent" in masthead:  # before 2001 it printed neither country nor kind
        serials = (text for text in bare if re.fullmatch(r"\d[,.] ?\d{3}[,.] ?\d{3}", text))
        return identify("US", next(serials, ""), None)
    return next((found for found in map(parse_number, bare) if found.number), Publication())


def _date_at(code: str, lines: Sequence[Line]) -> datetime.date | None:
    """The date beside a code, or on the few lines under it."""
    label = next((line for line in lines if _code(line) == code), None)
    if label is None:
        return None
    near = (line for line in lines if -0.008 < line.y - label.y < 0.045 and -0.02 < line.x - label.x < 0.4)
    return next(filter(None, (find_date(line.text) for line in near if _may_be_date(line.text))), None)
