"""Repeat brackets: pairs them, and mends the bonds that the reader broke at them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Mark, Script
from molgraph.recognise.draft import Draft, nearest_end
from molgraph.recognise.drawing import Bracket, Drawing, End, Repeat, Site
from molgraph.recognise.strokes import Residue, Stroke

_SUBSCRIPT = re.compile(r"[a-z](?![a-z])'?|\d+(?:-\d+)?|")

# Lengths are in units.
_MARGIN = 2.5
_GLYPH_REACH = 0.4
_ON_STROKE = {Mark.BRACKET: 0.45, Mark.ATTACHMENT: 0.3, Mark.VERTEX: 0.1}
_LEVEL = 0.3


def may_have_brackets(drawing: Drawing) -> bool:
    """The reader takes a bracket for what it is, for an attachment point, or for a glyph."""
    heights = sorted(site.at.imag / drawing.unit for site in drawing.sites if site.mark == Mark.ATTACHMENT)
    if any(site.mark == Mark.BRACKET for site in drawing.sites) or any(b - a < _LEVEL for a, b in pairwise(heights)):
        return True
    return any(_unmatched(site.text) for site in drawing.sites if len(site.text) > 1 and drawing.neighbours[site])


def read_brackets(draft: Draft, likely: Sequence[Drawing]) -> None:
    """Looks around the likely drawings and their neighbours, which may be pieces of the same chain."""
    near = Rect.spanning(np.concatenate([drawing.points for drawing in likely])).grown(2 * _MARGIN * draft.unit)
    points = np.concatenate([drawing.points for drawing in draft.original if near.holds(drawing.points).any()])
    residue = Residue(draft, Rect.spanning(points).grown(_MARGIN * draft.unit) & Rect.of(draft.page))
    glyphs = {_of_glyph(site, k, draft.unit): (site, k) for site in _bonded(draft) for k in _unmatched(site.text)}
    drawn = [s for s in residue.strokes() if all(abs(s.bracket.at - g.bracket.at) > 0.3 * draft.unit for g in glyphs)]
    pairs = list(_pairs([*glyphs, *drawn], draft))
    strokes = [stroke for pair in pairs for stroke in pair]
    spelt = _strip_labels([glyphs[stroke] for stroke in strokes if stroke in glyphs], draft)
    for opening, closing in pairs:
        written = spelt[glyphs[closing]] if closing in glyphs else ""
        subscript = written or residue.subscript(closing.bracket, [s.bracket for s in strokes])
        draft.repeats.append(Repeat(opening.bracket, closing.bracket, subscript or ""))
        if subscript and not isinstance(subscript, str):
            x0, y0, x1, y1 = subscript.box
            draft.strokes.append(np.array([complex(x, y) for y in np.linspace(y0, y1, 4) for x in (x0, x1)]))
    draft.strokes += [stroke.path for stroke in strokes]
    _drop_marks(strokes, draft)
    for stroke in strokes:
        for line in residue.level_lines(stroke.bracket):
            x = stroke.bracket.at.real
            draft.join(_next_along(line, x, -1, draft), _next_along(line, x, 1, draft))


def _bonded(draft: Draft) -> list[Site]:
    return list(dict.fromkeys(end.site for bond in draft.bonds for end in bond[:2]))


def _unmatched(text: str) -> list[int]:
    """Where a label has brackets whose partners are elsewhere."""
    closing, opening = [], []
    for index, char in enumerate(text):
        if char in "([":
            opening.append(index)
        elif char in ")]" and opening:
            opening.pop()
        elif char in ")]":
            closing.append(index)
    return closing + opening


def _of_glyph(site: Site, index: int, unit: float) -> Stroke:
    char, _, at = site.characters[index]
    reach = _GLYPH_REACH * unit
    return Stroke(Bracket(at, complex(1 if char in "([" else -1), reach), at + np.array([-1j, 1j]) * reach)


def _pairs(strokes: Sequence[Stroke], draft: Draft) -> Iterator[tuple[Stroke, Stroke]]:
    """Those that face each other with an atom between them, nearest first."""
    atoms = np.array([end.at for bond in draft.bonds for end in bond[:2] if end.site.mark in (Mark.NONE, Mark.VERTEX)])
    facing = [(a, b) for a, b in product(strokes, repeat=2) if _enclose(a.bracket, b.bracket, atoms, draft.unit)]
    taken: list[Stroke] = []
    for pair in sorted(facing, key=lambda pair: abs(pair[0].bracket.at - pair[1].bracket.at)):
        if not any(stroke in taken for stroke in pair):
            taken += pair
            yield pair


def _enclose(opening: Bracket, closing: Bracket, atoms: np.ndarray, unit: float) -> bool:
    span, reach = closing.at - opening.at, max(opening.reach, closing.reach)
    is_pair = opening.inward.real > 0 > closing.inward.real and reach < 2.2 * min(opening.reach, closing.reach)
    between = (opening.at.real < atoms.real) & (atoms.real < closing.at.real)
    abreast = abs(atoms.imag - (opening.at + span / 2).imag) < reach + abs(span.imag) / 2 + 0.3 * unit
    return is_pair and abs(span.imag) < reach + 0.4 * span.real and bool((between & abreast).any())


def _strip_labels(glyphs: Sequence[tuple[Site, int]], draft: Draft) -> dict[tuple[Site, int], str]:
    """Takes brackets and their subscripts out of labels, and returns the subscripts."""
    spelt = {(site, k): _subscript_after(site, k) for site, k in glyphs}
    for site in dict.fromkeys(site for site, _ in glyphs):
        gone = {k + more for (own, k), text in spelt.items() if own is site for more in range(1 + len(text))}
        characters = tuple(character for k, character in enumerate(site.characters) if k not in gone)
        new = replace(site, characters=characters, mark=site.mark if characters else Mark.BRACKET)
        draft.sites[draft.sites.index(site)] = new
        draft.strokes += [site.characters[k].at + np.array([-0.2j, 0.2j]) * draft.unit for k in gone]

        def moved(end: End, old: Site = site, new: Site = new) -> End:
            return nearest_end(new, end.at) if end.site is old else end

        draft.bonds = [bond._replace(begin=moved(bond.begin), end=moved(bond.end)) for bond in draft.bonds]
    return spelt


def _subscript_after(site: Site, index: int) -> str:
    match = _SUBSCRIPT.match(site.text, index + 1)
    is_low = all(character.script != Script.SUPER for character in site.characters[index + 1 : index + 2])
    return match[0] if match and is_low and site.text[index] in ")]" else ""


def _drop_marks(strokes: Sequence[Stroke], draft: Draft) -> None:
    """A mark on a bracket is no atom: the bonds that meet at it are one. A level stump is found again in the ink."""
    for site in [site for site in draft.sites if site.mark in _ON_STROKE and strokes]:
        links = draft.links(site)
        distance = min(abs(stroke.path - site.at).min() for stroke in strokes)
        if distance > _ON_STROKE[site.mark] * draft.unit and (site.mark != Mark.BRACKET or len(links) != 2):
            continue
        if len(links) == 2:
            (bond, one), (other_bond, other) = links
            if site.mark == Mark.BRACKET or ((site.at - one.at) * (other.at - site.at).conjugate()).real > 0:
                draft.remove(site)
                draft.join(one, other, bond.kind, bond.confidence * other_bond.confidence)
        elif all(abs((far.at - site.at).imag) < _LEVEL * draft.unit for _, far in links) or site.mark == Mark.BRACKET:
            draft.remove(site)


def _next_along(line: Rect, x: float, way: int, draft: Draft) -> End:
    """The first atom on one side of a point of a level line; a new bare end if the line stops short of any."""
    start, tip = complex(x, line.centre.imag), complex(line.x1 if way > 0 else line.x0, line.centre.imag)
    ends = [
        nearest_end(site, start) for site in draft.sites if site.mark or draft.links(site) or site.text[0].isupper()
    ]
    reach = abs(tip - start) + 0.7 * draft.unit
    on = [
        end
        for end in ends
        if 0 < (end.at - start).real * way < reach and abs((end.at - start).imag) < _LEVEL * draft.unit
    ]
    if on:
        return min(on, key=lambda end: abs(end.at - start))
    draft.sites.append(Site(Mark.VERTEX, tip))
    return End(draft.sites[-1])
