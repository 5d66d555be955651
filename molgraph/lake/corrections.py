"""The log of analysts' verdicts. It only grows, a file at a time, so it needs no lock and no job touches it."""

from enum import StrEnum
from uuid import uuid4

import pyarrow as pa

from molgraph.lake.schema import BOX, STRUCTURES, Row, described
from molgraph.lake.store import HOUSEKEEPING, Store

FOLDER = "corrections"
PLACE = ("document_id", "page", *BOX)
"""What ties a correction to its drawing. A structure_id does not, as another model may find more drawings."""
CHEMISTRY = ("kind", "smiles", "molblock", "inchi", "inchi_key", "parent_inchi_key", "formula", "mol_weight")
OVERRIDDEN = ("status", "flags", "confidence", *CHEMISTRY)


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    CORRECT = "correct"
    UNDO = "undo"


CORRECTIONS = pa.schema(
    [
        *described(
            ("correction_id", pa.string(), "Identifies the verdict."),
            ("corrected_at", pa.timestamp("us"), "When it was given, in UTC. A drawing's latest verdict holds."),
            ("verdict", pa.string(), "accept, reject, correct, or undo, which withdraws the earlier ones."),
            ("note", pa.string(), "The analyst's remark."),
            ("crop_png", pa.binary(), "The drawing that was judged, as a PNG file."),
        ),
        *(STRUCTURES.field(name) for name in PLACE),
        *described(("label", pa.string(), "The analyst's label. Empty for none, and null to leave it as it is read.")),
        *(STRUCTURES.field(name) for name in OVERRIDDEN),
    ]
)


def append(store: Store, rows: list[Row]) -> None:
    """All of the rows or none. The draft lies apart from a job's, which the next job clears away."""
    table = pa.Table.from_pylist([row | {"correction_id": uuid4().hex} for row in rows], CORRECTIONS)
    with store.explained():
        store.write_table(f"{FOLDER}/{uuid4().hex}.parquet", table, drafts=f"{HOUSEKEEPING}/drafts")
