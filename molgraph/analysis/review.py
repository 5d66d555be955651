"""An analyst's verdicts: checked, tied to their drawings, and added to the lake's corrections."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path

import pyarrow as pa
from rdkit import Chem
from rdkit.Chem import rdDepictor

from molgraph.analysis.drawings import details
from molgraph.analysis.notation import parse_smiles
from molgraph.chem.identity import identify, kind_of, smiles_of, write
from molgraph.errors import MolgraphError
from molgraph.lake import Lake, corrections
from molgraph.lake.corrections import CHEMISTRY, PLACE, Verdict
from molgraph.lake.schema import BOX, Row
from molgraph.lake.views import LEAST_OVERLAP, overlap
from molgraph.spreadsheets import Cells, decode, plainly_named, read_csv
from molgraph.structure import Box, Kind, Status

_VERDICTS = {word: verdict for verdict in Verdict for word in (verdict, f"{verdict}ed")}
_ASKED = pa.schema({"number": pa.int64(), "structure_id": pa.string(), **dict.fromkeys(BOX, pa.float64())})
_FIND = f"""
with asked as (
    select *, split_part(structure_id, '-', 1) as document_id, try_cast(split_part(structure_id, '-', 2) as int) as page
    from requests
)
select distinct on (number) number, asked.document_id, asked.page, s.structure_id, c.x0, c.y0, c.x1, c.y1
from asked join pages using (document_id, page)
left join (from structures semi join asked using (document_id, page)) s
on s.document_id = asked.document_id and s.page = asked.page
    and if(asked.x0 is null, s.structure_id = asked.structure_id, {overlap("asked", "s")} > {LEAST_OVERLAP})
left join corrections c on c.structure_id = s.structure_id
order by number, {overlap("asked", "s")} desc
"""


class ReviewError(MolgraphError):
    """A verdict cannot be stored. None of those given with it is."""


@dataclass(frozen=True)
class Correction:
    structure_id: str
    verdict: str
    smiles: str | None = None
    """What the drawing shows. To accept without one is to accept the lake's present reading."""
    note: str | None = None
    label: str | None = None
    """What the patent calls the drawing, if that was misread. Empty if it has no label."""
    box: Box | None = None
    """Where the drawing was when it was judged. With it, the id need only name the document and the page."""
    origin: str = ""
    """Where the analyst wrote it, for error messages."""

    @classmethod
    def typed(cls, structure_id: str, text: str, note: str | None = None, label: str | None = None) -> Correction:
        """From a verdict, or the SMILES that is a correction."""
        verdict, smiles = (text, None) if text.lower() in _VERDICTS else (Verdict.CORRECT, text)
        return cls(structure_id, verdict, smiles, note, label)


def read_corrections(path: str | PathLike[str]) -> tuple[list[Correction], int]:
    """The rows of a CSV file that have a verdict, and the number that have none."""
    data = Path(path).read_bytes()
    try:
        rows = {number: plainly_named(cells) for number, cells in read_csv(decode(data), ["structure_id"])}
    except ValueError as error:
        raise ReviewError(f"Cannot read the corrections in {path}: {error}.") from error
    if lost := [number for number, cells in rows.items() if "new_label" in cells and "verdict" not in cells]:
        raise ReviewError(f"{path}, row {lost[0]}: a new_label needs a verdict. Write accept if the molecule is right.")
    found = [_correction(f"{path}, row {number}: ", cells) for number, cells in rows.items() if "verdict" in cells]
    if not found:
        raise ReviewError(f"{path} has no verdict. It needs a column named verdict, with {', '.join(Verdict)}.")
    return found, len(rows) - len(found)


def correct(lake: Lake, given: Sequence[Correction]) -> Counter[str]:
    """Stores all of the verdicts or none, and counts them."""
    places = _find(lake, given)
    drawings = details(lake, [place["structure_id"] for place in places.values()])
    rows: dict[tuple[object, ...], Row] = {}
    for number, correction in enumerate(given):
        try:
            drawing = _drawing(correction, places.get(number), drawings)
            remarks = {"note": correction.note, "label": _label(correction, drawing)}
            row = drawing | _judged(correction, drawing) | remarks
            if rows.setdefault(tuple(row[name] for name in PLACE), row) != row:
                raise ReviewError(f"{correction.structure_id} already has another verdict here.")
        except MolgraphError as error:
            raise ReviewError(f"{correction.origin}{error}") from None
    [latest] = lake.sql("select max(corrected_at) from correction_log")[0].to_pylist()
    now = datetime.now(UTC).replace(tzinfo=None)
    now = max(now, latest + timedelta(microseconds=1)) if latest else now  # Another analyst's clock may be ahead.
    corrections.append(lake.store, [row | {"corrected_at": now} for row in rows.values()])
    return Counter(row["verdict"] for row in rows.values())


