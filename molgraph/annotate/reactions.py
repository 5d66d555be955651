"""Groups the drawings of a scheme into reactions."""

from molgraph.annotate.layout import Layout
from molgraph.findings import Reaction
from molgraph.structure import Role


def find_reactions(page: Layout) -> list[Reaction]:
    return []


def roles(reactions: list[Reaction]) -> dict[int, Role]:
    return {}
