"""The graph is a bare ring, as the reader gave it. The ink may show more."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from molgraph.networks import load_speller
from molgraph.recognise.classes import Edge
from molgraph.verify.ink import audit
from molgraph.verify.numbering import atom_numbers
from tests.sketch import UNIT, hexagon, inked, site, sketch

CENTRE = 200 + 150j
RING = [(k, (k + 1) % 6) for k in range(6)]


def ring():
    sites = hexagon(CENTRE)
    return sketch(sites, *RING), inked([one.at for one in (*sites, sites[0])])


@pytest.mark.parametrize(("dash", "way"), [(2j, 1), (3, 1), (2j, np.exp(-0.5j))])
def test_a_missed_hashed_or_dashed_bond_is_stray_ink(dash, way):
    drawing, page = ring()
    assert not audit(drawing, page, []).strays
    for along in range(10, 36, 8):
        ends = drawing.sites[1].at + way * (along + np.array([-dash, dash]) / 2)
        cv2.line(page, *[(round(end.real), round(end.imag)) for end in ends], 255)
    assert audit(drawing, page, []).strays


def test_scattered_specks_are_no_bond():
    drawing, page = ring()
    for at in drawing.sites[1].at + np.array([12, 20 - 14j, 24 + 13j]):
        cv2.circle(page, (round(at.real), round(at.imag)), 1, 255, cv2.FILLED)
    assert not audit(drawing, page, []).strays


@pytest.mark.parametrize("is_ruled", [True, False])
def test_what_lies_beyond_a_rule_belongs_to_the_next_cell(is_ruled):
    drawing, page = ring()
    x, y = round(drawing.sites[1].at.real), round(drawing.sites[1].at.imag)
    cv2.rectangle(page, (x + 16, y - 6), (x + 26, y + 6), 255, 2)
    if is_ruled:
        cv2.line(page, (x + 12, 0), (x + 12, len(page)), 255)
    found = audit(drawing, page, [])
    assert bool(found.strays or found.marginalia) != is_ruled


@pytest.mark.parametrize("has_inner_line", [True, False])
def test_a_rule_is_not_the_second_line_of_a_double_bond(has_inner_line):
    drawing, page = ring()
    index = max(range(6), key=lambda k: (drawing.bonds[k].begin.at + drawing.bonds[k].end.at).real)
    drawing.bonds[index] = drawing.bonds[index]._replace(kind=Edge.DOUBLE)
    x, y = round(drawing.bonds[index].begin.at.real), round(CENTRE.imag)
    cv2.line(page, (x + 11, 0), (x + 11, len(page)), 255)
    if has_inner_line:
        cv2.line(page, (x - 6, y - 9), (x - 6, y + 9), 255)
    assert bool(audit(drawing, page, []).strays) != has_inner_line


def numbered(texts, label=""):
    """Twice the size, so that the digits can be read."""
    sites = [site(2 * one.at) for one in hexagon(CENTRE)]
    page = Image.fromarray(cv2.resize(ring()[1], None, fx=2, fy=2))
    for one, text in zip(sites, texts, strict=False):
        at = one.at + 0.4 * (one.at - 2 * CENTRE)
        ImageDraw.Draw(page).text((at.real, at.imag), text, 255, anchor="mm", font_size=27)
    if label:
        sites.append(site(sites[0].at - 24j - 22, label))
    drawing = sketch(sites, *RING)
    drawing.unit = 2 * UNIT
    return drawing, np.array(page)


def test_atom_numbers_explain_their_ink():
    drawing, page = numbered(["2", "3", "4", "5", "7"])
    assert audit(drawing, page, []).marginalia
    drawing.numbers = atom_numbers(drawing, page, load_speller())
    found = audit(drawing, page, [])
    assert len(drawing.numbers) == 5 and not found.marginalia and not found.strays


@pytest.mark.parametrize(
    ("texts", "label", "count"), [("23", "", 0), ("2222", "", 0), ("2345R", "", 4), ("2345", "R", 3)]
)
def test_a_few_digits_letters_and_the_index_of_a_label_are_no_atom_numbers(texts, label, count):
    assert len(atom_numbers(*numbered(texts, label), load_speller())) == count
