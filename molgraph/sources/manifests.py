"""Files that name the inputs: a list with one to a line, or a CSV or Parquet table whose other columns are metadata."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from molgraph.sources.errors import InputError
from molgraph.sources.extents import read_bytes
from molgraph.sources.source import Source

SUFFIXES = ("txt", "lst", "list", "csv", "tsv", "parquet")
_PATH_COLUMNS = ("url", "path", "source", "file")

Row = tuple[str, dict[str, str]]
"""An input's name, and its metadata."""


def read_manifest(manifest: Source) -> Iterator[Row]:
    data = read_bytes(manifest)
    try:
        if manifest.suffix == "parquet":
            yield from _parquet_rows(data)
        elif manifest.suffix in ("csv", "tsv"):
            yield from _csv_rows(data)
        else:
            lines = (line.strip().strip('"') for line in _text(data))
            yield from ((line, {}) for line in lines if line and not line.startswith("#"))
    except UnicodeError as error:
        raise InputError(f"{manifest.path} is not Unicode text: save it as UTF-8") from error
    except (ValueError, csv.Error, OSError) as error:  # the bytes are in memory, so an OSError is Arrow's verdict
        raise InputError(f"{manifest.path} is not a valid manifest: {error}") from error


def _text(data: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), newline="")


def _csv_rows(data: bytes) -> Iterator[Row]:
    """The header is the first row that has a path column, under the delimiter that gives it one."""
    for delimiter in ",;\t|":
        rows = csv.reader(_text(data), delimiter=delimiter, skipinitialspace=True)
        if header := next((row for row in islice(rows, 10) if _path_column(row)), None):
            return _table(header, rows)
    return _table([], [])


def _parquet_rows(data: bytes) -> Iterator[Row]:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(io.BytesIO(data))
    batches = (batch.to_pydict().values() for batch in table.iter_batches())
    return _table(table.schema_arrow.names, (row for columns in batches for row in zip(*columns, strict=True)))


def _path_column(header: Sequence[str]) -> str | None:
    return next((name.strip() for known in _PATH_COLUMNS for name in header if name.strip().lower() == known), None)


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
    column, names = _path_column(header), [name.strip() for name in header]
    if column is None:
        raise ValueError(f"it needs a column named one of: {', '.join(_PATH_COLUMNS)}")
    for number, row in enumerate(rows, 1):
        if any(row[len(names) :]):
            raise ValueError(f"row {number} has more cells than the header")
        cells = zip(names, ("" if cell is None else str(cell).strip() for cell in row), strict=False)
        if metadata := {name: cell for name, cell in cells if cell}:
            if column not in metadata:
                raise ValueError(f"row {number} has no {column}")
            yield metadata.pop(column), metadata
