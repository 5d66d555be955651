"""Pictures with known answers: from Parquet, from CSV, or from pictures that have a molfile beside them."""

import csv
import heapq
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from molgraph.errors import MolgraphError
from molgraph.evaluation.references import Target, fixed_smiles
from molgraph.sources import Source, limits, load_image, storage
from molgraph.sources.archives import Allowance, is_archive, list_archive
from molgraph.sources.extents import read_bytes
from molgraph.sources.source import IMAGE_SUFFIXES
from molgraph.spreadsheets import MissingColumn, decode, plainly_named, read_csv
from molgraph.structure import Box

EDGES = ("xmin", "ymin", "xmax", "ymax")
_IMAGE_COLUMNS = ("image", "file", "file_path", "path", "name")
_BASE64_PNG = "iVBORw0KGgo"


class EvaluationError(MolgraphError):
    """The inputs hold no answers that can be used."""


@dataclass(frozen=True)
class Example:
    """A crop, which has one target, or a page."""

    set: str
    name: str
    document: str
    image: bytes
    targets: Sequence[Target]

    @property
    def is_page(self) -> bool:
        return all(target.box for target in self.targets)


def read_set(location: str, name: str | None = None) -> Iterator[Example]:
    """Lazily, since a week of patents holds a hundred thousand drawings."""
    entries = storage.find(storage.absolute(location))
    if not entries:
        raise EvaluationError(f"There is no file or folder {location}.")
    name, count = name or PurePosixPath(storage.absolute(location)).stem, 0
    for files in _folders(entries):
        is_table = files == entries and len(files) == 1 and files[0].suffix in ("csv", "tsv", "parquet")
        for example in _table(name, files[0]) if is_table else _pairs(name, files):
            count += 1
            yield example
    if not count:
        raise EvaluationError(f"{location} has no picture with a molfile of the same name: name the table of answers.")


def sampled(examples: Iterable[Example], size: int, seed: int) -> list[Example]:
    """So many of each set. They go by their names, so a larger sample holds a smaller one."""
    kept: dict[str, list[tuple[bytes, int, Example]]] = defaultdict(list)
    for number, example in enumerate(examples):
        heap, lot = kept[example.set], sha256(f"{seed} {example.name}".encode()).digest()
        (heapq.heappush if len(heap) < size else heapq.heappushpop)(heap, (lot, number, example))
    return [example for heap in kept.values() for *_, example in sorted(heap, key=lambda drawn: drawn[1])]


def in_subsets(examples: Iterable[Example]) -> Iterator[Example]:
    """The crops of fixed molecules, in the three sets of MolGrapher's USPTO-30K."""
    for example in examples:
        if not example.is_page and (target := example.targets[0]).is_fixed:
            yield replace(example, set="abbreviated" if target.labels else "large" if target.atoms > 70 else "clean")


def _folders(entries: Sequence[storage.Entry], allowance: Allowance | None = None) -> Iterator[list[Source]]:
    """The files of each folder and archive. Listing documents would not do: it passes over molfiles."""
    yield [entry for entry in entries if isinstance(entry, Source)]
    for entry in entries:
        if isinstance(entry, str):
            for _, files in storage.walk(entry):
                yield from _folders(files)
        elif is_archive(entry):
            left = allowance or Allowance(limits.FREE_EXPANSION + limits.EXPANSION * entry.size)
            contents = list_archive(entry, left)
            if contents.fault:
                raise EvaluationError(f"Cannot read {entry.url}: {contents.fault}.")
            yield from _folders(contents.files, left)


def _pairs(name: str, files: Sequence[Source]) -> Iterator[Example]:
    molfiles = {file.url.rpartition(".")[0]: file for file in files if file.suffix in ("mol", "sdf")}
    for file in files:
        if file.suffix in IMAGE_SUFFIXES and (molfile := molfiles.get(file.url.rpartition(".")[0])):
            try:
                image, molblock = read_bytes(file), decode(read_bytes(molfile))
            except (ValueError, MolgraphError) as error:
                raise EvaluationError(f"Cannot read {file.url} with its molfile: {error}.") from error
            yield Example(name, file.name, file.name, image, [Target(fixed_smiles(molblock), molblock)])


def _table(name: str, file: Source) -> Iterator[Example]:
    try:
        for number, row in _parquet_rows(file) if file.suffix == "parquet" else _csv_rows(file):
            try:
                if not row["image"]:
                    raise ValueError("it has no image")
                title = row.get("name") or f"row {number}"
                yield Example(row.get("set") or name, title, row.get("document") or title, row["image"], _targets(row))
            except (ValueError, MolgraphError) as error:
                raise ValueError(f"row {number}: {error}") from error
    except (ValueError, pa.ArrowException) as error:
        raise EvaluationError(f"Cannot read the answers in {file.name}: {error}.") from error


def _parquet_rows(file: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    table = pq.ParquetFile(pa.BufferReader(read_bytes(file)))
    types = {field.name: field.type for field in table.schema_arrow}
    if types.get("image") not in (pa.binary(), pa.large_binary()):
        raise ValueError("it needs a column named image, with the bytes of picture files")
    _need_answers(types)
    return enumerate((row for batch in table.iter_batches(256) for row in batch.to_pylist()), 1)


def _csv_rows(file: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """A picture is a path from the file's folder, or a PNG file in base 64 as `molgraph export` writes it."""
    csv.field_size_limit(max(file.size, csv.field_size_limit()))
    rows = {number: plainly_named(cells) for number, cells in read_csv(decode(read_bytes(file)), _IMAGE_COLUMNS)}
    _need_answers(set().union(*rows.values()))
    for number, row in rows.items():
        if (image := row["image"]).startswith(_BASE64_PNG):
            yield number, row | {"image": b64decode(image)}
        elif isinstance(found := storage.look_up(storage.absolute(image, file.path.rpartition("/")[0])), Source):
            yield number, {"name": Path(image).name} | row | {"image": read_bytes(found)}
        else:
            raise ValueError(f"row {number}: there is no picture {image[:200]}")


def _need_answers(columns: Iterable[str]) -> None:
    if {"smiles", "molblock", "boxes"}.isdisjoint(columns):
        raise MissingColumn(["smiles", "molblock"])


def _targets(row: dict[str, Any]) -> list[Target]:
    if "boxes" in row:
        size = load_image(row["image"]).shape[1::-1] * 2
        drawings = [box for box in row["boxes"] or () if not (box.get("kind") or "").startswith("reaction")]
        return [Target(box.get("smiles"), box=_box(box, size)) for box in drawings]
    molblock = row.get("molblock")
    return [Target(row["smiles"] if "smiles" in row else molblock and fixed_smiles(molblock), molblock).checked()]


def _box(edges: dict[str, float], size: Sequence[int]) -> Box:
    if any(edges.get(edge) is None for edge in EDGES):
        raise ValueError(f"a box needs {', '.join(EDGES)}")
    return Box(*(edges[edge] / side for edge, side in zip(EDGES, size, strict=True)))
