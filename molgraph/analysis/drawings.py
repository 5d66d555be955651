"""Choosing rows for an export or a report, and looking up what belongs to their drawings."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from molgraph.errors import MolgraphError
from molgraph.lake import Lake
from molgraph.lake.schema import Row
from molgraph.sources.publication import parse_number

IN_READING_ORDER = "order by patent_number, document_id, page, length(structure_id), structure_id"
LISTED = """
structure_id, patent_number, page, label, section, role, status, flags, confidence, smiles, stereo_note,
stereo_confidence, text_check, kind, inchi_key, formula, mol_weight, x0, y0, x1, y1
"""
"""The columns of a hit or an export."""

_LISTING = f"select {LISTED} from structures"
_WANTED = "structure_id in (select unnest($1::varchar[]))"
_DETAILS = f"""
select s.*, coalesce(e.crop_png, c.crop_png) as crop_png, e.atom_confidence, e.bond_confidence, e.readings, e.repairs,
       c.note, c.label as given_label, c.correction_id as judged, p.width, p.height, d.title, d.source
from (from structures where {_WANTED}) s
left join (from evidence where {_WANTED}) e using (structure_id)
left join corrections c using (structure_id)
left join pages p on p.document_id = s.document_id and p.page = s.page
left join documents d on d.document_id = s.document_id
"""


class SelectionError(MolgraphError):
    """The rows that were asked for are not there, or lack a column."""


def details(lake: Lake, structure_ids: Sequence[str]) -> dict[str, Row]:
    """By id, the row of `structures` with its evidence, the size of its page, and its document's title and source."""
    return {row["structure_id"]: row for row in lake.sql(_DETAILS, [structure_ids]).to_pylist()}


def molblocks(lake: Lake, structure_ids: Sequence[str]) -> dict[str, Row]:
    """Like `details`, but quicker, with no more than the molecule."""
    rows = lake.sql(f"select structure_id, smiles, molblock from structures where {_WANTED}", [structure_ids])
    return {row["structure_id"]: row for row in rows.to_pylist()}


def of_lake(lake: Lake) -> pa.Table:
    return lake.sql(f"{_LISTING} {IN_READING_ORDER}")


def of_patent(lake: Lake, patent: str) -> pa.Table:
    """The number may be written in any usual way, with or without its kind code. A document_id serves too."""
    number = parse_number(patent).number or patent
    condition = "$1 in (patent_number, document_id) or starts_with(patent_number, $1 || '-')"
    if not lake.sql(f"select 1 from documents where {condition} limit 1", [number]):
        raise SelectionError(f"The lake has no patent {number}.")
    return lake.sql(f"{_LISTING} where {condition} {IN_READING_ORDER}", [number])


def accepted(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.equal(rows["status"], "accepted"))
