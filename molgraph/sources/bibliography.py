"""The number, date and title in an office's XML: WIPO's ST.36 (USPTO, WIPO, JPO) and ST.32 (EPO, early USPTO)."""

import contextlib
from dataclasses import replace
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from molgraph.sources.publication import Publication, find_date, identify

_HEAD = 2**18  # bytes: the bibliography comes first, and the description may be huge


def read_bibliography(xml: bytes) -> Publication:
    root = _parse(xml[:_HEAD])
    if (reference := root.find(".//publication-reference")) is not None:
        fields = [_text(reference.find(f".//{tag}")) for tag in ("country", "doc-number", "kind", "date")]
    elif (patent := root.find("*[@doc-number]")) is not None:
        fields = [patent.get(name, "") for name in ("country", "doc-number", "kind", "date-publ")]
    else:
        fields = [_text(root.find(f".//{tag}")) for tag in ("B190", "B110", "B130", "B140")]
    office, serial, kind, date = fields
    found = identify(office, serial.removeprefix(office), kind)
    return replace(found, date=find_date(date), title=_title(root)) if found.number else Publication()


def _parse(xml: bytes) -> Element:
    """As much of the XML as is well formed. No entity is expanded, and no DTD is fetched."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    root = builder.start("file", {})
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.DefaultHandler = lambda _: None  # with this set, expat hands entities over instead of expanding them
    with contextlib.suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(xml)
    return root


def _title(root: Element) -> str | None:
    """The English title, or else the first."""
    titles = [(title.get("lang", ""), title) for title in root.iter("invention-title")]
    titles += zip(map(_text, root.iter("B541")), root.iter("B542"), strict=False)
    titles += [("", title) for title in root.iter("B540")]
    english = (title for language, title in titles if language.lower() == "en")
    return _text(next(english, titles[0][1] if titles else None)) or None


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
