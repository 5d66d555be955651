"""Whether a reading is the molecule that was wanted."""

from typing import NamedTuple

from rdkit import Chem, rdBase


class Match(NamedTuple):
    graph: bool = False
    """The standard InChIs without stereo are equal, with every fragment kept: MolGrapher's rule."""
    tetrahedral: bool = False
    """They are equal with stereocentres too."""
    stereo: bool = False
    """They are equal with stereocentres and double bonds."""


def match(smiles: str | None, reference: str | None) -> Match:
    found, wanted = _inchis(smiles), _inchis(reference)
    return Match(*(one == other for one, other in zip(found, wanted, strict=False)))


def _inchis(smiles: str | None) -> tuple[str, ...]:
    """One for each field of a `Match`; none for what is no fixed molecule."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles) if smiles else None
        if mol is None or any(group.GetProp("TYPE") == "SRU" for group in Chem.GetMolSubstanceGroups(mol)):
            return ()
        graph, stereo = (Chem.MolToInchi(mol, options=options) for options in ("/SNon", ""))
    tetrahedral = "/".join(layer for layer in stereo.split("/") if not layer.startswith("b"))
    return (graph, tetrahedral, stereo) if graph else ()
