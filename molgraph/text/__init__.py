"""The words of a page, from its text layer or by OCR."""

from molgraph.text.page import Line, Ocr, PageText

__all__ = ["Line", "Ocr", "PageText"]
