"""Reading a lake. Any Parquet reader can do the same; this only saves typing."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from molgraph.errors import MolgraphError
from molgraph.lake.schema import PARTITION, TABLES
from molgraph.lake.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pyarrow.dataset import Dataset

# DuckDB's own parsing would also take columns from any name=value folder above the lake.
_PARTITION_COLUMNS = (
    "regexp_extract(filename, '.*/office=([^/]*)/', 1) as office, "
    "regexp_extract(filename, '.*/year=([^/]*)/', 1)::integer as year"
)


class QueryError(MolgraphError):
    """DuckDB could not answer."""


class Lake:
    """A lake in a folder or at an s3:// URL. Every call sees the lake as it is at that moment."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.store = Store(location)
        with self.store.explained():
            self.store.check_format()

    def __repr__(self) -> str:
        return f"Lake({self.store.url!r})"

    def documents(self) -> "Dataset":
        return self._dataset("documents")

    def pages(self) -> "Dataset":
        return self._dataset("pages")

    def structures(self) -> "Dataset":
        return self._dataset("structures")

    def evidence(self) -> "Dataset":
        return self._dataset("evidence")

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> pa.Table:
        """Runs DuckDB SQL over the tables. Each `?` stands for one of the `parameters`."""
        with self.session() as connection:
            result = connection.sql(query, params=parameters)
            return pa.table({}) if result is None else result.to_arrow_table()

    @contextmanager
    def session(self) -> Iterator["DuckDBPyConnection"]:
        """A DuckDB connection with a view of each table. It downloads no extension, and its errors are ours."""
        import duckdb

        try:
            with self.store.explained(), duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
                self._create_views(connection)
                yield connection
        except duckdb.Error as error:
            raise QueryError(" ".join(str(error).partition("\n\nLINE")[0].split())) from error

    def _create_views(self, connection: "DuckDBPyConnection") -> None:
        if not self.store.is_local:
            connection.register_filesystem(self.store.fs)
        for table, schema in TABLES.items():
            files = f"{glob.escape(self.store.url)}/{table}/**/*.parquet".replace("'", "''")
            connection.execute(
                f"create view {table} as select {', '.join(schema.names)}, {_PARTITION_COLUMNS} "
                f"from read_parquet('{files}', hive_partitioning = false, filename = true)"
            )

    def _dataset(self, table: str) -> "Dataset":
        from pyarrow import dataset

        with self.store.explained():
            return dataset.dataset(
                f"{self.store.root}/{table}",
                pa.unify_schemas([TABLES[table], PARTITION]),
                filesystem=self.store.fs,
                partitioning=dataset.partitioning(PARTITION, flavor="hive"),
            )
