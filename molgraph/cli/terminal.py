"""How commands show rows and counts, and how they end."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import chain, islice
from typing import Any

import click

from molgraph.spreadsheets import cell_text

Rows = Iterable[Sequence[Any]]

_MEASURED_ROWS = 64
_WIDEST_COLUMN = 60


class Exit(IntEnum):
    """Beside these, click ends with 1 when a command cannot run, and with 2 when it is misspelt."""

    SOME_FAILED = 3
    INTERRUPTED = 130


def show_table(header: Sequence[str], rows: Rows) -> None:
    """The first rows set the widths, so that output streams. Nothing is cut short."""
    lines = ([_cell(value) for value in row] for row in rows)
    first = [list(header), *islice(lines, _MEASURED_ROWS)]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*first, strict=True)]
    for number, line in enumerate(chain(first, lines)):
        text = "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        click.secho(text, bold=number == 0 or None)


def show_csv(header: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([cell_text(value) for value in row] for row in chain([header], rows))


def show_json(header: Sequence[str], rows: Rows) -> None:
    """One array, with an object on each line."""
    click.echo("[", nl=False)
    for number, row in enumerate(rows):
        record = json.dumps(dict(zip(header, row, strict=True)), default=cell_text, ensure_ascii=False)
        click.echo(f"{',' if number else ''}\n{record}", nl=False)
    click.echo("\n]")


FORMATS = {"table": show_table, "csv": show_csv, "json": show_json}


def show_counts(**groups: Mapping[str, int]) -> None:
    for title, counts in groups.items():
        parts = ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))
        click.echo(f"{title.capitalize():<11}{sum(counts.values()):>9,}  {parts}".rstrip())


def printable(text: str) -> str:
    """Text from documents must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _cell(value: Any) -> str:
    match value:
        case float():
            return str(round(value, 3))
        case bytes():
            return f"({len(value):,} bytes)"
    return printable(cell_text(value))
