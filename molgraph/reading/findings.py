"""From the parts that were read on a sheet to its findings."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from molgraph.annotate.checks import Check, check_page
from molgraph.annotate.labels import find_labels
from molgraph.annotate.layout import Layout
from molgraph.annotate.places import find_places
from molgraph.annotate.reactions import find_scheme
from molgraph.annotate.sections import find_headings
from molgraph.annotate.tables import link_substituents
from molgraph.annotate.wording import heed_wording
from molgraph.chem.labels import Abbreviations
from molgraph.errors import MolgraphError
from molgraph.findings import Findings, Heading, Scheme
from molgraph.flags import Flag
from molgraph.reading.sheet import Sheet
from molgraph.structure import Role
from molgraph.text import PageText
from molgraph.verify.compound import Compound
from molgraph.verify.context import Context
from molgraph.verify.part import Part

logger = logging.getLogger(__name__)

type _Words = tuple[list[str | None], list[Check]]
"""Each drawing's label, and its check against the text."""


def conclude(
    sheet: Sheet, parts: Sequence[Part], text: PageText, abbreviations: Abbreviations, single: bool
) -> Findings:
    """Reads the text around the parts, and puts them together in its light."""
    if not parts:
        return Findings([], headings=[] if single else _or_else([Heading(None)], find_headings, text, []))
    context = Context(text, parts, abbreviations, single)
    compounds = _in_rows(context.compounds())
    if single:
        return Findings([sheet.structure(compound) for compound in compounds])
    page = Layout(context.left, context.unit, compounds, context.furniture, context.text)
    each, boxes = range(len(compounds)), [compound.box for compound in compounds]
    scheme = _or_else(Scheme(), find_scheme, page, sheet.as_displayed)
    cells, roles = link_substituents(page), scheme.roles
    unread: _Words = [None for _ in each], [Check() for _ in each]
    labels, checks = words = _or_else(unread, _read_words, page, roles)
    if words is unread:  # They might have spoken against any drawing.
        for compound in compounds:
            compound.flags.add(Flag.LOW_CONFIDENCE)
    structures = [
        replace(
            sheet.structure(compound),
            label=label or check.label,
            role=roles.get(index),
            text_check=check.outcome,
            text_evidence=check.evidence,
            variable=cells[index].variable if index in cells else None,
        )
        for index, (compound, label, check) in enumerate(zip(compounds, labels, checks, strict=True))
    ]
    headings = _or_else([Heading(None, tuple(each))], find_headings, page.text, boxes)
    return Findings(structures, scheme, headings, {index: cell.core for index, cell in cells.items()})


def _read_words(page: Layout, roles: Mapping[int, Role]) -> _Words:
    """What they say may change a compound."""
    places = find_places(page, roles)
    labels, titles = find_labels(page, places)
    heed_wording(page, places, titles)
    return labels, check_page(page, places, titles)


def _or_else[T, **P](nothing: T, annotate: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A fault in one annotation must not cost a page its structures."""
    try:
        return annotate(*args, **kwargs)
    except MolgraphError, MemoryError:
        raise
    except Exception:
        logger.warning("A page is left without the result of %s.", annotate.__name__, exc_info=True)
        return nothing


def _in_rows(compounds: Sequence[Compound]) -> list[Compound]:
    """Reading order. A row is all that begins above the middle of its topmost drawing."""
    rows: list[list[Compound]] = []
    for compound in sorted(compounds, key=lambda compound: compound.box.y0):
        if rows and compound.box.y0 < rows[-1][0].box.centre.imag:
            rows[-1].append(compound)
        else:
            rows.append([compound])
    return [compound for row in rows for compound in sorted(row, key=lambda compound: compound.box.x0)]
