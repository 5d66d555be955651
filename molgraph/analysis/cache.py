"""Keeps the features of a lake's molecules in the user's cache folder, so that each is worked out once.

They go by SMILES and not by row, so they cannot be stale, and the lake itself is only read. A file is whole or absent,
and one that is missing costs nothing but time. Searches may therefore share the folder without a lock.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
from platformdirs import user_cache_path

from molgraph.analysis import features

_TASK = 5_000
_FULL_FILE = 50_000
_MOST_SMALL_FILES = 10

logger = logging.getLogger(__name__)


def features_for(lake_url: str, smiles: pa.ChunkedArray) -> tuple[pa.Table, pa.ChunkedArray]:
    """A table of features, and the row in it of each SMILES."""
    folder = user_cache_path("molgraph") / sha256(lake_url.encode()).hexdigest()[:16] / features.VERSION
    files = dict(_load(folder))
    known = pa.concat_tables([features.tabulate([""]), *files.values()])
    rows = pc.index_in(smiles, known["smiles"])
    if not rows.null_count:
        return known, rows
    parts = [known]
    for part in _work_out(pc.unique(smiles.filter(rows.is_null())).to_pylist()):
        parts.append(part)
        with suppress(OSError):  # With nowhere to keep them, they still serve this process.
            files[_save(folder, part)] = part
            _merge(folder, files)
    known = pa.concat_tables(parts)
    return known, pc.index_in(smiles, known["smiles"])


def _work_out(smiles: list[str]) -> Iterator[pa.Table]:
    if len(smiles) <= _TASK:
        return iter([features.tabulate(smiles)])
    from joblib import Parallel, delayed

    logger.warning("Indexing %s new structures. Later searches will not wait for this.", f"{len(smiles):,}")
    tasks = (delayed(features.tabulate)(smiles[start : start + _TASK]) for start in range(0, len(smiles), _TASK))
    return Parallel(n_jobs=-1, return_as="generator")(tasks)


def _load(folder: Path) -> Iterator[tuple[Path, pa.Table]]:
    for path in folder.glob("*.arrow"):
        with suppress(OSError, pa.ArrowInvalid):
            yield path, pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _save(folder: Path, table: pa.Table) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = folder / uuid4().hex
    with pa.ipc.new_file(str(draft), table.schema) as file:
        file.write_table(table.combine_chunks())
    return draft.replace(draft.with_suffix(".arrow"))


def _merge(folder: Path, files: dict[Path, pa.Table]) -> None:
    small = [path for path, table in files.items() if table.num_rows < _FULL_FILE]
    if len(small) >= _MOST_SMALL_FILES:
        _save(folder, pa.concat_tables(files.pop(path) for path in small))
        for path in small:
            path.unlink(missing_ok=True)
