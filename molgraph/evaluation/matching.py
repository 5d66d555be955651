"""Whether a reading is the molecule that was wanted."""

import re
from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem, rdBase

from molgraph.chem.matching import same_structure

_GENERIC = re.compile(r"\*|Sg:n")
_STEREO_GROUP = re.compile(r"([&o])\d+:")


class Match(NamedTuple):
    graph: bool = False
    """The standard InChIs without stereo are equal, with every fragment kept: MolGrapher's rule."""
    tetrahedral: bool = False
    """They are equal with stereocentres too."""
    stereo: bool = False
    """They are equal with stereocentres and double bonds."""


def is_generic(smiles: str) -> bool:
    """Whether it is a Markush drawing, a fragment or a polymer."""
    return bool(_GENERIC.search(smiles))


def match(smiles: str | None, reference: str | None) -> Match:
    """Generic structures have no InChI. They are compared as graphs with labels, and their stereo is not."""
    if not smiles or not reference:
        return Match()
    if is_generic(smiles) or is_generic(reference):
        return Match(*[same_structure(smiles, reference)] * 3)
    found = Match(*(one == other for one, other in zip(_inchis(smiles), _inchis(reference), strict=False)))
    # An InChI cannot tell a racemate from its enantiomer, and most references never say which they are.
    is_qualified = set(_STEREO_GROUP.findall(reference)) <= set(_STEREO_GROUP.findall(smiles))
    return found if is_qualified else Match(found.graph)


@lru_cache(maxsize=2**16)
def _inchis(smiles: str) -> tuple[str, ...]:
    """One for each field of a `Match`; none if it has no InChI."""
    with rdBase.BlockLogs():
        if (mol := Chem.MolFromSmiles(smiles)) is None:
            return ()
        graph, stereo = (Chem.MolToInchi(mol, options=options) for options in ("/SNon", ""))
    tetrahedral = "/".join(layer for layer in stereo.split("/") if not layer.startswith("b"))
    return (graph, tetrahedral, stereo) if graph else ()
