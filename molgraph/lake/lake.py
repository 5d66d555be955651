"""Reading a lake. Any Parquet reader can do the same; this only saves typing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from molgraph.errors import MolgraphError
from molgraph.lake.schema import PARTITION, TABLES
from molgraph.lake.store import Store
from molgraph.lake.views import create_views

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pyarrow.dataset import Dataset

    from molgraph.analysis.queries import Asked
    from molgraph.analysis.search import SearchResult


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

    def documents(self) -> Dataset:
        return self._dataset("documents")

    def pages(self) -> Dataset:
        return self._dataset("pages")

    def structures(self) -> Dataset:
        return self._dataset("structures")

    def evidence(self) -> Dataset:
        return self._dataset("evidence")

    def reactions(self) -> Dataset:
        return self._dataset("reactions")

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> pa.Table:
        """Runs DuckDB SQL over the tables. Each `?` stands for one of the `parameters`."""
        with self.session() as connection:
            result = connection.sql(query, params=parameters)
            return pa.table({}) if result is None else result.to_arrow_table()

    def search(self, query: Asked, **criteria: Any) -> SearchResult:
        """Finds structures. The keywords are the options of `molgraph search`, as in `similar=0.7`."""
        from molgraph.analysis.search import Criteria, search

        return search(self, query, Criteria(**criteria))

    @contextmanager
    def session(self) -> Iterator[DuckDBPyConnection]:
        """A DuckDB connection with a view of each table. It downloads no extension, and its errors are ours."""
        import duckdb

        try:
            with self.store.explained(), duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
                if not self.store.is_local:
                    connection.register_filesystem(self.store.fs)
                create_views(connection, self.store)
                yield connection
        except duckdb.Error as error:
            raise QueryError(" ".join(str(error).partition("\n\nLINE")[0].split())) from error

    def _dataset(self, table: str) -> Dataset:
        from pyarrow import dataset

        with self.store.explained():
            return dataset.dataset(
                f"{self.store.root}/{table}" if self.store.exists(table) else [],
                pa.unify_schemas([TABLES[table], PARTITION]),
                filesystem=self.store.fs,
                partitioning=dataset.partitioning(PARTITION, flavor="hive"),
            )
