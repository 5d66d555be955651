"""From the parts that were read on each sheet to its findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from molgraph.annotate.checks import check
from molgraph.annotate.labels import Labels
from molgraph.annotate.layout import Layout
from molgraph.annotate.places import find_places
from molgraph.annotate.reactions import find_scheme
from molgraph.annotate.sections import find_headings
from molgraph.annotate.tables import link_substituents
from molgraph.chem.labels import Abbreviations
from molgraph.findings import Findings
from molgraph.networks import Networks
from molgraph.reading.sheet import Sheet
from molgraph.recognise.notes import Slate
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
    graphs = _recognise({sheet: context.slate for sheet, context in contexts.items()}, networks)
    compounds = {sheet: _in_rows(context.compounds(graphs.get(sheet))) for sheet, context in contexts.items()}
    if single:
        return [Findings([sheet.structure(compound) for compound in compounds.get(sheet, ())]) for sheet in parts]
    pages = {sheet: _Page(sheet, context, compounds[sheet]) for sheet, context in contexts.items()}
    graphs = _recognise({sheet: page.labels.slate for sheet, page in pages.items()}, networks)
    return [
        pages[sheet].findings(graphs.get(sheet)) if sheet in pages else Findings(headings=find_headings(text, []))
        for sheet, text in texts.items()
    ]


def _recognise(slates: Mapping[Sheet, Slate | None], networks: Networks) -> dict[Sheet, Supergraph]:
    pictures = {sheet: slate.picture() for sheet, slate in slates.items() if slate}
    return dict(zip(pictures, networks.recognise(list(pictures.values())) if pictures else (), strict=True))


class _Page:
    """Labels are looked for once the reactions are known, since what stands by an arrow is no label."""

    def __init__(self, sheet: Sheet, context: Context, compounds: Sequence[Compound]) -> None:
        self.sheet = sheet
        self.layout = Layout(context.left, context.unit, compounds, context.furniture, context.notes, context.text)
        self.scheme = find_scheme(self.layout, sheet.as_displayed)
        self.places = find_places(self.layout, self.scheme.roles)
        self.labels = Labels(self.layout, self.places)

    def findings(self, spelling: Supergraph | None) -> Findings:
        page, cells, roles = self.layout, link_substituents(self.layout), self.scheme.roles
        structures = []
        for index, (label, title) in enumerate(self.labels.read(spelling)):
            checked = check(page.compounds[index], self.places[index], title, page.text)
            structure = replace(
                self.sheet.structure(page.compounds[index]),
                label=label or (title.label if checked.is_by_title else None),
                role=roles.get(index),
                text_check=checked.outcome,
                text_evidence=checked.evidence,
                variable=cells[index].variable if index in cells else None,
            )
            structures.append(structure)
        headings = find_headings(page.text, [compound.box for compound in page.compounds])
        return Findings(structures, self.scheme, headings, {index: cell.core for index, cell in cells.items()})


def _in_rows(compounds: Sequence[Compound]) -> list[Compound]:
    """Reading order. A row is all that begins above the middle of its topmost drawing."""
    rows: list[list[Compound]] = []
    for compound in sorted(compounds, key=lambda compound: compound.box.y0):
        if rows and compound.box.y0 < rows[-1][0].box.centre.imag:
            rows[-1].append(compound)
        else:
            rows.append([compound])
    return [compound for row in rows for compound in sorted(row, key=lambda compound: compound.box.x0)]
