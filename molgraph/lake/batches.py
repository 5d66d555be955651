"""A batch is one file in each table, all with the same partition and name. It holds whole documents."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from molgraph.lake.records import Contents, DocumentRow, Record
from molgraph.lake.schema import TABLES, Row
from molgraph.lake.store import Store

type Tables = dict[str, pa.Table]

EMPTY = "office=unknown/year=0/empty.parquet"
"""A batch of no rows, so that a table always has a file to take its schema from."""

FULL_BYTES = 128 * 2**20
SMALL_BYTES = FULL_BYTES // 4
WORTH_MERGING = 4


def new_batch(partition: str) -> str:
    """Newer names sort first, so a listing that has passed an old file does not go on to meet its replacement."""
    return f"{partition}/{2**63 - time.time_ns():016x}-{uuid4().hex[:8]}.parquet"


def partition_of(batch: str) -> str:
    return batch.rpartition("/")[0]


def files_of(batches: Iterable[str]) -> list[str]:
    return [f"{table}/{batch}" for batch in batches for table in TABLES]


def batch_sizes(store: Store, tables: Iterable[str] = TABLES) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for table in tables:
        for path, size in store.sizes(table).items():
            if path.endswith(".parquet"):
                sizes[path.removeprefix(f"{table}/")] += size
    del sizes[EMPTY]
    return sizes


def read_batch(store: Store, batch: str) -> Tables:
    return {table: store.read_table(f"{table}/{batch}") for table in TABLES}


def read_upgraded(store: Store, batch: str) -> Tables:
    """A batch of an earlier format, with nulls for the columns and no rows for the tables that it lacks."""

    def upgraded(path: str, schema: pa.Schema) -> pa.Table:
        old = store.read_table(path) if store.exists(path) else schema.empty_table()
        columns = [old[name] if name in old.column_names else pa.nulls(old.num_rows) for name in schema.names]
        return pa.table(columns, schema.names).cast(schema)

    return {table: upgraded(f"{table}/{batch}", schema) for table, schema in TABLES.items()}


def is_current(store: Store) -> bool:
    """The empty batch stands for all, as an upgrade is one commit."""

    def has_columns(table: str) -> bool:
        return store.exists(f"{table}/{EMPTY}") and store.read_table(f"{table}/{EMPTY}").schema == TABLES[table]

    return all(store.each(has_columns, TABLES))


def tabulate(records: Iterable[Record]) -> Tables:
    rows = [record.rows() for record in records]
    return {
        table: pa.Table.from_pylist([row for record in rows for row in record[table]], schema)
        for table, schema in TABLES.items()
    }


def concatenate(parts: list[Tables]) -> Tables:
    return {table: pa.concat_tables(part[table] for part in parts) for table in TABLES}


def without(tables: Tables, document_ids: set[str]) -> Tables:
    unwanted = pa.array(document_ids)
    return {name: table.filter(pc.invert(pc.is_in(table["document_id"], unwanted))) for name, table in tables.items()}


def find_record(tables: Tables, batch: str, document_id: str) -> Record:
    def rows(table: str) -> list[Row]:
        found = tables[table].filter(pc.equal(tables[table]["document_id"], document_id))
        return found.drop_columns("document_id").to_pylist(maps_as_pydicts="strict")

    office = unquote(batch.partition("/")[0].removeprefix("office="))
    structures = [row | evidence for row, evidence in zip(rows("structures"), rows("evidence"), strict=True)]
    document = DocumentRow(**rows("documents")[0], office=office)
    return Record(document, Contents(rows("pages"), structures), rows("reactions"))


def merges(sizes: Counter[str]) -> Iterator[list[str]]:
    """Groups of small batches that each make one of at most `FULL_BYTES`."""
    groups: dict[str, list[str]] = defaultdict(list)
    filled: Counter[str] = Counter()
    for batch, size in sizes.items():
        if size <= SMALL_BYTES:
            partition = partition_of(batch)
            if filled[partition] + size > FULL_BYTES:
                yield groups.pop(partition)
                del filled[partition]
            groups[partition].append(batch)
            filled[partition] += size
    yield from (group for group in groups.values() if len(group) >= WORTH_MERGING)
