"""Links the substituents in a table to their column and their core."""

from typing import NamedTuple

from molgraph.annotate.layout import Layout


class Cell(NamedTuple):
    variable: str | None
    core: int | None


def link_substituents(page: Layout) -> dict[int, Cell]:
    """By their index on the page. `verify.tables` finds them, since a cell changes what a drawing means."""
    index = {compound: number for number, compound in enumerate(page.compounds)}
    cells = {number: compound.cell for compound, number in index.items() if compound.cell}
    return {number: Cell(cell.variable, index[cell.core] if cell.core else None) for number, cell in cells.items()}
