"""Draws what the networks are trained on. docs/synthetic.md describes it."""

from molgraph.synthetic.dice import LEVELS
from molgraph.synthetic.generator import Drawn, Generator
from molgraph.synthetic.style import RENDERERS
from molgraph.synthetic.tiles import PageTile, Tile, load_tiles, save_tiles
from molgraph.synthetic.wear import WEARS

__all__ = ["LEVELS", "RENDERERS", "WEARS", "Drawn", "Generator", "PageTile", "Tile", "load_tiles", "save_tiles"]
