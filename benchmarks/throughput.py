"""Crops or pages a second on all of this machine's cores, and on its GPU if it has one.

    python -m benchmarks.throughput --crops uspto.parquet --pages patents/ [--rounds 10]

From bytes to results in plain processes: it needs neither Ray nor MLflow, and writes no lake. Nothing is remembered
from one round to the next. The steady rate leaves out the first quarter, in which the processes start.
"""

import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import click

from molgraph.thrift import economise

economise()

from benchmarks.workloads import lay_out_crops  # noqa: E402
from molgraph.findings import Findings  # noqa: E402
from molgraph.networks import best_device  # noqa: E402
from molgraph.reading import Desk, Recipe  # noqa: E402
from molgraph.reading.spread import Task, count_workers, spread  # noqa: E402
from molgraph.sources import Document, Page, list_sources, load_image, open_document  # noqa: E402

_PATH = click.Path(exists=True, resolve_path=True, path_type=Path)
_DRAWINGS_A_PAGE = 8


@click.command(help=__doc__)
@click.option("--crops", type=_PATH, help="A folder of pictures, or a Parquet file with `name` and `image`.")
@click.option("--pages", type=_PATH, multiple=True, help="A folder of PDFs. May be repeated.")
@click.option("--rounds", type=click.IntRange(1), default=1, help="How often each is read.")
def main(crops: Path | None, pages: tuple[Path, ...], rounds: int) -> None:
    print(f"{count_workers()} workers, networks on {best_device()}")
    if crops:
        with TemporaryDirectory() as scratch:
            lay_out_crops(crops, Path(scratch), None)
            images = [file.read_bytes() for file in sorted(Path(scratch).iterdir())]
        _time(f"crops of {crops.name}", _read_crops, images * rounds, 1)
    for folder in pages:
        leaves = [(file, index + 1) for file in sorted(folder.glob("*.pdf")) for index in range(_open(file).page_count)]
        _time(f"pages of {folder.name}", _read_pages, leaves * rounds, _DRAWINGS_A_PAGE)


def _time[Item](name: str, task: Task[Item, Findings], items: Sequence[Item], drawings: int) -> None:
    start, times, accepted = time.perf_counter(), [], 0
    for findings in spread(task, items, Recipe.of(), _lost, drawings):
        times.append(time.perf_counter() - start)
        accepted += sum(not structure.flags for structure in findings.structures)
    warm = len(times) // 4
    steady = (len(times) - warm) / (times[-1] - times[warm])
    print(f"{len(times):,} {name} in {times[-1]:.1f} s, with {accepted:,} accepted: {steady:,.0f} a second when steady")


def _read_crops(desk: Desk, images: Sequence[bytes]) -> list[Findings]:
    return desk.read_afresh([Page(1, load_image(image)) for image in images], single=True)


def _read_pages(desk: Desk, leaves: Sequence[tuple[Path, int]]) -> list[Findings]:
    return desk.read_afresh([_open(file).page(number) for file, number in leaves], single=False)


@cache
def _open(file: Path) -> Document:
    return open_document(next(iter(list_sources([file]))))


def _lost(_: object, cause: str) -> NoReturn:
    raise click.ClickException(f"A process failed: {cause}")


if __name__ == "__main__":
    import_module("benchmarks.throughput").main()  # Other processes must find the tasks under their module's name.
