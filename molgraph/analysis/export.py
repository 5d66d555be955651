"""Writes rows to a file, in the format that its name ends with."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from rdkit import Chem, rdBase

from molgraph import depiction
from molgraph.analysis.drawings import SelectionError, details, molblocks
from molgraph.lake import Lake
from molgraph.lake.schema import Row
from molgraph.spreadsheets import cell_text, inert

EVALUATION_SET = """
select structure_id as name, coalesce(patent_number, document_id) as document, crop_png as image, molblock,
       if(kind = 'molecule', smiles, null) as smiles
from corrections left join documents using (document_id)
where verdict != 'reject' and crop_png is not null order by name
"""

_MOST_PICTURES = 10_000
_LARGEST_NUMBER = 1e15
"""A spreadsheet would drop digits of a larger one, such as a compound's id."""
_CHUNK = 100_000
_PICTURE = 280, 170
_CELL = {"align": "left", "valign": "vcenter", "indent": 1, "text_wrap": True, "bottom": 1, "bottom_color": "#CCD2DC"}
_HEAD = {"bold": True, "bg_color": "#E8EEFC"}
_NO_ATOMS = "\n  molgraph\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END\n"

type _Lookup = Callable[[Lake, Sequence[str]], dict[str, Row]]


def export(lake: Lake, rows: pa.Table, path: str | PathLike[str]) -> int:
    """Returns the number of rows written. A SMILES file has none for a row without a molecule."""
    path = Path(path)
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise SelectionError(f"The name of the file says its format. End it with one of: {', '.join(_WRITERS)}.")
    if repeated := {name for name in rows.column_names if rows.column_names.count(name) > 1}:
        raise SelectionError(f"Several columns are named {min(repeated)}. Rename them with `as`.")
    if write in (_sdf, _smiles) and not {"structure_id", "smiles", "molblock"} & set(rows.column_names):
        raise SelectionError(f"For a {path.suffix} file, select structure_id, smiles or molblock.")
    with replacing(path) as draft:
        return write(lake, rows, draft)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft that takes the file's place, so that a failure leaves an earlier file whole."""
    if not path.parent.is_dir():
        raise SelectionError(f"There is no folder {path.parent}.")
    draft = path.with_name(f".{uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sdf_record(title: str, molblock: str | None, fields: Mapping[str, Any]) -> str:
    """All text is put on one line, and none of it can pass for the end of the record."""
    title, *values = (
        " ".join(cell_text(value).split()).replace("$$$$", "$ $ $ $") for value in (title, *fields.values())
    )
    data = [f">  <{name}>\n{value}\n" for name, value in zip(fields, values, strict=True) if value]
    return "\n".join([title, (molblock or _NO_ATOMS).partition("\n")[2].rstrip(), *data, "$$$$\n"])


def _csv(lake: Lake, rows: pa.Table, path: Path) -> int:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to take it for UTF-8.
        writer = csv.writer(file)
        writer.writerow(rows.column_names)
        for batch in rows.to_batches(_CHUNK):
            writer.writerows(map(inert, row.values()) for row in batch.to_pylist())
    return rows.num_rows


def _sdf(lake: Lake, rows: pa.Table, path: Path) -> int:
    with path.open("w", encoding="utf-8") as file:
        for row, drawing in _with_drawings(lake, rows, molblocks):
            fields = {name: value for name, value in row.items() if name != "molblock"}
            file.write(sdf_record(row.get("structure_id", ""), _molblock(row, drawing), fields))
    return rows.num_rows


def _smiles(lake: Lake, rows: pa.Table, path: Path) -> int:
    written = 0
    with path.open("w", encoding="utf-8") as file:
        for row, drawing in _with_drawings(lake, rows, None if "smiles" in rows.column_names else molblocks):
            smiles = (drawing | row).get("smiles")
            if not smiles and (mol := Chem.MolFromMolBlock(row.get("molblock") or _NO_ATOMS)):
                smiles = Chem.MolToSmiles(mol)
            if smiles:
                file.write(f"{smiles}\t{row.get('structure_id', '')}".rstrip() + "\n")
                written += 1
    return written


def _xlsx(lake: Lake, rows: pa.Table, path: Path) -> int:
    from xlsxwriter import Workbook

    if rows.num_rows > _MOST_PICTURES:
        raise SelectionError(f"{rows.num_rows:,} rows are too many for pictures. Select {_MOST_PICTURES:,} at most.")
    with Workbook(path) as book:
        sheet, cell, head = book.add_worksheet("structures"), book.add_format(_CELL), book.add_format(_CELL | _HEAD)
        for column, name in enumerate(["drawn", "read", *rows.column_names]):
            sheet.write_string(0, column, name, head)
            sheet.set_column_pixels(column, column, _PICTURE[0] if column < 2 else _width(name, rows[name]), cell)
        for number, (row, drawing) in enumerate(_with_drawings(lake, rows, details), 1):
            _add_pictures(sheet, number, drawing.get("crop_png"), _molblock(row, drawing))
            for column, value in enumerate(row.values(), 2):
                if isinstance(value, int | float | Decimal) and abs(float(value)) < _LARGEST_NUMBER:
                    sheet.write_number(number, column, value)
                elif value is not None and not isinstance(value, bytes):
                    sheet.write_string(number, column, cell_text(value))
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, rows.num_rows, rows.num_columns + 1)  # With the pictures, or sorting leaves them.
    return rows.num_rows


