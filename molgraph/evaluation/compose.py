"""Pages with known answers: real crops pasted onto real pages of text. Lengths are pixels at 300 dpi."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, cycle, islice, pairwise, zip_longest
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.random import Generator
from PIL import Image, ImageDraw

from molgraph.evaluation.sets import EDGES, EvaluationError, Example, sampled
from molgraph.locate.ink import to_ink
from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.sources import Document, NotADocument, list_sources, load_image, open_document

_HEIGHT, _TYPE = 3400, 34
_LARGEST_LETTER, _LEAST_LETTERS = 80, 500
_LEAST_SCALE = 0.6
"""Offices shrink a wide drawing to fit its column, but seldom further than this."""
_REACH = 20
"""Half the widest gap within a drawing."""
_CROPS_A_PAGE = 30


class _Page:
    def __init__(self, text: Ink, crops: Iterator[Example], rng: Generator) -> None:
        self.image, self.crops, self.rng = Image.fromarray(text), crops, rng
        self.pen, self.scale = ImageDraw.Draw(self.image), rng.uniform(0.75, 1)
        self.words = outlines(cv2.morphologyEx(text, cv2.MORPH_CLOSE, np.ones((5, 31), np.uint8)))
        width, height = self.image.size
        self.body = Rect(width // 10, height // 8, width * 9 // 10, height * 9 // 10)
        self.boxes: list[dict[str, object]] = []
        self.numbers = count(int(rng.integers(1, 200)))

    def clear(self, area: Rect) -> None:
        """Takes whole words away, as half a letter is no part of a real page."""
        for word in [word for word in self.words if (word & area).area]:
            self.image.paste(0, word)
            self.words.remove(word)

    def take(self, width: int) -> tuple[Ink, str | None]:
        """The next drawing that can be made to fit a width, with its SMILES."""
        for crop in islice(self.crops, 100):
            ink = to_ink(load_image(crop.image))
            ink = ink[Rect.around(ink > 127).slices]
            if ink.size and (scale := min(self.scale, width / ink.shape[1], 900 / ink.shape[0])) >= _LEAST_SCALE:
                return cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), crop.targets[0].smiles
        raise EvaluationError("The crops are too large for a page. They should be at about 300 dpi.")

    def paste(self, ink: Ink, smiles: str | None, cell: Rect) -> None:
        """The box is the drawing's, without any caption that stands apart from it in the crop."""
        corner = cell.centre - Rect.of(ink).centre
        self.image.paste(Image.fromarray(ink), Rect.of(ink).moved(corner))
        swollen = cv2.dilate(np.pad(ink, _REACH), np.ones((2 * _REACH + 1,) * 2, np.uint8))
        box = max(outlines(swollen), key=lambda blot: blot.area).grown(-_REACH).moved(corner - complex(_REACH, _REACH))
        self.boxes.append(dict(zip(EDGES, box, strict=True), smiles=smiles))

    def write(self, text: object, at: complex) -> None:
        self.pen.text((at.real, at.imag), str(text), 255, anchor="mm", font_size=_TYPE)


def _columns(page: _Page) -> None:
    """Two columns, in which text and roomy drawings take turns."""
    body, half = page.body, page.body.width // 2
    for left, reach in ((body.x0, -half), (body.x0 + half, half)):
        top = body.y0
        while True:
            ink, smiles = page.take(half - 80)
            cell = Rect.sized(left, top + int(page.rng.integers(100, 300)), half, len(ink) + 160)
            if cell.y1 > body.y1:
                break
            page.clear(Rect.union([cell, cell.moved(reach)]))
            page.paste(ink, smiles, cell)
            page.write(f"({next(page.numbers)})", complex(cell.x1 - 70, cell.y0 + 35))
            top = cell.y1


