"""Where the atoms go: RDKit's layout, with the liberties that people take."""

import cmath
import math

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor

from molgraph.synthetic.cages import in_perspective
from molgraph.synthetic.dice import Dice, turn
from molgraph.synthetic.geometry import clearance, direction
from molgraph.synthetic.molecule import Molecule
from molgraph.synthetic.sketch import Unreadable
from molgraph.synthetic.style import Style


def lay_out(mol: Chem.Mol, style: Style, dice: Dice) -> tuple[Molecule, bool]:
    """Also says whether chains run straight, as in a written formula."""
    cage = in_perspective(mol, dice)
    rdDepictor.Compute2DCoords(mol, coordMap=cage, useRingTemplates=not cage and not dice.chance(0.2))
    rings = mol.GetRingInfo().AtomRings()
    molecule = Molecule(mol, rings[0][0] if rings and dice.chance(0.6) else 0)
    straight = not cage and bool(molecule.branches) and (style.typed or dice.chance(0.17))
    if straight:
        _straighten(molecule, dice)
    _disturb(molecule, dice)
    if molecule.branches and dice.chance(0.2 if cage else 0.07):
        _turn_inwards(molecule, dice)
    if dice.chance(0.5):
        molecule.points = molecule.points.conj()
    set_down(molecule, style, dice, straight)
    return molecule, straight


def set_down(molecule: Molecule, style: Style, dice: Dice, straight: bool = False) -> None:
    """Turns and scales it onto the paper. Nothing here changes its stereo."""
    points = molecule.points
    if straight:
        spine = max(molecule.branches, key=lambda branch: min(len(branch.atoms), len(points) - len(branch.atoms)))
        points = points / direction(molecule.step(spine)) * dice.weighted({1: 5, -1: 5, 1j: 1})
    else:
        first, second, *_ = dice.one_of(molecule.bonds)
        askew = math.degrees(cmath.phase(points[second] - points[first])) % 30
        steps = dice.one_of((0, 0, 6, 6, -1, 1, dice.whole(0, 11)))
        points = points * (dice.heading() if dice.chance(0.125) else turn(30 * steps - askew))
    if dice.chance(0.2):
        points = points * dice.between(0.85, 1.1) + points.conj() * dice.between(-0.12, 0.12)  # Stretched.
    if dice.chance(0.9 if style.by_hand else 0.2):
        points = points + dice.scatter(len(points)) * dice.between(0.01, 0.06)
    molecule.points = points * style.bond
    if is_crowded(molecule, style.bond, style.width):
        raise Unreadable


def is_crowded(molecule: Molecule, bond: float = 1, width: float = 0.05) -> bool:
    """Whether atoms nearly coincide, or one lies on a bond that is not its own."""
    points = molecule.points
    close = np.count_nonzero(abs(points[:, None] - points) < 0.27 * bond) > len(points)
    return bool(close or clearance(points, molecule.ends) < 0.09 * bond + width)


def _straighten(molecule: Molecule, dice: Dice) -> None:
    for way_in in molecule.branches:
        onward = sorted((b for b in molecule.branches if b.base == way_in.tip), key=lambda b: -len(b.atoms))
        if onward and not molecule.atoms[way_in.tip].cyclic and len(onward) <= 3 and not dice.chance(0.07):
            side = 1j * dice.sign()
            turns = (turn(60), turn(-60)) if len(onward) == 2 and dice.chance(0.25) else (1, side, -side)
            for branch, rotation in zip(onward, turns, strict=False):
                molecule.swing(branch, rotation * direction(molecule.step(way_in) / molecule.step(branch)))


def _disturb(molecule: Molecule, dice: Dice) -> None:
    rate, stub = dice.weighted({0: 5, 0.08: 4, 0.3: 1}), dice.between(0.35, 0.65) * dice.chance(0.06)
    for branch in molecule.branches:
        base = molecule.atoms[branch.base]
        if dice.chance(rate / 2):
            molecule.swing(branch, turn(dice.one_of((30, -30, dice.normal(20)))))
        elif dice.chance(rate / 2):
            molecule.lengthen(branch, dice.span({(-0.35, 0.6): 8, (0.6, 3): 1}))
        if stub and len(branch.atoms) == 1 and len(base.neighbours) > 2 and not base.cyclic:
            molecule.lengthen(branch, -stub)
        if len(base.neighbours) == 2 and not (base.saturated or base.hydrogens) and dice.chance(0.15):
            molecule.swing(branch, turn(60 * dice.sign()))  # Azides, isocyanates and alkynes drawn bent.


def _turn_inwards(molecule: Molecule, dice: Dice) -> None:
    """Sends a small substituent across other bonds."""
    tried = [dice.one_of(molecule.branches) for _ in range(3)]
    branch = min(tried, key=lambda branch: len(branch.atoms) - 2 * molecule.atoms[branch.base].cyclic)
    molecule.swing(branch, turn(180 + dice.normal(35)))
    molecule.lengthen(branch, dice.span({(-0.3, 0): 1, (0.5, 1.8): 1}))
