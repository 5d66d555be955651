"""Links the substituents in a table to their column and their core."""

from typing import NamedTuple

from molgraph.annotate.layout import Layout


class Cell(NamedTuple):
    variable: str | None
    core: int | None


def link_substituents(page: Layout) -> dict[int, Cell]:
    return {}
