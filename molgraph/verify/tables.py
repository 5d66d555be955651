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

_VARIABLE = re.compile(r"R[\da-e']|^-?(R|[AEGJLMQTUVWXYZ]|Ar|Het|Cy|Ring[A-Z])[\d']{0,2}[a-e]?-?$")
_OVER_ITS_RULE = 2.5
_LARGEST_SUBSTITUENT = 24
_ANY_DUMMY = Chem.MolFromSmarts("[#0D1]")


def headings_over(part: Part, furniture: Furniture) -> list[Rect]:
    """The phrases that might head the column of a drawing that might be a substituent."""
    if not part.drawing.bare_ends:
        return []
    unit, box = part.drawing.unit, part.box
    rules = [rule for rule in furniture.rules_across(box) if rule.y0 < box.y0]
    return [
        phrase
        for phrase in furniture.phrases
        if box.x0 - unit < phrase.centre.real < box.x1 + unit
        and any(0 <= rule.y0 - phrase.y1 < _OVER_ITS_RULE * unit for rule in rules)
    ]


def is_substituent(compound: Compound, page: Sequence[Compound], notes: Sequence[Note], furniture: Furniture) -> bool:
    """A drawing with a bare bond is one if an R heads its column, or its table hangs under a core that it lacks."""
    part = compound.parts[0]
    rules = [rule for rule in furniture.rules_across(part.box) if rule.y0 < part.box.y0]
    if not part.drawing.bare_ends or not rules or Flag.MARKUSH in part.flags:
        return False
    headings = headings_over(part, furniture)
    if any(note.box in headings and _VARIABLE.search(note.label.text) for note in notes):
        return True
    if not part.mol or part.mol.GetNumAtoms() > _LARGEST_SUBSTITUENT:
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
    scaffold = Chem.DeleteSubstructs(core.mol, _ANY_DUMMY)
    return scaffold.GetNumAtoms() > 5 and mol.HasSubstructMatch(Chem.AdjustQueryProperties(scaffold, options))
