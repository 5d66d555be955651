"""Notices substituents in a table. They are often drawn with a bare bond, and would pass for methyl compounds."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from rdkit import Chem

from molgraph.chem import markush
from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.text import Note
from molgraph.verify.compound import Cell, Compound
from molgraph.verify.part import Part

_NAME = re.compile(r"(R|[AEGJLMQTUVWXYZ]|Ar|Het|Cy|Ring[A-Z])[\d']{0,2}[a-e]?")
_VARIABLE = re.compile(rf"R[\da-e']|^-?{_NAME.pattern}-?$|^\({_NAME.pattern}\)[a-z]$|(?i:ubst.t)")
_DECORATION = re.compile(r"^[-(]|(-|\)[a-z])$")  # of -L- and (R1)n
_LEGIBLE = 0.8
_OVER_ITS_RULE = 2.5
_LARGEST_SUBSTITUENT = 24
_END_DUMMY = Chem.MolFromSmarts("[#0D1]")


def headings_over(part: Part, furniture: Furniture) -> list[Rect]:
    """Over each rule above a drawing, the phrases that are in its column or nearest to it."""
    unit, box, found = part.drawing.unit, part.box, []

    def offset(phrase: Rect) -> float:
        return max(0, box.x0 - phrase.x1, phrase.x0 - box.x1)

    for rule in furniture.rules_over(box):
        row = [phrase for phrase in furniture.phrases if 0 <= rule.y0 - phrase.y1 < _OVER_ITS_RULE * unit]
        nearest = min(map(offset, row), default=0)
        found += [phrase for phrase in row if offset(phrase) == nearest < 4 * unit]
    return found


def find_cells(page: Sequence[Compound], notes: Sequence[Note], furniture: Furniture) -> None:
    """Gives each substituent in a table its cell, and flags it as a fragment."""
    for compound in page:
        compound.cell = _cell(compound, page, notes, furniture)
        if compound.cell:
            compound.flags.add(Flag.FRAGMENT)


def _cell(compound: Compound, page: Sequence[Compound], notes: Sequence[Note], furniture: Furniture) -> Cell | None:
    """It is one if a variable heads its column, or if it has an open bond and its table hangs under a core it lacks."""
    part = compound.parts[0]
    rules, is_marked = furniture.rules_over(part.box), Flag.FRAGMENT in part.flags
    if not rules or (Flag.MARKUSH in part.flags and not is_marked):
        return None
    cores = _cores_over(Rect.union(rules), page)
    headings = list(_headings(part, notes, furniture))
    for core, name in product(cores, (name for name, _ in headings)):
        if bonds := _variables(core).get(name):
            return Cell(name, core, bonds)
    if names := [name for name, is_sure in headings if is_sure or part.drawing.bare_ends]:
        return Cell(names[0], None, None) if _NAME.fullmatch(names[0]) else Cell(None, next(iter(cores), None), None)
    is_small = part.mol is not None and part.mol.GetNumAtoms() <= _LARGEST_SUBSTITUENT
    is_open = is_marked or (is_small and bool(part.drawing.bare_ends))
    if not is_open or not cores or (part.mol and any(_holds_core(part.mol, core.parts[0]) for core in cores)):
        return None
    return Cell(None, cores[0], None)


def _cores_over(table: Rect, page: Sequence[Compound]) -> list[Compound]:
    """Nearest first."""
    cores = [
        other
        for other in page
        if other.parts[0].flags & {Flag.MARKUSH, Flag.FRAGMENT} == {Flag.MARKUSH}
        if other.box.y1 < table.y1 and table.x0 < other.box.centre.real < table.x1
    ]
    return sorted(cores, key=lambda core: -core.box.y1)


def _variables(core: Compound) -> dict[str, int]:
    """With the number of bonds of each."""
    mol = core.parts[0].mol
    return {markush.label_of(atom): atom.GetDegree() for atom in markush.dummies(mol)} if mol else {}


def _headings(part: Part, notes: Sequence[Note], furniture: Furniture) -> Iterator[tuple[str, bool]]:
    """The variables over its column, nearest first, and whether each is surely read."""
    boxes = headings_over(part, furniture)
    for note in sorted((note for note in notes if note.box in boxes), key=lambda note: -note.box.y0):
        if _VARIABLE.search(words := note.text.replace(" ", "")):
            yield _DECORATION.sub("", words), note.confidence > _LEGIBLE


def _holds_core(mol: Chem.Mol, core: Part) -> bool:
    """Whether a molecule is a whole example of a Markush drawing. A tiny core would be found in anything."""
    if not core.mol:
        return False
    options = Chem.AdjustQueryParameters.NoAdjustments()
    options.makeDummiesQueries = options.makeBondsGeneric = True
    scaffold = Chem.DeleteSubstructs(core.mol, _END_DUMMY)
    return scaffold.GetNumAtoms() > 5 and mol.HasSubstructMatch(Chem.AdjustQueryProperties(scaffold, options))
