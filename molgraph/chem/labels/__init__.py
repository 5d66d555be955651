"""From the glyphs of one label to atoms. docs/labels.md describes what is understood."""

from molgraph.chem.labels.abbreviations import Abbreviations, AbbreviationsError
from molgraph.chem.labels.glyphs import Glyph, Link, Side
from molgraph.chem.labels.ions import Ion, ion_text, is_counter_ion, parse_ion, parse_ions
from molgraph.chem.labels.label import Label, parse_label, ring_label

__all__ = [
    "Abbreviations",
    "AbbreviationsError",
    "Glyph",
    "Ion",
    "Label",
    "Link",
    "Side",
    "ion_text",
    "is_counter_ion",
    "parse_ion",
    "parse_ions",
    "parse_label",
    "ring_label",
]