def _width(name: str, column: pa.ChunkedArray) -> int:
    """A spreadsheet rounds a number to fit, and the heading needs room for its filter."""
    values = (round(value, 3) if isinstance(value, float) else value for value in column[:50].to_pylist())
    return min(20 + 8 * max([len(name) + 2, *(len(cell_text(value)) for value in values)]), 320)


def _add_pictures(sheet: Any, row: int, crop: bytes | None, molblock: str | None) -> None:
    from PIL import Image, ImageOps

    size = 2 * _PICTURE[0], 2 * _PICTURE[1]  # Shown at half that, so that it is sharp on any screen.
    in_cell = {"x_scale": 0.48, "y_scale": 0.48, "x_offset": 4, "y_offset": 3, "object_position": 1}
    for column, png in enumerate([crop, molblock and depiction.png(molblock, *size)]):
        if png:
            file = io.BytesIO()
            ImageOps.pad(Image.open(io.BytesIO(png)).convert("RGB"), size, color="white").save(file, "PNG")
            sheet.set_row_pixels(row, _PICTURE[1])
            sheet.insert_image(row, column, "picture.png", {"image_data": file, **in_cell})


def _parquet(lake: Lake, rows: pa.Table, path: Path) -> int:
    pq.write_table(rows, path, compression="zstd")
    return rows.num_rows


def _with_drawings(lake: Lake, rows: pa.Table, look_up: _Lookup | None) -> Iterator[tuple[Row, Row]]:
    """Each row, with what the lake has under its structure_id."""
    for start in range(0, rows.num_rows, _CHUNK):
        some = rows.slice(start, _CHUNK).to_pylist()
        found = look_up(lake, [row["structure_id"] for row in some]) if look_up and "structure_id" in some[0] else {}
        yield from ((row, found.get(row.get("structure_id"), {})) for row in some)


def _molblock(row: Row, drawing: Row) -> str | None:
    """The row's own molecule, with the drawn coordinates if the lake has them."""
    smiles = row.get("smiles", drawing.get("smiles"))
    if molblock := row.get("molblock") or (smiles == drawing.get("smiles") and drawing.get("molblock")):
        return molblock
    with rdBase.BlockLogs():
        mol = smiles and Chem.MolFromSmiles(smiles)
    return Chem.MolToMolBlock(mol) if mol else None


_WRITERS = {".csv": _csv, ".sdf": _sdf, ".smi": _smiles, ".xlsx": _xlsx, ".parquet": _parquet}
