"""What the commands cost around the reading: at their start, for each page and for each file. For Linux.

python -m benchmarks.overhead [--pages 3000] [--files 50000]
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pymupdf
from PIL import Image, PngImagePlugin

from benchmarks.meter import HEADER, measure_molgraph, show
from tests.drawing import Paper, draw

_DRUG = "CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O"


@click.command(help=__doc__)
@click.option("--pages", type=click.IntRange(0), default=0, help="Also a PDF of so many small, nearly empty pages.")
@click.option("--files", type=click.IntRange(0), default=0, help="Also so many tiny pictures, which need no network.")
def main(pages: int, files: int) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(HEADER)
        Image.fromarray(draw(_DRUG)).save(folder / "one.png")
        _time(folder, 1, "read", "one.png")
        paper = Paper()
        paper.put(_DRUG, 600, 900)
        paper.image.convert("1", dither=Image.Dither.NONE).save(folder / "one.pdf", resolution=300)
        _time(folder, 1, "extract", "one.pdf", "--lake", "small")
        if pages:
            _write_pdf(folder / "long.pdf", pages)
            _time(folder, pages, "extract", "long.pdf", "--lake", "long")
        if files:
            _write_files(folder / "files", files)
            _time(folder, files, "read", "files")
            _time(folder, files, "extract", "files", "--lake", "many")


def _time(folder: Path, count: int, *arguments: str) -> None:
    measurement = measure_molgraph(arguments, folder)
    show(f"{' '.join(arguments[:2])} in {measurement.seconds:.1f} s", measurement.stages, count)


def _write_pdf(path: Path, pages: int) -> None:
    document = pymupdf.open()
    for number in range(pages):
        document.new_page(width=120, height=380).insert_text((30, 50), f"Page {number}")
    document.save(path)


def _write_files(folder: Path, count: int) -> None:
    """Their bytes differ, so each is a document. Their pixels do not, so a worker reads only its first."""
    folder.mkdir()
    for number in range(count):
        (note := PngImagePlugin.PngInfo()).add_text("number", str(number))
        Image.new("L", (32, 32), 255).save(folder / f"crop-{number:x}.png", pnginfo=note)


if __name__ == "__main__":
    main()
