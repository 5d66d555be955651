"""What a lake holds, in counts."""

from dataclasses import dataclass
from typing import Any

from molgraph.lake.lake import Lake
from molgraph.lake.store import LAST_RUN


@dataclass(frozen=True)
class LakeStatus:
    last_run: dict[str, Any] | None
    """What the latest job last said of itself."""
    documents: dict[str, int]
    pages: dict[str, int]
    structures: dict[str, int]
    flags: dict[str, int]
    reactions: dict[str, int]
    readers: dict[str, int]
    """Documents by model and abbreviation table."""
    failures: list[tuple[str, str]]
    """The source and error of the first failed or partial documents."""


def lake_status(lake: Lake, failures: int = 20) -> LakeStatus:
    with lake.session() as connection:

        def count(table: str, key: str) -> dict[str, int]:
            query = f"select key, count(*) from (select {key} as key from {table}) where key is not null group by key"
            return dict(connection.execute(f"{query} order by 2 desc, 1").fetchall())

        return LakeStatus(
            lake.store.read_json(LAST_RUN),
            count("documents", "if(duplicate_of is null, status, 'duplicate')"),
            count("pages", "status"),
            count("structures", "status"),
            count("structures", "unnest(flags)"),
            count("reactions", "status"),
            count("documents", "'model ' || model || ' with abbreviations ' || abbreviations[:16]"),
            connection.execute(
                "select source, error from documents where status in ('failed', 'partial') order by source limit ?",
                [failures],
            ).fetchall(),
        )
