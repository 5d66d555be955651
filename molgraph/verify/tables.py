"""Notices substituents in a table. They are often drawn with a bare bond, and would pass for methyl compounds."""

import re
from collections.abc import Sequence

from rdkit import Chem

from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.recognise.notes import Note
from molgraph.verify.compound import Compound
from molgraph.verify.part import Part

_VARIABLE = re.compile(r"R[\da-e']|^-?(R|[AEGJLMQTUVWXYZ]|Ar|Het|Cy|Ring[A-Z])[\d']{0,2}[a-e]?-?$|(?i:ubst.t)")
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


def is_substituent(compound: Compound, page: Sequence[Compound], notes: Sequence[Note], furniture: Furniture) -> bool:
    """It is one if a variable heads its column, or if it has a bare bond and its table hangs under a core it lacks."""
    part = compound.parts[0]
    rules, headings = furniture.rules_over(part.box), headings_over(part, furniture)
    if not rules or Flag.MARKUSH in part.flags:
        return False
    if any(note.box in headings and _VARIABLE.search(note.label.text) for note in notes):
        return True
    if not part.drawing.bare_ends or not part.mol or part.mol.GetNumAtoms() > _LARGEST_SUBSTITUENT:
        return False
    table = Rect.union(rules)
    cores = [
        core
        for other in page
        if Flag.MARKUSH in (core := other.parts[0]).flags and core.box.y1 < table.y1
        if table.x0 < core.box.centre.real < table.x1
    ]
    return bool(cores) and not any(_holds_core(part.mol, core) for core in cores)


def _holds_core(mol: Chem.Mol, core: Part) -> bool:
    """Whether a molecule is a whole example of a Markush drawing. A tiny core would be found in anything."""
    if not core.mol:
        return False
    options = Chem.AdjustQueryParameters.NoAdjustments()
    options.makeDummiesQueries = options.makeBondsGeneric = True
    scaffold = Chem.DeleteSubstructs(core.mol, _END_DUMMY)
    return scaffold.GetNumAtoms() > 5 and mol.HasSubstructMatch(Chem.AdjustQueryProperties(scaffold, options))
