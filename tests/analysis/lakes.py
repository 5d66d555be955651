"""Writes lakes of given molecules, with no Ray and no networks."""

import datetime
import io
from dataclasses import replace
from hashlib import sha256

from PIL import Image
from rdkit import Chem
from rdkit.Chem import rdDepictor

from molgraph import Flag, Lake, Structure
from molgraph.chem.identity import identify, write
from molgraph.findings import Findings, Heading, Reaction, Scheme, Section
from molgraph.lake.records import Contents, DocumentRow
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from molgraph.structure import Box, Kind, Vote
from tests.drawing import draw

PARACETAMOL = "CC(=O)Nc1ccc(O)cc1"
PHENACETIN = "CCOc1ccc(NC(C)=O)cc1"
ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
CAFFEINE = "Cn1c(=O)c2c(ncn2C)n(C)c1=O"
ANILIDES = "*Oc1ccc(NC(*)=O)cc1"
UNRESOLVED = Structure(None, 0.0, (Flag.INVALID_VALENCE,))


def drawn(smiles, *flags, **fields):
    """A structure as the reader would give it. One with a * is a Markush drawing."""
    mol = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    written, crop = write(mol), io.BytesIO()
    Image.fromarray(draw(smiles.split()[0], bond=24)).save(crop, "PNG")
    flags += (Flag.MARKUSH,) * ("*" in smiles)
    confidence = 0.55 if flags else 0.99
    read = {"kind": Kind.MARKUSH} if "*" in smiles else identify(written.mol)._asdict()
    read |= {"molblock": written.molblock, "crop_png": crop.getvalue()}
    read |= {"readings": (Vote("zoom 1", written.smiles, confidence, flags),)}
    return Structure(written.smiles, confidence, flags, **read | fields)


def acetylation():
    """A page of claims on which aminophenol 6 gives paracetamol 7."""
    said = {"text_check": "confirmed", "text_evidence": "m/z 152"}
    steps = [
        drawn("Nc1ccc(O)cc1", label="6", role="reactant"),
        drawn(PARACETAMOL, label="Example 7", role="product", **said),
    ]
    return Findings(steps, Scheme([Reaction((0,), (1,), text_above="Ac2O")]), [Heading(Section.CLAIMS, (0, 1))])


def slot(number):
    """The box of one of ten places down a page."""
    return Box(0.1, number / 10, 0.6, number / 10 + 0.08)


def write_lake(place, patents, model="model", title="A title", metadata=None):
    """`patents` has each number's pages. A page is a list of SMILES or structures, findings, or None if it failed."""
    with open_writer(Store(place), Run("run", model, "abbreviations", reread=True)) as writer:
        for number, pages in patents.items():
            digest = sha256(number.encode()).hexdigest()
            facts = {"office": number[:2], "publication_date": datetime.date(2020, 1, 2), "page_count": len(pages)}
            document = DocumentRow(f"{number}.pdf", 1, "stamp", metadata or {}, digest, number, title=title, **facts)
            for page in writer.admit(document):
                writer.add(digest, _contents(page, pages[page - 1]))
        writer.commit()
    return Lake(place)


def id_of(lake, smiles):
    [row] = lake.sql("select structure_id from structures where smiles = ?", [Chem.CanonSmiles(smiles)]).to_pylist()
    return row["structure_id"]


def _contents(page, drawings):
    if drawings is None:
        return Contents.failed([page], "torn")
    findings = drawings if isinstance(drawings, Findings) else Findings(drawings)
    contents, structures = Contents(), [drawn(one) if isinstance(one, str) else one for one in findings.structures]
    placed = [replace(one, box=slot(at)) if one.box == UNRESOLVED.box else one for at, one in enumerate(structures)]
    contents.add_page(page, 850, 1100, replace(findings, structures=placed))
    return contents