def _correction(origin: str, cells: Cells) -> Correction:
    box = None if cells.keys().isdisjoint(BOX) else _box(origin, cells)
    # Not the `label` of an export, which a spreadsheet may have made into a date.
    label = "" if cells.get("new_label") == "-" else cells.get("new_label")
    return Correction(
        cells["structure_id"], cells["verdict"], cells.get("smiles"), cells.get("note"), label, box, origin
    )


def _box(origin: str, cells: Cells) -> Box:
    with suppress(KeyError, ValueError):
        box = Box(*(float(cells[edge].replace(",", ".")) for edge in BOX))
        if 0 <= box.x0 < box.x1 <= 1 and 0 <= box.y0 < box.y1 <= 1:
            return box
    raise ReviewError(f"{origin}{', '.join(BOX)} must be the edges of a box, from 0 to 1.")


def _find(lake: Lake, given: Sequence[Correction]) -> dict[int, Row]:
    """For each verdict whose page is in the lake: the drawing's present id, and the box of any earlier verdict."""
    asked = [
        {"number": number, "structure_id": one.structure_id, **(one.box._asdict() if one.box else {})}
        for number, one in enumerate(given)
    ]
    with lake.session() as connection:
        connection.register("requests", pa.Table.from_pylist(asked, _ASKED))
        return {row.pop("number"): row for row in connection.sql(_FIND).to_arrow_table().to_pylist()}


def _drawing(correction: Correction, place: Row | None, drawings: dict[str, Row]) -> Row:
    if place and place["structure_id"]:  # All verdicts on a drawing share one box, so that they stay together.
        return drawings[place["structure_id"]] | (place if place["x0"] is not None else {})
    if place and correction.box:  # It was judged before an extraction that no longer finds it.
        return place | correction.box._asdict() | {"smiles": None}
    raise ReviewError(f"The lake has no structure {correction.structure_id}.")


def _judged(correction: Correction, drawing: Row) -> Row:
    verdict = _VERDICTS.get(correction.verdict.lower())
    if verdict is None:
        raise ReviewError(f"{correction.verdict!r} is no verdict. Write one of: {', '.join(Verdict)}.")
    if verdict in (Verdict.REJECT, Verdict.UNDO):
        blank = dict.fromkeys(("confidence", *CHEMISTRY))
        return blank | {"verdict": verdict, "kind": drawing.get("kind"), "status": "rejected", "flags": []}
    if not correction.smiles and (verdict == Verdict.CORRECT or not drawing["smiles"]):
        raise ReviewError(f"To {verdict} {correction.structure_id}, give the SMILES of what is drawn.")
    mol = parse_smiles(correction.smiles or drawing["smiles"])
    is_as_read = drawing["smiles"] and smiles_of(mol) == smiles_of(parse_smiles(drawing["smiles"]))
    chemistry = drawing if is_as_read and verdict == Verdict.ACCEPT else _chemistry(mol, drawing)
    is_fixed = chemistry["kind"] == Kind.MOLECULE
    return {name: chemistry.get(name) for name in CHEMISTRY} | {
        "verdict": verdict,
        "status": Status.ACCEPTED if is_fixed else Status.REVIEW,
        "flags": [] if is_fixed else [chemistry["kind"]],
        "confidence": 1.0,
    }


def _label(correction: Correction, drawing: Row) -> str | None:
    """One that an earlier verdict gave stays, until another is given."""
    return drawing.get("given_label") if correction.label is None else correction.label.strip()


def _chemistry(mol: Chem.Mol, drawing: Row) -> Row:
    rdDepictor.Compute2DCoords(mol)
    written = write(mol)
    if written is None:
        raise ReviewError("The structure cannot be written as a molfile.")
    row = {"smiles": smiles_of(mol), "molblock": written.molblock}
    kind = kind_of(mol)
    if kind == Kind.MOLECULE:
        return row | {"kind": kind} | identify(mol)._asdict()
    is_bare = "|" not in row["smiles"]  # A * by itself does not say what it stands for.
    return row | {"kind": drawing["kind"] if is_bare and drawing.get("kind") in (Kind.MARKUSH, Kind.POLYMER) else kind}
