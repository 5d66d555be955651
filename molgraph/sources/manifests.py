"""Files that name the inputs: a list with one to a line, or a CSV or Parquet table whose other columns are metadata."""

import io
from collections.abc import Iterator

from molgraph.sources.errors import InputError
from molgraph.sources.extents import read_bytes
from molgraph.sources.source import Source
from molgraph.spreadsheets import Cells, decode, read_csv, read_rows

SUFFIXES = ("txt", "lst", "list", "csv", "tsv", "parquet")
_PATH_COLUMNS = ("url", "path", "source", "file")

Row = tuple[str, dict[str, str]]
"""An input's name, and its metadata."""


def read_manifest(manifest: Source) -> Iterator[Row]:
    data = read_bytes(manifest)
    try:
        if manifest.suffix in ("csv", "tsv", "parquet"):
            rows = _parquet_rows(data) if manifest.suffix == "parquet" else read_csv(decode(data), _PATH_COLUMNS)
            yield from ((cells.pop("url"), cells) for _, cells in rows)
        else:
            lines = (line.strip().strip('"') for line in decode(data).splitlines())
            yield from ((line, {}) for line in lines if line and not line.startswith("#"))
    except (ValueError, OSError) as error:  # the bytes are in memory, so an OSError is Arrow's verdict
        raise InputError(f"{manifest.path} is not a valid manifest: {error}") from error


def _parquet_rows(data: bytes) -> Iterator[tuple[int, Cells]]:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(io.BytesIO(data))
    batches = (batch.to_pydict().values() for batch in table.iter_batches())
    rows = (row for columns in batches for row in zip(*columns, strict=True))
    return read_rows(table.schema_arrow.names, rows, _PATH_COLUMNS)
