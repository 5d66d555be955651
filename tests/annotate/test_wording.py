from functools import cache

import pytest

from molgraph.flags import Flag
from molgraph.networks import load_networks
from molgraph.reading import Reader
from tests.drawing import canonical
from tests.text.leaf import Leaf

reader = cache(lambda: Reader(load_networks()))
either_way = pytest.mark.parametrize("form", [Leaf.typeset, Leaf.scanned])
CHIRAL, BASE = "C[C@H]1CCCC[C@@H]1Nc1ccc(Cl)cc1", "NCCc1ccccc1"


def read(page):
    """The kind of its stereo group, if any, and its flags."""
    [structure] = reader().read_pages([page])[0].structures
    smiles, _, group = structure.smiles.partition(" |")
    assert canonical(smiles.replace("@", "")) in (canonical(CHIRAL.replace("@", "")), canonical(BASE))
    return group[:1], structure.flags


def wanted(group):
    return group, (Flag.STEREO_NOTE,) * bool(group)


@either_way
@pytest.mark.parametrize(
    ("prefix", "group"),
    [
        ("rac-", "&"),
        ("(±)-", "&"),
        ("Racemic ", "&"),
        ("(1RS,2SR)-", "&"),
        ("rel-", "o"),
        ("(1R*,2S*)-", "o"),
        ("(1R,2S)-", ""),
    ],
)
def test_a_title_can_say_that_the_wedges_are_not_absolute(form, prefix, group):
    leaf = Leaf()
    leaf.centre("Example 7", 306, 120)
    leaf.centre(f"{prefix}4-chloro-N-(2-methylcyclohexyl)-", 306, 134)
    leaf.centre("benzenamine", 306, 145)
    leaf.write("[0123]", 72, 160)
    leaf.put(CHIRAL, 270, 190)
    assert read(form(leaf)) == wanted(group)


def test_the_example_before_says_nothing():
    leaf = Leaf()
    leaf.write("The racemic mixture was separated on a chiral column, which gave the title compound.", 72, 120)
    leaf.centre("Example 8", 306, 150)
    leaf.put(CHIRAL, 270, 170)
    assert read(leaf.typeset()) == wanted("")


@either_way
def test_a_caption_can_say_so(form):
    leaf = Leaf()
    box = leaf.put(CHIRAL, 270, 150)
    leaf.under("Compound 12", box)
    leaf.under("(racemic mixture of trans isomers)", box, 1)
    assert read(form(leaf)) == wanted("&")


@either_way
@pytest.mark.parametrize(
    ("smiles", "heading", "cell", "outcome"),
    [
        (CHIRAL, "Stereo", "racemic", wanted("&")),
        (CHIRAL, "IC50", "12 ± 3", wanted("")),
        (BASE, "Salt form", "TFA", ("", (Flag.UNCLEAR_SALT,))),
        (BASE, "Salt", "free base", ("", ())),
        (BASE, "Eluent", "TFA", ("", ())),
    ],
)
def test_a_cell_in_its_row_can_give_its_stereo_or_its_salt(form, smiles, heading, cell, outcome):
    leaf = Leaf()
    for y in (120, 140, 230):
        leaf.rule(90, y, 460, y)
    for text, x, y in (("No.", 100, 133), (heading, 360, 133), ("1", 100, 175), (cell, 360, 175)):
        leaf.write(text, x, y)
    leaf.put(smiles, 170, 155)
    assert read(form(leaf)) == outcome
