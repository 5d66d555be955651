"""From the parts that were read on each sheet to its findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from molgraph.annotate.layout import Layout
from molgraph.annotate.reactions import find_scheme
from molgraph.annotate.sections import find_headings
from molgraph.annotate.tables import link_substituents
from molgraph.chem.labels import Abbreviations
from molgraph.findings import Findings
from molgraph.networks import Networks
from molgraph.reading.sheet import Sheet
from molgraph.recognise.supergraph import Supergraph
from molgraph.text import Ocr
from molgraph.verify.compound import Compound
from molgraph.verify.context import Context
from molgraph.verify.part import Part


def conclude(
    parts: Mapping[Sheet, Sequence[Part]],
    networks: Networks,
    abbreviations: Abbreviations,
    ocr: Ocr | None,
    single: bool,
) -> list[Findings]:
    """Reads the text around the parts, and puts them together in its light."""
    contexts = {sheet: Context(sheet.ink, found, abbreviations, single) for sheet, found in parts.items() if found}
    slates = {sheet: context.slate.picture() for sheet, context in contexts.items() if context.slate}
    graphs = dict(zip(slates, networks.recognise(list(slates.values())) if slates else (), strict=True))
    return [_findings(sheet, contexts.get(sheet), graphs.get(sheet), ocr, single) for sheet in parts]


def _findings(
    sheet: Sheet, context: Context | None, graph: Supergraph | None, ocr: Ocr | None, single: bool
) -> Findings:
    text = sheet.text(ocr)
    if context is None:
        return Findings([], headings=[] if single else find_headings(sheet.ink, text, []))
    compounds = _in_rows(context.compounds(graph, text))
    structures = [sheet.structure(compound) for compound in compounds]
    if single:
        return Findings(structures)
    page = Layout(context.left, context.unit, compounds, context.furniture, context.notes, text)
    scheme, cells = find_scheme(page, sheet.as_displayed), link_substituents(page)
    for index, role in scheme.roles.items():
        structures[index] = replace(structures[index], role=role)
    for index, cell in cells.items():
        structures[index] = replace(structures[index], variable=cell.variable)
    headings = find_headings(sheet.ink, text, [compound.box for compound in compounds])
    return Findings(structures, scheme, headings, {index: cell.core for index, cell in cells.items()})


def _in_rows(compounds: Sequence[Compound]) -> list[Compound]:
    """Reading order. A row is all that begins above the middle of its topmost drawing."""
    rows: list[list[Compound]] = []
    for compound in sorted(compounds, key=lambda compound: compound.box.y0):
        if rows and compound.box.y0 < rows[-1][0].box.centre.imag:
            rows[-1].append(compound)
        else:
            rows.append([compound])
    return [compound for row in rows for compound in sorted(row, key=lambda compound: compound.box.x0)]
