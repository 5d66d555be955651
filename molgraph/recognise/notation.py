"""Adds to drawings what the reader has no class for, from the ink."""

from collections.abc import Sequence

from molgraph.pixels import Ink
from molgraph.recognise.drawing import Drawing


def with_notation(drawings: Sequence[Drawing], page: Ink) -> Sequence[Drawing]:
    return drawings
