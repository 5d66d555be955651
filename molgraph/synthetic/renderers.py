"""Drawings by RDKit and Indigo. Their SVG shows where each glyph went, and the molecule tells which it is."""

import re
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pymupdf
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from molgraph.recognise.classes import USUAL_CAP, Mark, Script
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.faithful import wedged
from molgraph.synthetic.geometry import Points, direction
from molgraph.synthetic.layout import is_crowded
from molgraph.synthetic.lettering import Glyph, way_out
from molgraph.synthetic.molecule import RDKIT_BOND, Atom, Molecule
from molgraph.synthetic.sketch import Sketch, Unreadable
from molgraph.synthetic.style import Style

_CAPS = {"rdkit": 0.33, "indigo": 0.28}
"""The height of their capitals, in bonds."""


def has_indigo() -> bool:
    return find_spec("indigo") is not None


def render(mol: Chem.Mol, style: Style, dice: Dice, exact: bool) -> Sketch:
    """`mol` is laid out and wedged. Unless `exact`, only the ink matters, and every atom is marked as a vertex."""
    style.bond = style.unit * (USUAL_CAP / _CAPS[style.renderer]) ** 0.5
    style.cap, style.width = style.bond * _CAPS[style.renderer], dice.one_of((2, 2, 3, 4))
    style.margin, style.tinted = style.cap / 4, False
    molecule, methyls = wedged(mol), dice.chance(0.4)
    if exact and is_crowded(molecule):
        raise Unreadable
    svg, at = (_rdkit if style.renderer == "rdkit" else _indigo)(mol, molecule, style, methyls)
    with pymupdf.open(stream=svg.encode(), filetype="svg") as document:
        picture, paths = document[0].get_pixmap(colorspace=pymupdf.csGRAY), document[0].get_cdrawings()
    ink = 255 - np.frombuffer(picture.samples, np.uint8).reshape(picture.h, picture.w)
    sketch = Sketch(style)
    sketch.glyphs.append(Glyph("", Script.BASE, complex(picture.w, picture.h) / 2, picture.w, picture.h, ink))
    boxes = [path["rect"] for path in paths if path["type"] == "f"]
    shapes = [Glyph("", Script.BASE, complex(x0 + x1, y0 + y1) / 2, x1 - x0, y1 - y0, ink) for x0, y0, x1, y1 in boxes]
    labels = _labels(molecule, at, shapes, methyls) if exact else {}
    sites = [
        sketch.mark_label(labels[atom], point) if atom in labels else [sketch.mark(point, Mark.VERTEX)]
        for atom, point in enumerate(at.tolist())
    ]
    for first, second, kind, _ in molecule.bonds:
        along = direction(at[second] - at[first])
        start, end = (
            at[atom] + way * way_out(labels.get(atom, [[]])[0], at[atom], way, style)
            for atom, way in ((first, along), (second, -along))
        )
        sketch.join((sites[first], sites[second]), start, end, kind)
    return sketch


def _rdkit(mol: Chem.Mol, molecule: Molecule, style: Style, methyls: bool) -> tuple[str, Points]:
    drawer = rdMolDraw2D.MolDraw2DSVG(-1, -1)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.prepareMolsBeforeDrawing, options.explicitMethyl, options.flagCloseContactsDist = False, methyls, -1
    options.scalingFactor, options.bondLineWidth, options.maxFontSize = style.bond / RDKIT_BOND, style.width, -1
    drawer.DrawMolecule(mol)
    drawer.FinishDrawing()
    at = [complex(*drawer.GetDrawCoords(atom)) for atom in range(len(molecule.atoms))]
    return drawer.GetDrawingText(), np.array(at)


@cache
def _indigo_session() -> tuple[Any, Any]:
    from indigo import Indigo
    from indigo.renderer import IndigoRenderer

    session = Indigo()
    renderer = IndigoRenderer(session)
    session.setOption("ignore-stereochemistry-errors", True)
    for option, value in {"output-format": "svg", "stereo-style": "none", "valences-visible": False}.items():
        session.setOption(f"render-{option}", value)
    return session, renderer


def _indigo(mol: Chem.Mol, molecule: Molecule, style: Style, methyls: bool) -> tuple[str, Points]:
    from indigo import IndigoException

    session, renderer = _indigo_session()
    session.setOption("render-bond-length", round(style.bond))
    session.setOption("render-bond-line-width", style.width / 2.5)
    session.setOption("render-label-mode", "terminal-hetero" if methyls else "hetero")
    try:
        svg = renderer.renderToString(session.loadMolecule(Chem.MolToMolBlock(mol)))
        # It draws in mean bond lengths from the corner of the atoms' box, under one transformation.
        scale, _, _, _, x, y = map(float, re.findall(r"matrix\((.*?)\)", svg)[0].split(","))
    except (IndigoException, IndexError) as error:
        raise Unreadable from error
    points = molecule.points / abs(np.diff(molecule.points[molecule.ends])).mean()
    return svg, (points - complex(points.real.min(), points.imag.min())) * scale + complex(x, y)


def _labels(molecule: Molecule, at: Points, shapes: list[Glyph], methyls: bool) -> dict[int, list[list[Glyph]]]:
    if any(atom.isotope or abs(atom.charge) > 1 for atom in molecule.atoms):
        raise Unreadable
    written = {
        index: atom
        for index, atom in enumerate(molecule.atoms)
        if atom.symbol != "C" or atom.charge or len(atom.neighbours) <= methyls
    }
    counts = {i: len(atom.symbol) + min(atom.hydrogens, 2) + abs(atom.charge) for i, atom in written.items()}
    owned: dict[int, list[Glyph]] = {index: [] for index in written}
    for shape in shapes[len(shapes) - sum(counts.values()) :]:  # Both draw the labels last.
        owned[min(written, key=lambda index: abs(at[index] - shape.centre))].append(shape)
    if any(len(owned[index]) != count for index, count in counts.items()):
        raise Unreadable
    return {index: _rows(atom, at[index], owned[index]) for index, atom in written.items()}


def _rows(atom: Atom, point: complex, glyphs: list[Glyph]) -> list[list[Glyph]]:
    """The smallest glyphs are the charge and the count; of the rest, the symbol is nearest to the atom."""
    small = [("-" if atom.charge < 0 else "+", Script.SUPER)] * abs(atom.charge)
    small += [(str(atom.hydrogens), Script.SUB)] * (atom.hydrogens > 1)
    glyphs = sorted(glyphs, key=lambda glyph: glyph.height)
    for glyph, (char, script) in zip(glyphs, small, strict=False):
        glyph.char, glyph.script = char, script
    letters = sorted(glyphs[len(small) :], key=lambda glyph: abs(glyph.centre - point))
    symbol = sorted(letters[: len(atom.symbol)], key=lambda glyph: glyph.centre.real)
    for glyph, char in zip(symbol + letters[len(symbol) :], atom.symbol + "H", strict=False):
        glyph.char = char
    last, glyphs = letters[-1], sorted(glyphs, key=lambda glyph: glyph.centre.real)
    if not atom.hydrogens or abs((last.centre - point).imag) < last.height / 2:
        return [glyphs]
    if atom.charge:  # Which row the sign belongs to is anyone's guess.
        raise Unreadable
    return [symbol, [glyph for glyph in glyphs if glyph is last or glyph.script is Script.SUB]]
