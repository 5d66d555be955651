"""The tables of the lake. Each column carries its description into the Parquet files."""

import pyarrow as pa

FORMAT = 1
"""Raised whenever an earlier release would misread or damage what this one writes."""


def described(*columns: tuple[str, pa.DataType, str]) -> pa.Schema:
    return pa.schema(pa.field(name, kind, metadata={"description": text}) for name, kind, text in columns)


_TEXT, _COUNT, _REAL = pa.string(), pa.int32(), pa.float64()
_VOTE = pa.struct({"voter": _TEXT, "smiles": _TEXT, "confidence": _REAL, "flags": pa.list_(_TEXT)})

_DOCUMENT_ID = "document_id", _TEXT, "Identifies the document. For one that was read, the start of its SHA-256."
_STRUCTURE_ID = "structure_id", _TEXT, "Identifies the drawing: its document, page and place in reading order."
_PATENT_NUMBER = "patent_number", _TEXT, "The publication number, as in US-9259003-B2. Null if unknown."
_PAGE = "page", _COUNT, "The page's number, from 1."
_MODEL = "model", _TEXT, "The hash of the weights that read it."
_RUN_ID = "run_id", _TEXT, "The extraction that wrote the row, which is also the name of its MLflow run."

DOCUMENTS = described(
    _DOCUMENT_ID,
    ("source", _TEXT, "The URL of the file, with the archive member."),
    ("size", pa.int64(), "The source's size in bytes."),
    ("stamp", _TEXT, "The source's ETag or modification time."),
    ("sha256", _TEXT, "The hash of the source's bytes. Null if it could not be opened."),
    _PATENT_NUMBER,
    ("number_source", _TEXT, "Where the publication number was found."),
    ("publication_date", pa.date32(), "The date of publication. Null if unknown."),
    ("title", _TEXT, "The title. Null if unknown."),
    ("metadata", pa.map_(_TEXT, _TEXT), "The further columns of the manifest that named the source."),
    ("page_count", _COUNT, "The number of pages. Null if the source could not be opened."),
    ("status", _TEXT, "ok, partial (some pages failed), failed, or skipped (no document, or a duplicate)."),
    ("error", _TEXT, "Why the status is not ok. Null for a duplicate."),
    ("duplicate_of", _TEXT, "The document_id under which the same bytes were read."),
    _MODEL,
    ("abbreviations", _TEXT, "The hash of the abbreviation table that it was read with."),
    _RUN_ID,
)
PAGES = described(
    _DOCUMENT_ID,
    _PAGE,
    ("width", _COUNT, "The width in pixels, as decoded. Null if the page failed."),
    ("height", _COUNT, "The height in pixels, as decoded. Null if the page failed."),
    ("status", _TEXT, "ok or failed."),
    ("error", _TEXT, "Why the page failed."),
    ("structure_count", _COUNT, "The number of drawings found: 0 on a page with none, null if the page failed."),
)
STRUCTURES = described(
    _STRUCTURE_ID,
    _DOCUMENT_ID,
    _PATENT_NUMBER,
    _PAGE,
    ("x0", _REAL, "The drawing's left edge, as a fraction of the page's width."),
    ("y0", _REAL, "The drawing's top edge, as a fraction of the page's height from its top."),
    ("x1", _REAL, "The drawing's right edge, as a fraction of the page's width."),
    ("y1", _REAL, "The drawing's bottom edge, as a fraction of the page's height from its top."),
    ("kind", _TEXT, "molecule, markush, fragment (has an attachment point) or polymer."),
    ("status", _TEXT, "accepted (no flag), review (a reading with flags) or unresolved (no valid reading)."),
    ("flags", pa.list_(_TEXT), "The reasons why the structure is not accepted."),
    ("confidence", _REAL, "How sure the reader is of the whole structure, from 0 to 1."),
    ("smiles", _TEXT, "Canonical SMILES with salts. CXSMILES for kinds other than molecule. Null if unresolved."),
    ("inchi", _TEXT, "The standard InChI. Only a molecule has one."),
    ("inchi_key", _TEXT, "The standard InChIKey."),
    ("parent_inchi_key", _TEXT, "The InChIKey of the largest fragment, neutralised."),
    ("formula", _TEXT, "The molecular formula."),
    ("mol_weight", _REAL, "The molecular weight, in g/mol."),
    ("molblock", _TEXT, "A molfile with the drawn coordinates, and abbreviations as superatom groups."),
    ("label", _TEXT, "For the number or name printed with the drawing. Null, as those are not read."),
    _MODEL,
    _RUN_ID,
)
EVIDENCE = described(
    _STRUCTURE_ID,
    _DOCUMENT_ID,
    ("crop_png", pa.binary(), "The pixels that were read, as a PNG file."),
    ("crop_sha256", _TEXT, "The hash of crop_png."),
    ("atom_confidence", pa.list_(pa.float32()), "How sure the reader is of each atom, in the molblock's order."),
    ("bond_confidence", pa.list_(pa.float32()), "How sure the reader is of each bond, in the molblock's order."),
    ("readings", pa.list_(_VOTE), "Each voter's SMILES, confidence and flags."),
)
PARTITION = described(
    ("office", _TEXT, "The patent office, as in US. unknown for a paper."),
    ("year", _COUNT, "The year of publication. 0 if unknown."),
)

TABLES = {"evidence": EVIDENCE, "structures": STRUCTURES, "pages": PAGES, "documents": DOCUMENTS}
"""In the order of publishing: whoever sees a document also finds its pages, structures and evidence."""
