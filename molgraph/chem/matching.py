"""Whether two Markush drawings, fragments or polymers are the same: one graph, with labels equal once normalised."""

import re
import unicodedata

from rdkit import Chem, rdBase

from molgraph.chem import markush
from molgraph.chem.identity import smiles_of
from molgraph.chem.labels import Abbreviations, Glyph, Link, Side, parse_label
from molgraph.chem.molfile import atom_labels
from molgraph.recognise.classes import Script

_ATOM_LINE = re.compile(r"^(?: *-?\d+\.\d+){3} (\S{1,3})|^M  V30 \d+ (\S+)(?: -?\d+\.\d+){3}", re.MULTILINE)
_SUBSCRIPT = re.compile(r"(?<=^R)\d+[A-E]$|\d")
_ALWAYS_ELEMENTS = {"C", "H", "N", "O", "S", "F", "Cl", "Br", "I", "Si"}
_QUATERNARY = Chem.MolFromSmarts("[N+0v4]")


def same_structure(one: str, other: str) -> bool:
    """Compares two CXSMILES, without stereo. Subscripts count only where both give them all."""
    with rdBase.BlockLogs():
        mols = [Chem.MolFromSmiles(smiles) for smiles in (one, other)]
    if not all(mols):
        return False
    subscripts = all(markush.subscript_of(repeat) for mol in mols for repeat in markush.repeats(mol))
    return _key(mols[0], subscripts) == _key(mols[1], subscripts)


def _key(mol: Chem.Mol, subscripts: bool) -> str:
    Chem.RemoveStereochemistry(mol)
    symbols = [_symbol(atom) for atom in mol.GetAtoms()]
    tags = [
        (atom, f"<{_normal(markush.subscript_of(repeat)) * subscripts}>")
        for repeat in markush.repeats(mol)
        for atom in repeat.GetAtoms()
    ]
    for end, atoms in markush.positions(mol).items():
        substituent = symbols[mol.GetAtomWithIdx(end).GetNeighbors()[0].GetIdx()]
        tags += [(atom, f"<{substituent}>") for atom in (end, *atoms)]
    for atom, tag in sorted(tags):
        symbols[atom] += tag
    return Chem.MolFragmentToSmiles(mol, range(len(symbols)), atomSymbols=symbols) if symbols else ""


def _symbol(atom: Chem.Atom) -> str:
    facts = atom.GetAtomicNum(), atom.GetIsotope(), atom.GetTotalNumHs(), atom.GetFormalCharge()
    return f"[{facts} {_normal(markush.label_of(atom))}]"


def _normal(label: str) -> str:
    """R¹, R_1 and R 1 are one label."""
    return re.sub(r"[^A-Za-z\d']", "", unicodedata.normalize("NFKC", label).replace("\u2032", "'"))


def reference_smiles(molblock: str, abbreviations: Abbreviations | None = None) -> str | None:
    """The CXSMILES of a patent office's molfile, in which a label is an alias or poses as an element."""
    with rdBase.BlockLogs():
        parsed = Chem.MolFromMolBlock(molblock, sanitize=False, strictParsing=False)
        if parsed is None:
            return None
        mol = Chem.RWMol(parsed)
        units = [(list(repeat.GetAtoms()), markush.subscript_of(repeat)) for repeat in markush.repeats(mol)]
        labels = _symbols(mol, molblock) | atom_labels(mol)
        Chem.ClearMolSubstanceGroups(mol)
        for atoms, subscript in units:
            markush.add_repeat(mol, atoms, subscript)
        for index, text in labels.items():
            _spell_out(mol, index, text.replace(" ", ""), abbreviations or Abbreviations.load())
        _restore_attachments(mol)
        mol.UpdatePropertyCache(strict=False)
        for (nitrogen,) in mol.GetSubstructMatches(_QUATERNARY):
            mol.GetAtomWithIdx(nitrogen).SetFormalCharge(1)
        return None if Chem.SanitizeMol(mol, catchErrors=True) else smiles_of(mol)


def _symbols(mol: Chem.Mol, molblock: str) -> dict[int, str]:
    """The symbols that may be labels: RDKit takes Ra for radium, and drops the name of an A or L."""
    symbols = dict(enumerate(old or new for old, new in _ATOM_LINE.findall(molblock)))
    for atom in mol.GetAtoms():
        if atom.HasProp("_MolFileRLabel"):
            symbols[atom.GetIdx()] = f"R{atom.GetProp('_MolFileRLabel')}"
    kept = (index for index, symbol in symbols.items() if symbol not in _ALWAYS_ELEMENTS)
    return {index: symbols[index] for index in kept if not mol.GetAtomWithIdx(index).GetFormalCharge()}


def _spell_out(mol: Chem.RWMol, index: int, text: str, abbreviations: Abbreviations) -> None:
    """Puts a label's atoms in the place of the one that bears it, as if it had been read."""
    x = mol.GetConformer().GetPositions()[:, 0]
    bonds = sorted(mol.GetAtomWithIdx(index).GetBonds(), key=lambda bond: x[bond.GetOtherAtomIdx(index)])
    ends = [(bond.GetOtherAtomIdx(index), bond.GetBondType(), int(bond.GetBondTypeAsDouble())) for bond in bonds]
    if not ends or not text:
        return
    text = text.rstrip(".,;") or text
    low = {k for match in _SUBSCRIPT.finditer(text) for k in range(*match.span())}
    glyphs = tuple(Glyph(char, Script.SUB if k in low else Script.BASE) for k, char in enumerate(text))
    links = tuple(
        Link(len(glyphs) - 1, order, Side.RIGHT) if k else Link(0, order, Side.LEFT)
        for k, (*_, order) in enumerate(ends)
    )
    label = parse_label(glyphs, links, abbreviations)
    mol.ReplaceAtom(index, label.mol.GetAtomWithIdx(0))
    atoms = [index, *(mol.AddAtom(atom) for atom in list(label.mol.GetAtoms())[1:])]
    for bond in label.mol.GetBonds():
        mol.AddBond(atoms[bond.GetBeginAtomIdx()], atoms[bond.GetEndAtomIdx()], bond.GetBondType())
    for (neighbour, kind, _), anchor in zip(ends, label.anchors, strict=True):
        if anchor:
            mol.RemoveBond(index, neighbour)
            mol.AddBond(atoms[anchor], neighbour, kind)
    for unit, subscript in label.repeats:
        markush.add_repeat(mol, [atoms[atom] for atom in unit], subscript)


def _restore_attachments(mol: Chem.RWMol) -> None:
    """The wavy line across a bond is stored as two wavy bonds to carbons, and the stub beyond it as a third."""
    mol.BeginBatchEdit()
    for atom in list(mol.GetAtoms()):
        bare = [other for other in atom.GetNeighbors() if other.GetDegree() == 1 and other.GetAtomicNum() == 6]
        bonds = [mol.GetBondBetweenAtoms(atom.GetIdx(), other.GetIdx()) for other in bare]
        if sum(map(_is_wavy, bonds)) == 2 and atom.GetDegree() == len(bare) + 1:
            atom.SetAtomicNum(0)
            for other in bare:
                mol.RemoveAtom(other.GetIdx())
    mol.CommitBatchEdit()


def _is_wavy(bond: Chem.Bond) -> bool:
    marks = bond.GetPropsAsDict(includePrivate=True)
    return marks.get("_MolFileBondStereo") == 4 or marks.get("_MolFileBondCfg") == 2
