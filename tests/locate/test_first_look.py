import cv2
import numpy as np
import pytest

from molgraph.locate.ink import to_ink
from molgraph.locate.prose import windows
from molgraph.locate.rect import Rect
from tests.drawing import Paper, draw, trimmed

SENTENCE = "The mixture was stirred overnight, washed with brine, dried over magnesium sulfate and concentrated to give"


def prose(rows):
    paper = Paper(2400, 3000)
    for row in rows:
        paper.write(SENTENCE, 300, 300 + 50 * row, size=38)
    return paper


def looked_at(paper):
    small = cv2.resize(255 - paper.pixels, (800, 1000), interpolation=cv2.INTER_AREA)
    return [window.scaled(3) for window in windows(small)]


def test_running_text_and_blank_paper_are_passed_over():
    assert looked_at(prose(range(45))) == looked_at(prose([])) == []


@pytest.mark.parametrize("smiles", ["c1ccccc1O", "CCCCCCCO", "CC(C)=O", "C1CC1", "N#CC#CC#N", "c1ccc2cc3ccccc3cc2c1"])
def test_a_drawing_between_lines_of_text_is_looked_at_whole(smiles):
    paper = prose([*range(10), *range(14, 30)])
    box = Rect(*paper.put(smiles, 900, 830))
    [window] = looked_at(paper)
    assert window & box == box
    assert window.area < 500_000


def test_a_pale_stroke_and_a_highlight_on_a_typeset_page_are_still_put_right():
    page, drawing = prose(range(20)).pixels, trimmed(draw("c1ccccc1CCO"))
    height, width = drawing.shape
    page[2000 : 2000 + height, 400 : 400 + width] = 255 - (255 - drawing) // 5
    page[2500:2600, 400:900] = 200
    ink = to_ink(page)
    assert (ink[2000 : 2000 + height, 400 : 400 + width][drawing < 30] > 120).all()
    assert not ink[2500:2600, 400:900].any()
    np.testing.assert_array_equal(ink[:1500] > 128, page[:1500] < 127)
