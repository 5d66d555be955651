"""Lays out what the benchmark reads, as files."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow.parquet as pq
import pymupdf
from PIL import Image

from molgraph.sources import list_sources, open_document


def evenly[Item](items: Sequence[Item], count: int | None) -> list[Item]:
    count = len(items) if count is None else min(count, len(items))
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def lay_out_crops(origin: Path, folder: Path, count: int | None) -> int:
    """From a folder of pictures, or a Parquet file with the columns `name` and `image`. Returns how many."""
    if origin.is_dir():
        crops = [(file.name, file.read_bytes()) for file in evenly(sorted(origin.iterdir()), count)]
    else:
        rows = evenly(pq.read_table(origin, columns=["name", "image"]).to_pylist(), count)
        crops = [(Path(row["name"]).name, row["image"]) for row in rows]
    for name, data in crops:
        (folder / name).write_bytes(data)
    return len(crops)


def lay_out_pages(origin: Path, folder: Path, count: int | None) -> int:
    """From a folder of PDFs. Returns how many pages."""
    documents = {file: pymupdf.open(file) for file in sorted(origin.glob("*.pdf"))}
    pages = evenly([(file, index) for file, document in documents.items() for index in range(len(document))], count)
    for file, document in documents.items():
        own = [index for other, index in pages if other == file]
        if len(own) == len(document):
            (folder / file.name).write_bytes(file.read_bytes())
        elif own:
            document.select(own)
            document.save(folder / file.name, garbage=1)
    return len(pages)


def lay_out_pictures(origin: Path, folder: Path, count: int) -> list[Path]:
    """Some of the pages in a workload's files, each as a PNG, which spares OSRA the rendering."""
    documents = [open_document(source) for source in list_sources(sorted(origin.iterdir()))]
    pages = [(document, number + 1) for document in documents for number in range(document.page_count)]
    for index, (document, number) in enumerate(evenly(pages, count)):
        Image.fromarray(document.page(number).pixels).save(folder / f"{index}.png")
    return sorted(folder.iterdir())