def _table(page: _Page) -> None:
    """Ruled rows, each twice a number, a drawing and a measurement."""
    body, half, top = page.body, page.body.width // 2, page.body.y0
    page.clear(Rect(0, body.y0 - 30, page.image.width, body.y1 + 30))
    while True:
        row = [page.take(half - 240) for _ in range(2)]
        bottom = top + max(len(ink) for ink, _ in row) + 30
        if bottom > body.y1:
            break
        for left, (ink, smiles) in zip((body.x0, body.x0 + half), row, strict=True):
            edges = left, left + 100, left + half - 110, left + half
            number, drawing, value = (Rect(x0, top, x1, bottom) for x0, x1 in pairwise(edges))
            page.paste(ink, smiles, drawing)
            page.write(next(page.numbers), number.centre)
            page.write(f"{page.rng.uniform(0, 99):.1f}", value.centre)
            for cell in (number, drawing, value):
                page.pen.rectangle(cell.grown(1), outline=255, width=3)
        top = bottom


def _grid(page: _Page) -> None:
    """Rows of drawings about half a bond apart, each with a number beneath it."""
    body = page.body
    left, top, bottom = body.x0, body.y0, body.y0
    page.clear(Rect(0, body.y0 - 30, page.image.width, body.y1 + 30))
    while True:
        ink, smiles = page.take(body.width // 2)
        if left + ink.shape[1] > body.x1:
            left, top = body.x0, bottom
        cell = Rect.of(ink).moved(complex(left, top))
        if cell.y1 + 2 * _TYPE > body.y1:
            break
        page.paste(ink, smiles, cell)
        page.write(next(page.numbers), complex(cell.centre.real, cell.y1 + _TYPE))
        left, bottom = cell.x1 + int(page.rng.integers(20, 45)), max(bottom, cell.y1 + 2 * _TYPE)


LAYOUTS: dict[str, Callable[[_Page], None]] = {"columns": _columns, "table": _table, "grid": _grid}


def compose(crops: Iterable[Example], documents: Sequence[str], pages: int, seed: int, file: Path) -> None:
    """Writes a set of pages, in each layout by turns."""
    rng = np.random.default_rng(seed)
    pool = sampled(filter(_is_one_molecule, crops), pages * _CROPS_A_PAGE, seed)
    texts = list(islice(_text_pages(documents, rng), pages))
    if not pool or not texts:
        raise EvaluationError(
            "Composing pages needs crops of fixed molecules, and documents with a page of text alone."
        )
    supply, rows = cycle(pool[at] for at in rng.permutation(len(pool))), []
    for number, layout, (document, text) in zip(range(1, pages + 1), cycle(LAYOUTS), cycle(texts)):
        page, png = _Page(text, supply, rng), io.BytesIO()
        LAYOUTS[layout](page)
        Image.fromarray(np.asarray(page.image) < 96).save(png, "PNG")
        row = {"set": layout, "name": f"page-{number}.png", "document": document}
        rows.append(row | {"image": png.getvalue(), "boxes": page.boxes})
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), file)


def _is_one_molecule(crop: Example) -> bool:
    """Two fragments with rings are two drawings on a page. A salt is one."""
    if crop.is_page or not crop.targets[0].is_fixed:
        return False
    return sum("1" in fragment for fragment in str(crop.targets[0].smiles).split(".")) < 2


def _text_pages(documents: Sequence[str], rng: Generator) -> Iterator[tuple[str, Ink]]:
    """One from each document by turns."""
    each = []
    for source in list_sources(documents):
        try:
            each.append(_text_of(open_document(source), source.name, rng))
        except NotADocument:
            continue
    return (page for turn in zip_longest(*each) for page in turn if page)


def _text_of(document: Document, name: str, rng: Generator) -> Iterator[tuple[str, Ink]]:
    """A page with a figure of its own would have readings that no answer accounts for."""
    for index in rng.permutation(document.page_count).tolist():
        ink = to_ink(document.page(index + 1).pixels)
        ink = cv2.resize(ink, (_HEIGHT * ink.shape[1] // len(ink), _HEIGHT))
        ink = cv2.threshold(ink, 127, 255, cv2.THRESH_BINARY)[1]
        letters = outlines(ink)
        if len(letters) > _LEAST_LETTERS and all(min(one.width, one.height) < _LARGEST_LETTER for one in letters):
            yield document.publication.number or name, ink
