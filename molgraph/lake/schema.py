"""The tables of the lake. Each column carries its description into the Parquet files."""

from enum import StrEnum
from typing import Any

import pyarrow as pa

FORMAT = 2
"""Raised whenever an earlier release would misread or damage what this one writes."""

type Row = dict[str, Any]
BOX = ("x0", "y0", "x1", "y1")
SIDES = ("reactant", "reagent", "product")
OPEN_STEREO = r"[|,][&o]\d+:"
"""Finds, in a CXSMILES, a group of stereocentres that is racemic or of unknown hand."""


class ReactionFlag(StrEnum):
    FLAGGED_STRUCTURE = "flagged_structure"
    MISSING_STRUCTURE = "missing_structure"
    UNCLEAR_GROUPING = "unclear_grouping"


def described(*columns: tuple[str, pa.DataType, str]) -> pa.Schema:
    return pa.schema(pa.field(name, kind, metadata={"description": text}) for name, kind, text in columns)


def _box(owner: str) -> list[tuple[str, pa.DataType, str]]:
    across, down = "as a fraction of the page's width", "as a fraction of the page's height from its top"
    edges = (f"left edge, {across}", f"top edge, {down}", f"right edge, {across}", f"bottom edge, {down}")
    return [(name, pa.float64(), f"The {owner}'s {edge}.") for name, edge in zip(BOX, edges, strict=True)]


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
    *_box("drawing"),
    ("kind", _TEXT, "molecule, markush, fragment (has an attachment point) or polymer."),
    ("status", _TEXT, "accepted (no flag), review (a reading with flags) or unresolved (no valid reading)."),
    ("flags", pa.list_(_TEXT), "The reasons why the structure is not accepted."),
    ("confidence", _REAL, "The calibrated probability that the structure is right."),
    ("smiles", _TEXT, "Canonical SMILES with salts; CXSMILES for other kinds and enhanced stereo. Null if unresolved."),
    ("inchi", _TEXT, "The standard InChI. Only a molecule has one, and not if it has a dative bond (->) to a metal."),
    ("inchi_key", _TEXT, "The standard InChIKey."),
    ("parent_inchi_key", _TEXT, "The InChIKey of the largest fragment, neutralised."),
    ("formula", _TEXT, "The molecular formula."),
    ("mol_weight", _REAL, "The molecular weight, in g/mol."),
    ("molblock", _TEXT, "A molfile with the drawn coordinates, and abbreviations as superatom groups."),
    ("stereo_confidence", _REAL, "The probability that the stereo is right if the rest is. Null if it has none."),
    ("stereo_note", _TEXT, "The printed text that qualifies the stereo, such as rac or *R."),
    ("label", _TEXT, "The number or name that the patent gives the drawing, such as 12a or (IV)."),
    ("section", _TEXT, "abstract, description, claims or figures. Null if it cannot be told."),
    ("role", _TEXT, "reactant, reagent, intermediate or product. Null outside a reaction scheme."),
    ("core_id", _TEXT, "For a substituent in a table, the structure_id of its Markush core."),
    ("variable", _TEXT, "For a substituent in a table, the R group that heads its column."),
    ("text_check", _TEXT, "confirmed or contradicted, where the page gives the formula, mass or name."),
    ("text_evidence", _TEXT, "The text that text_check rests on."),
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
    ("readings", pa.list_(_VOTE), "Each voter's SMILES, confidence and flags. A voter named shadow... had no say."),
    ("repairs", pa.list_(_TEXT), "Where the next likeliest bond or glyph was taken, to make a valid molecule."),
)
REACTIONS = described(
    ("reaction_id", _TEXT, "Identifies the arrow: its document, page and place in reading order."),
    _DOCUMENT_ID,
    _PATENT_NUMBER,
    ("page", _COUNT, "The arrow's page, from 1. A structure can be on the page before or after."),
    *_box("arrow"),
    ("arrow", _TEXT, "solid, dashed or equilibrium."),
    ("status", _TEXT, "accepted (no flag), review (has flags) or unresolved (has no reaction_smiles)."),
    ("flags", pa.list_(_TEXT), f"Why the reaction is not accepted: {', '.join(ReactionFlag)}."),
    ("confidence", _REAL, "From 0 to 1: that of the grouping, times that of each structure. It is not calibrated."),
    ("reaction_smiles", _TEXT, "reactants>reagents>products. Null if an end is missing or a structure unresolved."),
    ("reactant_ids", pa.list_(_TEXT), "The structure_id of each drawing before the arrow."),
    ("reagent_ids", pa.list_(_TEXT), "The structure_id of each drawing over, under or beside the arrow."),
    ("product_ids", pa.list_(_TEXT), "The structure_id of each drawing after the arrow."),
    ("text_above", _TEXT, "The text over the arrow, or left of an upright one. Null if there is none or it is unread."),
    ("text_below", _TEXT, "The text under the arrow, or right of an upright one."),
    _MODEL,
    _RUN_ID,
)
PARTITION = described(
    ("office", _TEXT, "The patent office, as in US. unknown for a paper."),
    ("year", _COUNT, "The year of publication. 0 if unknown."),
)

TABLES = {
    "evidence": EVIDENCE,
    "structures": STRUCTURES,
    "reactions": REACTIONS,
    "pages": PAGES,
    "documents": DOCUMENTS,
}
"""In the order of publishing: whoever sees a document also finds all its other rows."""
