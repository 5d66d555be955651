"""Groups the drawings of a scheme into reactions."""

from collections.abc import Callable

from molgraph.annotate.layout import Layout
from molgraph.findings import Scheme
from molgraph.locate.rect import Rect
from molgraph.structure import Box


def find_scheme(page: Layout, as_displayed: Callable[[Rect], Box]) -> Scheme:
    return Scheme()
