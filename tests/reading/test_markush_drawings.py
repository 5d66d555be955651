"""Brackets, circles and notes, from pixels to structures."""

import numpy as np
import pytest

from molgraph.structure import Kind
from tests.drawing import Paper, canonical


def with_brackets(subscript):
    """Bromoethanol, with round brackets about one carbon."""
    paper = Paper(700, 400)
    paper.line((100, 200), (143, 175), (186, 200), (229, 175))
    paper.write("HO", 50, 188, 30)
    paper.write("Br", 233, 154, 30)
    paper.pen.arc((168, 180, 186, 220), 110, 250, 0, 2)
    paper.pen.arc((186, 180, 204, 220), -70, 70, 0, 2)
    paper.write(subscript, 206, 206, 24)
    return paper.pixels


def test_a_bracket_with_a_number_is_written_out(read):
    assert read(with_brackets("7")).smiles == canonical("OCCCCCCCCBr")


@pytest.mark.parametrize("subscript", ["n", "1-4", "8.5"])
def test_any_other_subscript_is_kept(read, subscript):
    assert read(with_brackets(subscript)).smiles == f"OCCBr |Sg:n:2:{subscript}:ht:::|"


def test_a_circled_letter_is_a_generic_ring(read):
    paper = Paper(700, 400)
    paper.put("CNC(=O)c1ccccc1", 250, 120)
    ys, xs = np.nonzero(paper.pixels < 100)
    x, y = xs.min() - 39, ys[xs.argmin()] - 22
    paper.pen.ellipse((x - 45, y - 45, x + 45, y + 45), outline=0, width=2)
    paper.pen.text((x, y), "B", 0, font_size=30, anchor="mm")
    structure = read(paper.pixels)
    assert (structure.smiles, structure.kind) == ("*NC(=O)c1ccccc1 |$B;;;;;;;;;$|", Kind.MARKUSH)
