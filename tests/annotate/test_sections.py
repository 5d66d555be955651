import numpy as np
import pytest

from molgraph.annotate.sections import find_headings
from molgraph.locate.rect import Rect
from molgraph.sources import TextLayer
from molgraph.sources.page import Word
from molgraph.structure import Box
from molgraph.text import PageText

FILLER = "The mixture was stirred for an hour and poured on ice"
DRAWINGS = [Rect.sized(x, y, 200, 50) for y in (200, 800) for x in (200, 600)]
"""High on the left and right, and low on the left and right."""


def headings(*lines):
    """Each line is its left edge, top edge and width on a page of 1,000 pixels, and its text."""
    words = []
    for number, (x, y, width, text) in enumerate(lines):
        edges = np.linspace(x, x + width, len(text.split()) + 1) / 1000
        for left, right, word in zip(edges, edges[1:], text.split(), strict=False):
            words.append(Word(Box(left, y / 1000, right, (y + 12) / 1000), word, number))
    found = find_headings(PageText(np.zeros((1000, 1000), np.uint8), TextLayer(words)), DRAWINGS)
    return [(heading.section, sorted(heading.drawings), heading.is_guess) for heading in found]


def prose(*columns):
    return [(x, y, width, FILLER) for x, width in columns for y in range(300, 400, 20)]


@pytest.mark.parametrize(
    ("line", "section"),
    [
        *((line, "claims") for line in ("Claims", "What is claimed is :", "We claim:", "Patentansprüche", "청구항 14")),
        *((line, "claims") for line in ("Revendications", "(57)【特許請求の範囲】")),
        *((line, "description") for line in ("BACKGROUND OF THE INVENTION", "[0012] The acid", "【\uff10042】")),
        *((line, "figures") for line in ("【図１】", "도면")),
        *((line, None) for line in ("INTERNATIONAL SEARCH REPORT", "CERTIFICATE OF CORRECTION")),
    ],
)
def test_a_heading_takes_the_drawings_below_it(line, section):
    assert headings(*prose((120, 780)), (120, 500, 200, line)) == [(section, [2, 3], False)]


@pytest.mark.parametrize(
    "line", ["claims.", "claims", "Claims 1 to 4 are", "【図１】断面図", "1. Add the acid to the stirred flask"]
)
def test_running_text_is_no_heading(line):
    assert headings(*prose((120, 780)), (120, 500, 200, line)) == []


@pytest.mark.parametrize(("x", "claimed"), [(120, [1, 2, 3]), (520, [3])])
def test_two_columns_are_read_one_after_the_other(x, claimed):
    found = headings(*prose((120, 370), (520, 370)), (x, 500, 200, "The invention claimed is:"))
    assert found == [("claims", claimed, False)]


def test_a_first_claim_with_no_heading_is_a_guess():
    found = headings(*prose((120, 780)), (120, 500, 700, "1. A compound of the following formula"))
    assert found == [("claims", [2, 3], True)]


@pytest.mark.parametrize(
    ("line", "section"),
    [
        ("May 5, 2099 Sheet 2 of 9", "figures"),
        ("FIG. 3A", "figures"),
        ("说 明 书 附 图", "figures"),
        ("权 利 要 求 书", "claims"),
        ("(12) Patent (21) (22) (51) (54) (57) ABSTRACT", "abstract"),
    ],
)
def test_some_lines_speak_for_their_whole_page_and_no_further(line, section):
    assert headings((300, 900, 400, line)) == [(section, [0, 1, 2, 3], False), (None, [], False)]


def test_a_page_with_no_text_layer_may_be_anything():
    assert headings() == [(None, [0, 1, 2, 3], False)]
