"""Holds each molecule against the formula, mass or name that the page gives for it.

Text that may be a neighbour's can only confirm. Only text that is certainly a drawing's own, and was read well, can
contradict it or decide between its readings.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from rdkit import Chem

from molgraph.annotate.designations import Title, is_prose, names_in, opens_section, tidy
from molgraph.annotate.layout import Layout
from molgraph.annotate.places import Places
from molgraph.annotate.statements import Mass, Name, Statement, named, statements_in
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.structure import KIND_FLAGS
from molgraph.text import PageText
from molgraph.verify.compound import Compound
from molgraph.verify.fusion import has_stereo
from molgraph.verify.part import Part

CONFIRMED, CONTRADICTED = "confirmed", "contradicted"

_OTHER = re.compile(r"(?i)start|reag|react|precurs|intermed|SM\b|amine|acid|原料")
"""It heads a column about another compound."""
_SURE_STEREO = 0.9
_LAST_LINES = 2
_LONGEST_PASSAGE = 25


class Check(NamedTuple):
    outcome: str | None = None
    evidence: str | None = None
    label: str | None = None
    """That of the title over its figure, if the name there fits this drawing and no other."""


class _Evidence(NamedTuple):
    statement: Statement
    is_certain: bool


def check_page(page: Layout, places: Sequence[Places], titles: Sequence[Title]) -> list[Check]:
    """It may flag a compound, lift its doubts, or put a rival reading in its place."""
    checks = [_check(*drawing, page.text) for drawing in zip(page.compounds, places, titles, strict=True)]
    counts = Counter(check.label for check in checks)
    return [check if counts[check.label] == 1 else check._replace(label=None) for check in checks]


def _check(compound: Compound, places: Places, title: Title, text: PageText) -> Check:
    part = compound.parts[0]
    if not part.mol or KIND_FLAGS.keys() & (compound.flags | part.flags):
        return Check()
    in_title = [_Evidence(name, places.is_alone) for name in named(title.names)]
    found = [*in_title, *_beside(places, text), *_in_passage(places, title, text, bool(part.rivals))]
    certain = [one.statement for one in found if one.is_certain and text.is_legible and len(compound.parts) == 1]
    compound.parts[0] = part = _decide(part, certain)
    against = [one for one in certain if part.mol and one.fits(part.mol) is False]
    fitting = [one for one in found if part.mol and one.statement.fits(part.mol)]
    # Of two figures that are both its own, the one that fits outweighs the other. Nothing outweighs a name.
    if any(isinstance(one, Name) for one in against) or (against and not any(one.is_certain for one in fitting)):
        compound.flags.add(Flag.TEXT_MISMATCH)
        return Check(CONTRADICTED, "; ".join(one.text for one in against))
    if not fitting:
        return Check()
    evidence = "; ".join(one.statement.text for one in fitting)
    return Check(CONFIRMED, evidence, title.label if fitting[0] in in_title else None)


def _decide(part: Part, certain: Sequence[Statement]) -> Part:
    """The one reading that the text confirms wins. Its doubts are lifted if the text rules out all the others."""
    verdicts = {one: _verdict(one.mol, certain) for one in (part, *part.rivals)}
    confirmed = [one for one, verdict in verdicts.items() if verdict]
    if len(confirmed) != 1 or not part.rivals:
        return part
    (winner,) = confirmed
    is_told_apart = all(verdict is False for one, verdict in verdicts.items() if one is not winner)
    has_sure_stereo = winner is part and (part.stereo_confidence or 0) > _SURE_STEREO
    if not is_told_apart or (has_stereo(winner.smiles) and not has_sure_stereo):
        return winner
    # A mass or a formula also fits the isomers that no voter thought of.
    is_named = any(isinstance(statement, Name) for statement in certain)
    lifted = {Flag.DISAGREEMENT, Flag.LOW_CONFIDENCE} if is_named else {Flag.DISAGREEMENT}
    return replace(winner, flags=winner.flags - lifted, confidence=max(one.confidence for one in verdicts))


def _verdict(mol: Chem.Mol | None, statements: Sequence[Statement]) -> bool | None:
    verdicts = [statement.fits(mol) if mol else False for statement in statements]
    return False if False in verdicts else any(verdicts) or None


def _beside(places: Places, text: PageText) -> Iterator[_Evidence]:
    """In the caption, and in the cells of the row, each under its heading."""
    blocks: list[tuple[Sequence[Rect], Sequence[Rect], bool]] = [((), places.caption, places.is_caption_sure)]
    if row := places.row:
        is_own = not row.others and bool(row.head)
        blocks += [(row.heading(cell), cell.lines, is_own) for cell in (*row.before, *row.after)]
    for heading, lines, is_certain in blocks:
        if not lines or max(line.width / line.height for line in lines) < 1.5:
            continue
        over, read = " ".join(filter(None, text.read(heading))), text.read(lines[:8])
        own = [tidy(line) for line in read if line]
        stated = [] if is_prose(" ".join(own)) else statements_in(" ".join([tidy(over), *own]))
        for statement in (*stated, *named(names_in(own))):
            yield _Evidence(statement, is_certain and len(own) == len(lines) and not _OTHER.search(over))


def _in_passage(places: Places, title: Title, text: PageText, is_disputed: bool) -> Iterator[_Evidence]:
    """An example ends with its product's mass. OCR is slow, so it reads the rest only where readings are at stake."""
    lines = _paragraph(places.passage)
    is_read_whole = (bool(text.layer.words) and text.is_typeset) or (is_disputed and len(lines) < _LONGEST_PASSAGE)
    if not lines or not (places.is_alone or text.layer.words):
        return
    if is_read_whole:
        read = text.read(places.passage[: len(lines) + 1])
    else:
        read = [text.in_layer(line) for line in lines] if text.layer.words else text.read(lines[-_LAST_LINES:])
    own = list(takewhile(lambda line: not (line and opens_section(line)), read))
    found = statements_in(" ".join(tidy(line) for line in own if line))
    is_closed = is_read_whole and len(own) < len(read) and all(own)
    is_own = places.is_alone and bool(title.label) and (places.is_caption_sure or not places.caption)
    is_certain = is_closed and is_own and sum(isinstance(s, Mass) for s in found) == 1
    yield from (_Evidence(statement, is_certain and isinstance(statement, Mass)) for statement in found)


def _paragraph(lines: Sequence[Rect]) -> Sequence[Rect]:
    """Down to the first blank line."""
    steps = [lower.y1 - upper.y1 for upper, lower in pairwise(lines)]
    usual = median(steps) if steps else 0
    return lines[: next((k for k, step in enumerate(steps, 1) if step > 1.5 * usual), None)]
