"""The words of a page, from its text layer or by OCR."""

from molgraph.text.ocr import OcrError, find_ocr, load_ocr
from molgraph.text.page import Line, Ocr, PageText

__all__ = ["Line", "Ocr", "OcrError", "PageText", "find_ocr", "load_ocr"]
