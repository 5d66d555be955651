"""Text files as people and their spreadsheets save them, and values as the text of a cell."""

import csv
import io
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

type Cells = dict[str, str]
"""The cells of a row that are not empty, by the names of their columns."""


class MissingColumn(ValueError):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(f"it needs a column named {' or '.join(names)}")


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Left to choose among all code pages, it guesses wrong on a few words.
    text = from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"]).best()
    if text is None:
        raise ValueError("it is not a text file: save it as CSV in UTF-8")
    return str(text)


def read_csv(text: str, keys: Sequence[str]) -> Iterator[tuple[int, Cells]]:
    """Like `read_rows`. The header is the first row that has one of the `keys`, under the delimiter that shows it."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            if header := next((row for row in islice(rows, 10) if _key_column(row, keys) is not None), None):
                yield from read_rows(header, rows, keys, first=rows.line_num + 1)
                return
        except csv.Error as error:
            raise ValueError(f"row {rows.line_num} is not CSV: {error}") from error
    raise MissingColumn(keys)


def read_rows(
    header: Sequence[str], rows: Iterable[Sequence[Any]], keys: Sequence[str], first: int = 1
) -> Iterator[tuple[int, Cells]]:
    """The number and cells of each row that is not empty. The key column, however it is named, goes by `keys[0]`."""
    names, key = [name.strip() for name in header], _key_column(header, keys)
    if key is None:
        raise MissingColumn(keys)
    names[key] = keys[0]
    for number, row in enumerate(rows, first):
        if any(row[len(names) :]):
            raise ValueError(f"row {number} has more cells than the header")
        texts = zip(names, ("" if cell is None else str(cell).strip() for cell in row), strict=False)
        if cells := {name: text for name, text in texts if text}:
            if keys[0] not in cells:
                raise ValueError(f"row {number} has no {header[key].strip()}")
            yield number, cells


def plainly_named(cells: Cells) -> Cells:
    """The column `Structure ID` becomes structure_id."""
    return {_plain_name(heading): cell for heading, cell in cells.items()}


def cell_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bytes():
            return b64encode(value).decode()
        case list() | tuple() if all(isinstance(item, str) for item in value):
            return ";".join(value)
        case list() | tuple() | dict():
            return json.dumps(value, default=cell_text, ensure_ascii=False)
    return str(value)


def _plain_name(heading: str) -> str:
    return "_".join(heading.lower().split())


def _key_column(header: Sequence[str], keys: Sequence[str]) -> int | None:
    names = list(map(_plain_name, header))
    return next((names.index(key) for key in keys if key in names), None)


def inert(value: Any) -> str:
    """A spreadsheet would run text that begins like a formula."""
    text = cell_text(value)
    return f"'{text}" if isinstance(value, str | list) and text.lstrip().startswith(("=", "+", "-", "@")) else text
