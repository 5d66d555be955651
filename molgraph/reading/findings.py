"""From the parts that were read on each sheet to its findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from molgraph.annotate.checks import check_page
from molgraph.annotate.labels import find_labels
from molgraph.annotate.layout import Layout
from molgraph.annotate.places import find_places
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
    texts = {sheet: sheet.text(ocr) for sheet in parts}
    contexts = {sheet: Context(texts[sheet], found, abbreviations, single) for sheet, found in parts.items() if found}
    slates = {sheet: context.slate.picture() for sheet, context in contexts.items() if context.slate}
    graphs = dict(zip(slates, networks.recognise(list(slates.values())) if slates else (), strict=True))
    return [
        _findings(sheet, contexts[sheet], graphs.get(sheet))
        if sheet in contexts
        else Findings([], headings=[] if single else find_headings(text, []))
        for sheet, text in texts.items()
    ]


def _findings(sheet: Sheet, context: Context, graph: Supergraph | None) -> Findings:
    compounds = _in_rows(context.compounds(graph))
    if context.single:
        return Findings([sheet.structure(compound) for compound in compounds])
    page = Layout(context.left, context.unit, compounds, context.furniture, context.notes, context.text)
    scheme, cells = find_scheme(page, sheet.as_displayed), link_substituents(page)
    places = find_places(page, roles := scheme.roles)
    labels, titles = find_labels(page, places)
    checks = check_page(page, places, titles)  # which may change a compound, so it comes first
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
    headings = find_headings(page.text, [compound.box for compound in compounds])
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
