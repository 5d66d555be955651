"""A reading beside its answer: the rows of an evaluation, and how drawings on a page are paired."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from molgraph.flags import Flag
from molgraph.lake.schema import EVIDENCE
from molgraph.structure import Box, Vote

ROWS = "rows.parquet"
_LEAST_OVERLAP = 0.5
_FLAGS = {flag.value: flag for flag in Flag}


class Expected(StrEnum):
    MOLECULE = "molecule"
    GENERIC = "generic"
    """A Markush drawing, a fragment or a polymer."""
    UNKNOWN = "unknown"
    NOTHING = "nothing"
    """The page has no drawing there."""
    REJECTED = "rejected"
    """In a lake: whatever is there, it is not what was read."""


@dataclass(frozen=True)
class Result:
    """A target, a reading, or both. A page with neither has a row too."""

    set: str
    name: str
    input: str
    """Identifies the picture before any damage."""
    box: Box | None = None
    """On a page: the target's, or else the reading's."""
    office: str | None = None
    """Only a page has one."""
    expected: Expected = Expected.NOTHING
    reference: str | None = None
    atoms: int | None = None
    abbreviated: bool | None = None
    found: bool = False
    smiles: str | None = None
    confidence: float = 0.0
    stereo_confidence: float | None = None
    flags: tuple[Flag, ...] = ()
    readings: tuple[Vote, ...] = ()
    graph: bool = False
    tetrahedral: bool = False
    stereo: bool = False
    cpu_seconds: float = 0.0
    """A page's rows share its time."""
    crop_png: bytes | None = None
    """Kept for errors only, like the two molblocks."""
    molblock: str | None = None
    reference_molblock: str | None = None
    crop_sha256: str | None = None
    """In a lake, tells a drawing that is repeated."""

    @property
    def accepted(self) -> bool:
        return bool(self.smiles) and not self.flags

    @property
    def is_error(self) -> bool:
        if self.expected == Expected.NOTHING:
            return self.found
        return not (self.stereo if self.reference else self.found)


_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("set", "name", "input", "office", "expected", "reference", "smiles"), pa.string()),
        **dict.fromkeys(("abbreviated", "found", "accepted", "graph", "tetrahedral", "stereo"), pa.bool_()),
        **dict.fromkeys(("confidence", "stereo_confidence", "cpu_seconds"), pa.float64()),
        "atoms": pa.int32(),
        "box": pa.list_(pa.float64()),
        "flags": pa.list_(pa.string()),
        "readings": EVIDENCE.field("readings").type,
        "crop_png": pa.binary(),
        **dict.fromkeys(("molblock", "reference_molblock"), pa.string()),
    }
)


def save(results: Sequence[Result], file: Path) -> None:
    rows = [vars(one) | {"accepted": one.accepted, "readings": list(map(vars, one.readings))} for one in results]
    pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), file, compression="zstd")


def from_row(row: dict[str, Any]) -> Result:
    def flags(owner: dict[str, Any]) -> tuple[Flag, ...]:
        return tuple(_FLAGS[name] for name in owner["flags"] or ())

    votes = tuple(Vote(**vote | {"flags": flags(vote)}) for vote in row["readings"] or ())
    fields = {name: value for name, value in row.items() if name != "accepted"}
    fields.update(box=row["box"] and Box(*row["box"]), expected=Expected(row["expected"]))
    fields.update(flags=flags(row), readings=votes)
    return Result(**fields)


def paired(first: Sequence[Box | None], second: Sequence[Box | None]) -> Iterator[tuple[int | None, int | None]]:
    """Every index of both, once. Boxes that share half their union are a pair, the closest first."""
    overlaps = [
        (-(a.overlap(b) if a and b else a == b), i, j) for i, a in enumerate(first) for j, b in enumerate(second)
    ]
    partner: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps):
        if -overlap >= _LEAST_OVERLAP and i not in partner and j not in partner.values():
            partner[i] = j
    yield from ((i, partner.get(i)) for i in range(len(first)))
    yield from ((None, j) for j in range(len(second)) if j not in partner.values())
