"""The molecules to draw, and those never to."""

import gzip
import re
from collections import defaultdict
from pathlib import Path

from rdkit import Chem, RDConfig, rdBase

from molgraph.chem.identity import parent_of
from molgraph.errors import MolgraphError
from molgraph.spreadsheets import MissingColumn, decode, read_csv
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.vocabulary import table

_BUILT_IN = ("NCI/first_5K.smi", "Pains/test_data/wehi_mols.csv")
_FIRST_CELL = re.compile(r'^[ \t"]*([^\s,;"#][^\s,;"]*)', re.MULTILINE)
_INCHI_KEY = re.compile(r"(?:InChIKey=)?([A-Z]{14})(-[A-Z]{10}-[A-Z])?")
_FEATURES = frozenset("SsPFlrIBi#+nN=")
"""Characters of SMILES that tell functional groups apart, with no need to parse a large file."""

_LARGEST = 200
_CAGES = table(
    {
        "C1C2CC3CC1CC(C2)(C3) C1C2CC3CC1CC(C2)C3 C1CC2CCC1C2 C1CC2CC1CC2 C1CN2CCC1C(C2) CN1C2CCC1CC(C2)": 2,
        "C1=CC2CC1CC2 C1CC2CCC1CC2 C1C2CC1(C2) C1CC2COCC1N2 C1C2CC(O1)CN2 C12C3C4C1C5C2C3C45 C1CC2CCCC(C1)N2": 1,
        "C1CC2CC(O)CC1N2 NC1CC2CCC(C1)N2 CN1C2C3OC3C1CC(C2) CC1(C)C2CCC1(C)C(C2) CC1(C)C2CC1CCC2 C1=CC2CC1C(C)C2": 1,
    }
)
_CHELATES = table(
    {
        "c1{}ccccc1-c1ccccn1->{} n1->{}ccccc1-c1ccccn1->{} O{}C(C)=CC(C)=O->{}": 2,
        "N->{}CCN->{} P->{}(C)(C)CCP->{}(C)C O{}c1ccccc1C=N->{}C O{}c1cccc2cccn->{}c12 O{}C(=O)C(=O)O{}": 1,
    }
)
_METALS = ("Ir", "Pt", "Pd", "Ru", "Rh", "Cu", "Zn", "Ni", "Co", "Fe", "Al", "Os", "Ti", "Zr")


class Corpus:
    def __init__(self, molecules: Path | None = None, exclude: Path | None = None) -> None:
        paths = [molecules] if molecules else [Path(RDConfig.RDDataDir, name) for name in _BUILT_IN]
        entries = [entry for path in paths for entry in _entries(path)]
        if not any(map(parse, entries[:100])):
            raise MolgraphError(f"{molecules} must have a SMILES at the start of each line, or a column named smiles")
        self.excluded = {_excluded(entry, exclude) for entry in _entries(exclude)} - {""} if exclude else set()
        if exclude and not self.excluded:
            raise MolgraphError(f"{exclude} holds no molecules to exclude")
        kinds = defaultdict(list)
        for smiles in entries:
            kinds[len(smiles).bit_length(), _FEATURES.intersection(smiles)].append(smiles)
        self.kinds = list(kinds.values())
        # Rare sizes and groups get more than their share, but not so much that a few molecules are learnt by heart.
        self._lots = [kind for kind in self.kinds for _ in range(round(len(kind) ** 0.85))]

    def pick(self, dice: Dice, grafts: Dice) -> Chem.Mol | None:
        """None for what cannot or may not be drawn. `grafts` adds what lists lack: cages, complexes, reagents."""
        smiles = dice.one_of(dice.one_of(self._lots))
        mol = parse(smiles)
        if mol is None or mol.GetNumAtoms() > _LARGEST or self._excludes(mol):
            return None
        if grafts.chance(0.19):
            mol = parse(_complex(grafts) if grafts.chance(0.14) else grafts.one_of(_CAGES) + smiles)
        elif grafts.chance(0.1):
            mol = _piece(mol, grafts)
        else:
            return mol
        return None if mol is None or self._excludes(mol) else mol

    def _excludes(self, mol: Chem.Mol) -> bool:
        return bool(self.excluded) and _skeleton(mol) in self.excluded


def parse(smiles: str) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles)
    return mol if mol is not None and mol.GetNumBonds() else None


def _piece(mol: Chem.Mol, dice: Dice) -> Chem.Mol | None:
    """A few neighbouring atoms, as small as a reagent over an arrow or a substituent in a table."""
    Chem.Kekulize(mol, clearAromaticFlags=True)
    distances = Chem.GetDistanceMatrix(mol)[dice.whole(0, mol.GetNumAtoms() - 1)]
    atoms = [atom for atom in distances.argsort(stable=True)[: dice.whole(3, 6)].tolist() if distances[atom] < _LARGEST]
    return parse(Chem.MolFragmentToSmiles(mol, atoms))


def _complex(dice: Dice) -> str:
    bites = [("%11", "%12"), ("%13", "%14")][: dice.whole(1, 2)]
    metal = f"[{dice.one_of(_METALS)}]{''.join(map(''.join, bites))}" + "(Cl)" * dice.one_of((0, 2))
    return ".".join([metal, *(dice.one_of(_CHELATES).format(*bite) for bite in bites)])


def _skeleton(mol: Chem.Mol) -> str:
    """The first block of the parent's InChIKey, which salts and stereoisomers share."""
    with rdBase.BlockLogs():
        return Chem.MolToInchiKey(parent_of(mol) if len(Chem.GetMolFrags(mol)) > 1 else mol)[:14]


def _excluded(entry: str, path: Path) -> str:
    with rdBase.BlockLogs():
        if (mol := Chem.MolFromSmiles(entry)) is not None:
            return _skeleton(mol)
    if key := _INCHI_KEY.fullmatch(entry):
        return key[1]
    raise MolgraphError(f"{path} holds {entry!r}, which is neither a SMILES nor an InChIKey")


def _entries(path: Path) -> list[str]:
    try:
        text = decode(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
        try:
            return [cells["smiles"] for _, cells in read_csv(text, ("smiles", "inchikey", "inchi_key"))]
        except MissingColumn:
            return [cell for cell in _FIRST_CELL.findall("\n".join(text.splitlines())) if cell.lower() != "smiles"]
    except (OSError, EOFError, ValueError) as error:
        raise MolgraphError(f"Cannot read the molecules in {path}: {error}") from error
