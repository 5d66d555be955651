"""Schemes are drawn with boxes for molecules, as grouping looks at nothing else of them."""

from types import SimpleNamespace

import numpy as np
import pytest

from molgraph.annotate.arrows import find_arrows
from molgraph.annotate.reactions import find_scheme
from molgraph.demo import write_corpus
from molgraph.findings import NEXT_PAGE, NOT_READ, PREVIOUS_PAGE
from molgraph.locate.furniture import find_furniture
from molgraph.locate.rect import Rect
from molgraph.networks import load_networks
from molgraph.reading import Reader
from molgraph.sources import list_sources, open_document
from molgraph.text import PageText
from tests.drawing import Paper

UNIT = 30
_NAMES = {NEXT_PAGE: "next", PREVIOUS_PAGE: "previous", NOT_READ: "?"}


class Sketch(Paper):
    """Points are complex numbers."""

    def __init__(self, width=1600, height=1400):
        super().__init__(width, height)
        self.boxes = []

    def drawings(self, *centres, width=200):
        self.boxes += [Rect.sized(at.real - width / 2, at.imag - 60, width, 120) for at in centres]

    def stroke(self, *points, width=2):
        self.pen.line([(at.real, at.imag) for at in points], 0, width)

    def arrow(self, *points, head="filled"):
        tip, way = points[-1], (points[-1] - points[-2]) / abs(points[-1] - points[-2])
        barbs = tip - way * (18 + 6j), tip - way * (18 - (0 if head == "half" else 6j))
        if head == "dashed":
            for start in np.arange(0, abs(tip - points[0]) - 20, 18):
                self.stroke(points[0] + way * start, points[0] + way * (start + 10))
        else:
            self.stroke(*points)
        if head == "open":
            self.stroke(barbs[0], tip, barbs[1])
        else:
            self.pen.polygon([(at.real, at.imag) for at in (tip, *barbs)], 0)

    def plus(self, at):
        self.stroke(at - 8, at + 8, width=1)
        self.stroke(at - 8j, at + 8j, width=1)

    def prose(self, y, left=190, right=1430):
        for top in range(y, y + 100, 24):
            self.write("The mixture was stirred and poured on ice. " * 4, left, top, 20)
            self.pen.rectangle((right, top, self.image.width, top + 26), 255)

    def scheme(self):
        ink, compounds = 255 - self.pixels, [SimpleNamespace(box=box) for box in self.boxes]
        page = SimpleNamespace(ink=ink, unit=UNIT, compounds=compounds, text=PageText(ink))
        return find_scheme(SimpleNamespace(**vars(page), furniture=find_furniture(ink, UNIT)), lambda box: box)

    def reactions(self):
        """With a ! where the grouping is in doubt."""
        return {
            ">".join(
                ",".join(str(_NAMES.get(k, k)) for k in side) for side in (one.reactants, one.reagents, one.products)
            )
            + "!" * (one.confidence < 0.8)
            for one in self.scheme().reactions
        }


@pytest.mark.parametrize(
    ("head", "degrees"),
    [
        *((head, degrees) for head in ("filled", "open", "half") for degrees in (0, 1, 35, 90, 180, 250)),
        *(("dashed", degrees) for degrees in (0, 90, 180)),
    ],
)
def test_an_arrow_is_found_with_its_ends(head, degrees):
    sketch, half = Sketch(300, 300), 80 * np.exp(1j * np.radians(degrees))
    sketch.arrow(150 + 150j - half, 150 + 150j + half, head=head)
    [arrow] = find_arrows(255 - sketch.pixels, UNIT)
    assert (arrow.tail, arrow.tip) == pytest.approx((150 + 150j - half, 150 + 150j + half), abs=5)
    assert arrow.kind == ("dashed" if head == "dashed" else "solid")


def test_two_opposed_arrows_are_an_equilibrium():
    sketch = Sketch(300, 300)
    sketch.arrow(200 + 156j, 60 + 156j, head="half")
    sketch.arrow(60 + 146j, 200 + 146j, head="half")
    [arrow] = find_arrows(255 - sketch.pixels, UNIT)
    assert (arrow.kind, round(arrow.way.real)) == ("equilibrium", 1)


def test_rules_brackets_wedges_and_text_are_no_arrows():
    sketch = Sketch(700, 500)
    sketch.stroke(20 + 30j, 600 + 30j)
    sketch.stroke(40 + 60j, 25 + 60j, 25 + 200j, 40 + 200j)
    sketch.stroke(100 + 60j, 100 + 200j, 300 + 200j)
    sketch.pen.polygon([(400, 100), (460, 93), (460, 107)], 0)
    sketch.write("Synthesis of 1-methylindole - - - 1111", 30, 250, 24)
    sketch.stroke(30 + 275j, 400 + 275j)
    sketch.arrow(300 + 400j, 400 + 400j)
    sketch.arrow(300 + 400j, 200 + 400j)
    assert find_arrows(255 - sketch.pixels, UNIT) == []


