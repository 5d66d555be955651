"""Adds to drawings what the reader has no class for: repeats, generic rings, hollow wedges and open bonds."""

from collections.abc import Sequence

from molgraph.pixels import Ink
from molgraph.recognise.brackets import may_have_brackets, read_brackets
from molgraph.recognise.circles import read_circles, ring_names
from molgraph.recognise.classes import Mark
from molgraph.recognise.doubles import mend_double_bonds, mend_partial_bonds, mend_wavy_bonds
from molgraph.recognise.draft import Draft
from molgraph.recognise.drawing import Drawing
from molgraph.recognise.ends import attachments
from molgraph.recognise.wedges import mend_wedges


def with_notation(drawings: Sequence[Drawing], page: Ink) -> Sequence[Drawing]:
    """Repeats and rings are looked for only where the graph has a sign of any."""
    if not any(drawing.bonds for drawing in drawings):
        return drawings
    for drawing in (drawing for drawing in drawings if drawing.bonds):
        mend_wedges(drawing, page)
        mend_double_bonds(drawing, page)
        mend_partial_bonds(drawing, page)
        mend_wavy_bonds(drawing, page)
    draft = Draft(drawings, page)
    read_circles(draft, [site for drawing in drawings for site in ring_names(drawing)])
    if likely := [drawing for drawing in drawings if drawing.bonds and may_have_brackets(drawing)]:
        read_brackets(draft, likely)
    _drop_stubs(draft)
    drawings = draft.drawings() if draft.strokes else drawings
    for drawing in drawings:
        for site in attachments(drawing, page):
            site.mark, site.is_small = Mark.ATTACHMENT, True
    return drawings


def _drop_stubs(draft: Draft) -> None:
    """A bond may run on beyond the wavy line that cuts it."""
    marks = [(site, drawing) for drawing in draft.original for site in drawing.sites if site.mark == Mark.ATTACHMENT]
    for site in (site for site, drawing in marks if len(drawing.neighbours[site]) > 1):
        ends = [far.site for _, far in draft.links(site)]
        stubs = [end for end in ends if end.mark == Mark.VERTEX and len(draft.links(end)) == 1]
        for stub in stubs if len(ends) == len(stubs) + 1 else ():
            draft.remove(stub)
