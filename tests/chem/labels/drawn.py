"""A notation for labels with their bonds.

`^` raises the next glyph and `_` lowers it; a digit after a letter or bracket is lowered by itself. A bond is written
in braces after the glyph that it touches, as its side and order: `O{<}CH3`, `H3CO{>}`, `N{<2}OH`, `CH3C{v}HCH3`.
"""

import re

from rdkit import Chem

from molgraph.chem.labels import Abbreviations, Glyph, Link, Side, parse_label
from molgraph.recognise.classes import Script

SIDES = {"<": Side.LEFT, ">": Side.RIGHT, "^": Side.ABOVE, "v": Side.BELOW}
SCRIPTS = {"^": Script.SUPER, "_": Script.SUB, "~": Script.BASE}


def draw(notation):
    """Glyphs and links. A label with no bond in braces gets one from the left."""
    glyphs, links = [], []
    for side, order, mark, char in re.findall(r"\{(.)(\d?)\}|([_^~]?)(.)", notation):
        if side:
            links.append(Link(len(glyphs) - 1, int(order or 1), SIDES[side]))
        else:
            counts = char.isdigit() and any(not glyph.char.isdigit() for glyph in glyphs)
            glyphs.append(Glyph(char, SCRIPTS.get(mark, Script.SUB if counts else Script.BASE)))
    return tuple(glyphs), tuple(links or [Link(0, 1, Side.LEFT)])


def read(notation, abbreviations=None):
    """The label, and its SMILES with a star on each bond, numbered if there are several."""
    glyphs, links = draw(notation)
    label = parse_label(glyphs, links, abbreviations or Abbreviations.load())
    assert len(label.atom_glyphs) == label.mol.GetNumAtoms()
    assert all(0 <= glyph < len(glyphs) for glyph in label.atom_glyphs)
    mol = Chem.RWMol(label.mol)
    for number, (link, anchor) in enumerate(zip(links, label.anchors, strict=True), 1):
        star = Chem.Atom(0)
        star.SetIsotope(number if len(links) > 1 else 0)
        mol.AddBond(anchor, mol.AddAtom(star), Chem.BondType.values[link.order])
    Chem.SanitizeMol(mol, catchErrors=True)
    smiles = Chem.MolToSmiles(mol)
    return label, Chem.CanonSmiles(smiles) if Chem.MolFromSmiles(smiles) else smiles
