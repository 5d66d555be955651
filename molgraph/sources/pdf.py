"""PDF files, through MuPDF."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

import pymupdf
from pymupdf import mupdf

from molgraph.pixels import Pixels
from molgraph.sources import limits
from molgraph.sources.errors import DocumentError, NotADocument, PageError
from molgraph.sources.front_page import Line, read_front_page
from molgraph.sources.images import DPI, grey_if_colourless
from molgraph.sources.page import TextLayer, Word
from molgraph.sources.publication import Publication, Witness, parse_name, parse_number
from molgraph.sources.scans import decode_scan, samples
from molgraph.sources.survey import Survey
from molgraph.structure import Box

_HAIRLINE = 1.5  # pixels
_TEXT_DPI = 150
"""For a page of type alone, which seldom has a drawing. One that is made of glyphs is still legible."""

# MuPDF draws what it can of a damaged page, and only warns. These warnings mean that something was left out.
_LOSS = re.compile(
    r"^.*(truncated|premature end|read error|zlib error|not a stream|page may not be correct|non-page object"
    r"|cannot (load|find) (content|x?object|page|image)|corrupt jpeg|jbig2dec error).*$",
    re.IGNORECASE | re.MULTILINE,
)


class PdfFile:
    def __init__(self, data: bytes) -> None:
        with _mupdf(DocumentError):
            try:
                self._pdf = pymupdf.open(stream=data, filetype="pdf")
            except pymupdf.FileDataError as error:
                raise NotADocument("not a PDF") from error
            if not self._pdf.is_pdf:
                raise NotADocument("not a PDF")
            if self._pdf.needs_pass:
                raise DocumentError("the PDF is encrypted and needs a password")
            if data.rfind(b"%%EOF") < data.rfind(b" obj"):
                raise DocumentError("the PDF is truncated")
            if self._pdf.is_repaired and data.count(b"%PDF-") > 1:  # the repair keeps only the last
                raise DocumentError("the file holds several PDFs: they were joined, or it is a misnamed archive")
            self.page_count: int = self._pdf.page_count
        if not self.page_count:
            raise DocumentError("the PDF is damaged or empty: it has no pages")

    def page(self, index: int) -> tuple[Pixels, TextLayer]:
        with _mupdf(PageError):
            if self._pdf.xref_is_stream(self._pdf.page_xref(index)):  # MuPDF would take it for a blank page
                raise PageError("the page is damaged: its description runs on into another object")
            drawing = self._pdf[index].get_displaylist()
            survey = Survey(drawing)
            for image in survey.images:
                limits.check_pixels(image.w(), image.h())
            pixels = decode_scan(survey) if survey.is_scan else _render(drawing, survey)
            loss = _LOSS.search(pymupdf.TOOLS.mupdf_warnings())
            # MuPDF would cache 256 MB of scans that nobody asks for twice, and not warn again of a damaged one.
            if loss or sum(image.w() * image.h() for image in survey.images) > 2**20:
                pymupdf.TOOLS.store_shrink(100)
            if loss:
                raise PageError(f"the page is damaged: {loss[0]}")
            return pixels, TextLayer(_words(drawing), survey.is_typeset)

    def witnesses(self) -> list[Witness]:
        return [("front_page", self._front_page()), ("metadata", self._metadata())]

    def _front_page(self) -> Publication:
        try:
            with _mupdf(PageError):
                return read_front_page(_text_lines(self._pdf[0]))
        except PageError:  # the page's own row will say so
            return Publication()

    def _metadata(self) -> Publication:
        """What the title field says, if an office wrote it. A title that merely mentions a patent says nothing."""
        title = self._pdf.metadata.get("title") or ""
        if epo := re.fullmatch(r"(.*) - European Patent Office - (.*)", title, re.DOTALL):
            return replace(parse_number(epo[2]), title=epo[1])
        return parse_name(title) if re.fullmatch(r"US\d+[A-Z]\d\d{8}", title) else parse_number(title)


@contextmanager
def _mupdf(fault: type[DocumentError | PageError]) -> Iterator[None]:
    """Run MuPDF silently. Its settings belong to the process, so the caller's are put back."""
    tools = pymupdf.TOOLS
    errors, warnings = tools.mupdf_display_errors(), tools.mupdf_display_warnings()
    hairline = mupdf.fz_graphics_min_line_width()
    tools.mupdf_display_errors(False)
    tools.mupdf_display_warnings(False)
    mupdf.fz_set_graphics_min_line_width(_HAIRLINE)
    try:
        yield
    except (mupdf.FzErrorBase, RuntimeError, ValueError, IndexError) as error:
        raise fault(f"the PDF is damaged: {error}") from error
    finally:
        tools.mupdf_warnings(reset=True)
        tools.mupdf_display_errors(errors)
        tools.mupdf_display_warnings(warnings)
        mupdf.fz_set_graphics_min_line_width(hairline)


def _render(drawing: pymupdf.DisplayList, survey: Survey) -> Pixels:
    sheet, dpi = drawing.rect, DPI if survey.has_graphics else _TEXT_DPI
    scale = min(dpi / 72, math.sqrt(limits.RENDERED_PIXELS / max(1, sheet.get_area())))
    if scale < 1:
        raise PageError(
            f"a sheet of {sheet.width:,.0f} x {sheet.height:,.0f} points is beyond "
            f"the limit of {limits.RENDERED_PIXELS:,} pixels a rendered page"
        )
    colours = pymupdf.csRGB if survey.may_have_colour else pymupdf.csGRAY
    pixmap = drawing.get_pixmap(pymupdf.Matrix(scale, scale), colours, alpha=False)
    return grey_if_colourless(samples(pixmap)).copy()


def _words(drawing: pymupdf.DisplayList) -> list[Word]:
    width, height = drawing.rect.width, drawing.rect.height
    found = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_MEDIABOX_CLIP)).extractWORDS()
    return [
        Word(Box(x0 / width, y0 / height, x1 / width, y1 / height), text, number)
        for number, (_, line) in enumerate(groupby(found, key=lambda word: word[5:7]))
        for x0, y0, x1, y1, text, *_ in line
    ]


def _text_lines(page: pymupdf.Page) -> Iterator[Line]:
    sheet, rotation = page.rect, page.rotation_matrix
    for block in page.get_text("dict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]:
        for line in block["lines"]:
            box = pymupdf.Rect(line["bbox"]) * rotation
            yield Line(box.y0 / sheet.height, box.x0 / sheet.width, "".join(span["text"] for span in line["spans"]))
