"""What the reader tells apart. The weights depend on the order of these classes, and on `UNIT`."""

import string
from enum import IntEnum

UNIT = 28.0
"""Pixels to the unit at the reader's input. A drawing's unit is sqrt(bond length * capital height / USUAL_CAP)."""
USUAL_CAP = 0.48
"""The height of a capital, in bond lengths."""


class Mark(IntEnum):
    """A keypoint that is not a glyph. The classes after these are the `GLYPHS`."""

    NONE = 0
    VERTEX = 1
    ATTACHMENT = 2
    FLOATING = 3
    """The free end of a bond that may join any atom of a ring."""
    BRACKET = 4


GLYPHS = string.ascii_letters + string.digits + "()[]+-='*,"
NODE_CLASSES = len(Mark) + len(GLYPHS)


class Script(IntEnum):
    BASE = 0
    SUB = 1
    SUPER = 2


class Edge(IntEnum):
    """What lies between two keypoints. A wedge or hash is narrow at the first, a reversed one at the second."""

    NONE = 0
    SINGLE = 1
    DOUBLE = 2
    TRIPLE = 3
    AROMATIC = 4
    WEDGE = 5
    WEDGE_REVERSED = 6
    HASH = 7
    HASH_REVERSED = 8
    WAVY = 9
    BOLD = 10
    HASHED = 11
    """Hashes of equal width."""
    DASHED = 12
    CROSSED = 13
    """A double bond that may be either E or Z."""
    PARTIAL = 14
    """A line with a dashed one beside it: a bond that may be single or double."""
    TEXT = 15
    """Neighbouring glyphs in a row."""
    STACK = 16
    """An atom and a row that belongs to it, such as the H under an N."""

    @property
    def order(self) -> int:
        return _ORDERS.get(self, 1)

    @property
    def reversed(self) -> Edge:
        """The same edge, seen from its other end."""
        return _REVERSED.get(self, self)


_ORDERS = {Edge.DOUBLE: 2, Edge.CROSSED: 2, Edge.TRIPLE: 3}
_REVERSED = {
    Edge.WEDGE: Edge.WEDGE_REVERSED,
    Edge.WEDGE_REVERSED: Edge.WEDGE,
    Edge.HASH: Edge.HASH_REVERSED,
    Edge.HASH_REVERSED: Edge.HASH,
}
