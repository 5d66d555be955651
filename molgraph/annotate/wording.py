"""Heeds a drawing's own title, caption and row where they say that it is not quite the molecule that it shows."""

import re
from collections.abc import Iterator, Sequence

from molgraph.annotate.designations import Title, is_prose, opens_section
from molgraph.annotate.layout import Layout
from molgraph.annotate.places import Places
from molgraph.chem.qualifiers import Qualifier
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.text import PageText
from molgraph.text.spelling import UNKNOWN

_NOT_ABSOLUTE = re.compile(
    r"""(?i: \b(rac|rel)(?=\)?-) | \brac$ | racem\w* | (and|or)\ ?(its\ )?enantiomer | arbitrar\w+ )
    | ± | \+/- | 消旋 | ラセミ
    | (?<=[(,\d])(RS|SR|[RS]\*|\*[RS]|R\ ?or\ ?S|S\ ?or\ ?R)(?=[,)])""",
    re.VERBOSE,
)
_ERROR_BAR = re.compile(r"\d ?(±|\+/-) ?\d")
_SALT_HEADING = re.compile(r"(?i)\bsal[tz]|\bsel\b|盐|塩|염")
_NO_SALT = re.compile(r"(?i)\W*|free.*|none|no|n/?a|f\.?b\.?|base|parent|neutral|游离.*|フリー.*")
_MOST_LINES = 4
_LIKELY = 0.3


def heed_wording(page: Layout, places: Sequence[Places], titles: Sequence[Title]) -> None:
    """Gives compounds a note on their stereo, or a doubt about their salt. Either is a flag."""
    for compound, own, title in zip(page.compounds, places, titles, strict=True):
        if "@" in str(compound.parts[0].smiles) and not compound.qualifiers:
            said = (_NOT_ABSOLUTE.search(_ERROR_BAR.sub("", words)) for words in _own_words(own, title, page.text))
            if found := next(filter(None, said), None):
                compound.qualifiers.append(Qualifier(found[0], compound.box.corner, is_certain=False))
        if len(compound.pieces) == 1 and _has_salt_in_row(own, page.text):
            compound.flags.add(Flag.UNCLEAR_SALT)


def _own_words(places: Places, title: Title, text: PageText) -> Iterator[str]:
    if places.is_alone:
        yield from title.names[:1]
        yield from _heading(places.title, text)
    yield from (words for line in places.caption if not is_prose(words := _words(line, text)))
    if (row := places.row) and not row.others:
        yield from (_words(line, text) for cell in (*row.before, *row.after) for line in cell.lines[:_MOST_LINES])


def _heading(upwards: Sequence[Rect], text: PageText) -> list[str]:
    """The lines from a figure up to the heading of its example or step. None if there is prose between."""
    lines = []
    for line in upwards:
        lines.append(_words(line, text))
        if is_prose(lines[-1]):
            break
        if opens_section(lines[-1]):
            return lines
    return []


def _has_salt_in_row(places: Places, text: PageText) -> bool:
    if not (row := places.row) or row.others:
        return False
    return any(
        _SALT_HEADING.search(" ".join(_words(line, text) for line in row.heading(cell)))
        and not _NO_SALT.fullmatch(" ".join(_words(line, text) for line in cell.lines))
        for cell in (*row.before, *row.after)
    )


def _words(line: Rect, text: PageText) -> str:
    """Even if unsurely spelt, as they only raise a doubt. But the speller sees signs in another script's characters."""
    if words := text.read([line])[0]:
        return words
    _, spelt, confidence = text.spell(line)
    return spelt if UNKNOWN not in spelt or confidence > _LIKELY else ""
