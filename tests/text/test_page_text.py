import numpy as np
import pytest

from molgraph.locate.rect import Rect
from molgraph.networks import load_speller
from molgraph.reading.sheet import Sheet
from molgraph.text.short import read_short
from tests.text.leaf import Leaf


def text_of(page, turns=0):
    text = Sheet.of_page(page).turned(turns).text(load_speller(), None)
    return text, Rect.around(text.ink > 100)


@pytest.mark.parametrize(("rotation", "turns"), [(0, 0), (90, 1), (180, 2), (270, 3)])
def test_words_lie_on_their_ink_when_the_page_is_set_upright(rotation, turns):
    leaf = Leaf()
    leaf.write(["Example 7", "12 mg"], 100, 200)
    leaf.page.set_rotation(rotation)
    text, inked = text_of(leaf.typeset(), turns)
    assert text.is_typeset
    assert [line.text for line in text.lines] == ["Example 7", "12 mg"]
    assert text.read([inked, inked.moved(900)]) == ["Example 7\n12 mg", None]


def test_a_narrow_digit_is_found_in_the_layer():
    leaf = Leaf()
    leaf.write("1", 100, 200, "helv")
    text, inked = text_of(leaf.typeset())
    assert text.in_layer(inked) == "1"


@pytest.mark.parametrize("is_hidden", [True, False])
def test_a_scans_layer_does_not_overrule_its_ink(is_hidden):
    printed, scan = Leaf(), Leaf()
    printed.write("(IIa)", 100, 200)
    scan.page.insert_text((100, 200), "(lla)", fontsize=9, render_mode=3 * is_hidden)
    scan.page.insert_image(scan.page.rect, pixmap=printed.page.get_pixmap(dpi=300, colorspace="gray"))
    text, inked = text_of(scan.typeset())
    assert not text.is_typeset
    assert (text.in_layer(inked), read_short(text, inked)) == ("(lla)", "(IIa)")


@pytest.mark.parametrize("font", ["tiro", "tibo", "helv"])
def test_numbers_are_spelt_without_a_layer_or_ocr(font):
    numbers, leaf = ["11", "II", "(1)", "(I)", "(iv)", "108", "I-36b", "Example 90"], Leaf()
    for row, number in enumerate(numbers):
        leaf.write(number, 100, 24 * row + 16, font, size=10)
    text, _ = text_of(leaf.scanned())
    assert [read_short(text, Rect(0, 100 * row, 900, 100 * row + 100)) for row in range(len(numbers))] == numbers


def test_other_scripts_and_specks_are_not_spelt():
    leaf = Leaf()
    leaf.write("化合物", 100, 200, "china-s")
    text, inked = text_of(leaf.scanned())
    text.ink[:30, :60] = 255 * (np.random.default_rng(0).random((30, 60)) > 0.6)
    assert [read_short(text, box) for box in (inked, Rect(0, 0, 60, 30), Rect(0, 99, 60, 130))] == [""] * 3