def test_a_row_of_specks_is_no_arrow():
    ink = np.zeros((200, 300), np.uint8)
    ink[100, [100, 101, 103, 104, 106, 107]] = 255
    assert find_arrows(ink, 35) == []


def test_steps_in_a_row_turn_down_and_come_back():
    sketch = Sketch()
    sketch.drawings(250 + 400j, 520 + 400j, 960 + 400j, 1350 + 400j, 1350 + 800j, 860 + 800j, 400 + 1050j)
    sketch.drawings(740 + 320j, 1270 + 600j, width=120)
    sketch.plus(385 + 400j)
    sketch.arrow(650 + 400j, 830 + 400j)
    sketch.arrow(1090 + 400j, 1220 + 400j)
    sketch.arrow(1350 + 500j, 1350 + 710j)
    sketch.arrow(1220 + 800j, 1000 + 800j)
    sketch.arrow(860 + 890j, 860 + 1050j, 540 + 1050j)
    assert sketch.reactions() == {"0,1>7>2", "2>>3", "3>8>4", "4>>5", "5>>6"}


def test_a_scheme_wraps_onto_the_next_row_column_and_page():
    sketch = Sketch()
    sketch.prose(180, 190, 786)
    sketch.prose(900, 834, 1430)
    sketch.drawings(300 + 400j, 450 + 560j, 560 + 720j, 940 + 300j)
    sketch.plus(440 + 400j)
    for tail in (590 + 560j, 680 + 720j, 1070 + 300j):
        sketch.arrow(tail, tail + 100)
    sketch.drawings(1100 + 1200j, 1300 + 500j)
    sketch.arrow(1230 + 1200j, 1330 + 1200j)
    assert sketch.reactions() == {"0,1>>2", "2>>3", "3>>5", "4>>next"}


def test_a_plus_sign_at_the_foot_of_a_page_waits_for_the_next():
    sketch = Sketch()
    sketch.prose(180)
    sketch.drawings(800 + 1200j)
    sketch.plus(950 + 1200j)
    assert (sketch.scheme().opening, sketch.scheme().closing) == ((), (0, NEXT_PAGE))


def test_a_scheme_does_not_wrap_over_prose():
    sketch = Sketch()
    sketch.drawings(800 + 250j, 500 + 700j)
    sketch.arrow(500 + 250j, 660 + 250j)
    sketch.arrow(940 + 250j, 1100 + 250j)
    sketch.prose(400)
    assert sketch.reactions() == {"previous>>0", "0>>?"}


def test_an_arrow_that_points_at_an_atom_is_no_reaction():
    sketch = Sketch()
    sketch.drawings(800 + 500j)
    sketch.arrow(700 + 600j, 740 + 545j)
    assert sketch.reactions() == set()


def test_a_page_opens_on_the_right_if_its_arrows_point_left():
    sketch = Sketch()
    sketch.drawings(500 + 250j, 1000 + 250j)
    sketch.arrow(860 + 250j, 640 + 250j)
    assert sketch.scheme().opening == (1,)


def test_what_is_only_named_or_has_no_plus_sign_is_in_doubt():
    sketch = Sketch()
    sketch.drawings(300 + 300j, 1000 + 300j, 300 + 700j, 750 + 700j, 1020 + 700j)
    sketch.plus(440 + 300j)
    sketch.write("PhCOCl", 490, 285, 26)
    sketch.arrow(640 + 300j, 860 + 300j)
    sketch.prose(450)
    sketch.arrow(440 + 700j, 610 + 700j)
    assert sketch.reactions() == {"0,?>>1", "2>>3,4!"}


def test_a_drawn_reagent_that_was_not_read_is_missing_and_text_is_not():
    sketch = Sketch()
    sketch.drawings(300 + 400j, 760 + 400j, 1220 + 400j)
    sketch.arrow(440 + 400j, 620 + 400j)
    sketch.arrow(900 + 400j, 1080 + 400j)
    sketch.stroke(*(530 + 350j + UNIT * np.exp(1j * np.radians(range(30, 391, 60)))))
    sketch.write("Pd(OAc)2", 940, 365, 22)
    assert sketch.reactions() == {"0>?>1", "1>>2"}


def test_a_page_that_is_read_gives_its_reactions_with_their_text_and_roles(tmp_path):
    [source] = list_sources([str(write_corpus(tmp_path)[1])])
    with open_document(source) as document:
        [found] = Reader(load_networks()).read_pages([document.page(2)])
    steps = [(one.reactants, one.products, one.text_above, one.text_below) for one in found.scheme.reactions]
    assert steps == [((0,), (1,), "reduction", None), ((1,), (2,), "acylation", None)]
    assert [structure.role for structure in found.structures] == ["reactant", "intermediate", "product", None]
    assert found.structures[0].box.x1 < found.scheme.reactions[0].box.x0 < found.structures[1].box.x0
