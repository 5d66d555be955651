from functools import cache

import pytest

from molgraph.annotate.designations import TitleLine, names_in, number_in, read_title
from molgraph.networks import load_networks
from molgraph.reading import Reader, findings
from tests.drawing import canonical
from tests.text.leaf import ACID, ANILINE, PYRIDINE, Leaf

networks = cache(load_networks)
either_way = pytest.mark.parametrize("form", [Leaf.typeset, Leaf.scanned])


def labels(page):
    return {found.smiles: found.label for found in Reader(networks()).read_pages([page])[0].structures}


def expect(*wanted):
    return dict(zip(map(canonical, (ANILINE, PYRIDINE, ACID)), wanted, strict=False))


@either_way
def test_captions_go_to_the_drawing_over_them_and_never_to_the_one_under(form):
    leaf = Leaf()
    leaf.prose(72, 100)
    leaf.under("12a", leaf.put(ANILINE, 270, 140))
    leaf.under("(IV)", leaf.put(PYRIDINE, 270, 186))
    leaf.put(ACID, 270, 236)
    assert labels(form(leaf)) == expect("12a", "(IV)", None)


def test_numbers_over_their_drawings_are_not_taken_for_captions():
    leaf = Leaf()
    for row, smiles in enumerate((ANILINE, PYRIDINE, ACID)):
        leaf.write(f"Compound {row + 1}", 100, 134 + 58 * row)
        leaf.put(smiles, 100, 144 + 58 * row)
    assert labels(leaf.typeset()) == expect("Compound 1", "Compound 2", "Compound 3")


@either_way
def test_a_us_grant_has_labels_at_the_margin_and_line_numbers_beside_them(form):
    leaf = Leaf()
    for x in (76, 316):
        leaf.prose(x, 100, lines=5, columns=1)
    for count in range(5, 40, 5):
        leaf.centre(str(count), 306, 90 + 10 * count)
    leaf.write("(Ia)", 284, 186)
    leaf.put(ANILINE, 150, 190)
    leaf.put(PYRIDINE, 150, 292)
    leaf.write("7", 530, 186)
    leaf.put(ACID, 390, 190)
    assert labels(form(leaf)) == expect("(Ia)", None, "7")


@pytest.mark.parametrize(("form", "is_grid"), [(Leaf.typeset, False), (Leaf.scanned, True)])
def test_a_row_is_labelled_by_its_first_cell(form, is_grid):
    leaf = Leaf()
    for y in (120, 140, 200, 260, 320) if is_grid else (120, 140, 320):
        leaf.rule(90, y, 400, y)
    for x in (90, 140, 190, 330, 400) if is_grid else ():
        leaf.rule(x, 120, x, 320)
    leaf.write("No.", 100, 133)
    for row, (smiles, number) in enumerate(zip((ANILINE, PYRIDINE, ACID), ("I-27", "", "29"), strict=True)):
        leaf.put(smiles, 210, 150 + 60 * row)
        for text, x in ((number, 100), ("3", 160), ("85", 350)):
            leaf.write(text, x, 157 + 60 * row)
    assert labels(form(leaf)) == expect("I-27", None, "29")


def test_part_of_a_name_is_no_label():
    upwards = [TitleLine("dimethylnicotinonitrile"), TitleLine("", is_set_off=True)]
    assert read_title(upwards).label is None


@either_way
def test_a_heading_labels_the_drawing_under_it_and_not_a_step(form):
    leaf = Leaf()
    leaf.centre("Example 7", 306, 120)
    leaf.centre("Synthesis of 4-chloroaniline hydrochloride", 306, 134)
    leaf.write("[0123]", 72, 148)
    leaf.put(ANILINE, 280, 160)
    leaf.write("Step 1: Preparation of 6-methoxynicotinonitrile", 72, 225)
    leaf.put(PYRIDINE, 280, 240)
    leaf.centre("Example 8", 306, 300)
    leaf.prose(72, 316)
    assert labels(form(leaf)) == expect("Example 7", "6-methoxynicotinonitrile")


@pytest.mark.parametrize(("text", "label"), [("Compound 4", "Compound 4"), ("Example 4", None)])
def test_a_line_that_is_nearer_to_the_next_paragraph_goes_by_its_word(text, label):
    leaf = Leaf()
    box = leaf.put(ANILINE, 280, 140)
    leaf.centre(text, 300, box.y1 + 32)
    leaf.prose(72, box.y1 + 54)
    assert labels(leaf.typeset()) == expect(label)


def test_what_only_stands_near_is_no_label():
    leaf = Leaf()
    leaf.prose(72, 100)
    leaf.under("85%", leaf.put(ANILINE, 120, 160))
    leaf.write("[0042]", 72, 175)
    leaf.write("-continued", 350, 152)
    leaf.put(PYRIDINE, 340, 160)
    box = leaf.put(ACID, 280, 680)
    leaf.centre("14", 306, box.y1 + 16)
    assert labels(leaf.typeset()) == expect(None, None, None)


def test_a_fault_in_labelling_costs_no_structure_but_flags_it(monkeypatch, caplog):
    monkeypatch.setattr(findings, "find_labels", lambda *_: 1 / 0)
    leaf = Leaf()
    leaf.under("12a", leaf.put(ANILINE, 270, 140))
    assert labels(leaf.typeset()) == expect(None)
    assert "ZeroDivisionError" in caplog.text
    assert Reader(networks()).read_pages([leaf.typeset()])[0].structures[0].flags == ("low_confidence",)


@pytest.mark.parametrize(
    "text",
    ["12a", "(IV)", "IIa-13", "(Q-45)", "Example 7", "Ex. 3.1", "化合物1", "式(I)", "중간체 M", "AF-399/42017936"],
)
def test_numbers(text):
    assert number_in(text) == number_in(f"{text};") == text


@pytest.mark.parametrize(
    "text",
    [
        "[0123]",
        "85%",
        "3.5",
        "R1",
        "(R)",
        "(2S)",
        "H2O",
        "CF3",
        "2HCl",
        "12h",
        "Step 2",
        "FIG. 1",
        "TABLE 3",
        "-continued",
    ],
)
def test_no_numbers(text):
    assert number_in(text) is None


def test_a_name_is_mended_after_ocr_and_a_sentence_is_none():
    assert names_in(["1-methy1-2-( pyri-", "din-2-yl )ethanol"])[1] == "1-methyl-2-(pyridin-2-yl)ethanol"
    assert not names_in(["was added to 2-methylpyridine"])
    assert not names_in(["yl)ethanol"])
    assert not any(names_in([text]) for text in ("racemate", "C1-6 alkyl,", "R3为C1-10烷基取代的苯基,"))


def test_an_example_that_a_paragraph_cites_is_no_title():
    assert read_title([TitleLine("Example 7.")]).number == "Example 7"
    assert read_title([TitleLine("Example 7.", runs_on=True), TitleLine("as is described in")]).number is None
    assert read_title([TitleLine("It was made from the following:"), TitleLine("Example 7")]).number is None
