from types import SimpleNamespace

import numpy as np
import pytest

from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.locate.regions import Region
from molgraph.reading.cases import Case
from molgraph.reading.orientation import find_turns
from molgraph.reading.sheet import Sheet
from molgraph.verify.vote import Reading
from tests.sketch import chain, compound, site, sketch


def reading(*labels):
    sites = [site(50 + 40 * k + 20j * (k % 2), text) for k, text in enumerate(labels)]
    return Reading("voter", compound(sketch(sites, *chain(len(sites)))).parts)


@pytest.mark.parametrize(("last", "is_in_one_piece", "turns"), [("", True, None), ("", False, 2), ("Br", True, 2)])
def test_a_d_is_turned_into_a_cl_only_if_it_is_in_two_pieces_or_another_label_agrees(last, is_in_one_piece, turns):
    def read(cases, _):
        for trial in cases:
            trial.readings.append(reading("Cl", "", "O", last) if trial.sheet.turns == 2 else Reading("voter", []))

    pixels = np.full((99, 220), 255, np.uint8)
    pixels[14:27, 165:175] = 0
    pixels[:, 168] |= 0 if is_in_one_piece else 255
    sheet = Sheet.of(pixels)
    case = Case(sheet, Region(Rect.of(sheet.ink), 28), [reading("", "O", "", "D")])
    assert find_turns([case], SimpleNamespace(read=read)).get(sheet) == turns
    assert case.flags == {Flag.DISAGREEMENT}
