"""The words of a page, from its text layer or by OCR."""

from molgraph.text.ocr import OcrError, find_ocr, load_ocr
from molgraph.text.page import Line, Note, Ocr, PageText
from molgraph.text.spelling import Spell

__all__ = ["Line", "Note", "Ocr", "OcrError", "PageText", "Spell", "find_ocr", "load_ocr"]
