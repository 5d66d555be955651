"""Molecules drawn as they are, with true wedges and abbreviations, so that a drawing has an answer."""

from functools import cache

from rdkit import Chem
from rdkit.Chem import rdCoordGen, rdDepictor, rdMolDescriptors

from molgraph.chem.labels import Abbreviations
from molgraph.recognise.classes import Edge
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.layout import is_crowded
from molgraph.synthetic.molecule import Bond, Molecule

_FORMULAS = {
    "C.F3": "C(F)(F)F",
    "C.N": "C#N",
    "C.H3": "C",
    "C.H.O": "C=O",
    "N.Me2": "N(C)C",
    "C.O2.H": "C(=O)O",
    "C.O.O.H": "C(=O)O",
}
_NAMES = ("Me", "Et", "i-Pr", "t-Bu", "n-Bu", "Ph", "Bn", "Ac", "Boc", "Cbz", "Ts", "Ms", "TMS", "TBS", "NO2")
_CHAINS = tuple(f"C{carbons}H{2 * carbons + 1}" for carbons in range(2, 19))
_LINKS = {"": "", "O": "O", "S": "S", "N.H": "N", "C.O2": "C(=O)O", "C.O.O": "C(=O)O", "S.O2": "S(=O)(=O)"}
_WEDGES = {Chem.BondDir.BEGINWEDGE: Edge.WEDGE, Chem.BondDir.BEGINDASH: Edge.HASH}
_TETRAHEDRAL = (Chem.ChiralType.CHI_TETRAHEDRAL_CW, Chem.ChiralType.CHI_TETRAHEDRAL_CCW)


def with_random_centres(mol: Chem.Mol, dice: Dice) -> Chem.Mol:
    """Lists of molecules seldom have stereo, and patents often do."""
    if dice.chance(0.5) and not rdMolDescriptors.CalcNumBridgeheadAtoms(mol):
        for found in Chem.FindPotentialStereo(mol):
            if found.type == Chem.StereoType.Atom_Tetrahedral and found.specified != Chem.StereoSpecified.Specified:
                atom = mol.GetAtomWithIdx(found.centeredOn)
                if atom.GetAtomicNum() == 6:
                    atom.SetChiralTag(dice.one_of(_TETRAHEDRAL))
    return mol


def depicted(mol: Chem.Mol) -> tuple[Chem.Mol, str]:
    """Laid out, kekulised and wedged, with the SMILES of what that shows: a drawn double bond has a geometry."""
    mol = Chem.Mol(mol)
    rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    if is_crowded(Molecule(mol)):
        rdCoordGen.AddCoords(mol)
        rdDepictor.NormalizeDepiction(mol, canonicalize=0)
    Chem.DetectBondStereochemistry(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    smiles = Chem.MolToSmiles(mol)
    Chem.Kekulize(mol)
    Chem.WedgeMolBonds(mol, mol.GetConformer())
    return mol, smiles


def wedged(mol: Chem.Mol) -> Molecule:
    molecule = Molecule(mol)
    for index, bond in enumerate(molecule.bonds):
        source = mol.GetBondBetweenAtoms(*bond[:2])
        if kind := _WEDGES.get(source.GetBondDir()):
            molecule.bonds[index] = Bond(source.GetBeginAtomIdx(), source.GetEndAtomIdx(), kind, bond.cyclic)
    return molecule


def abbreviated(mol: Chem.Mol, dice: Dice) -> Molecule:
    """With some end groups shrunk to their names."""
    share, names, hidden = dice.weighted({0: 1, 0.8: 1}), {}, set()
    centre = int(Chem.GetDistanceMatrix(mol).max(0).argmin())
    for base, tip, atoms in Molecule(mol, centre).branches if share else ():
        bond = mol.GetBondBetweenAtoms(base, tip)
        if tip not in hidden and len(atoms) < 20 and bond.GetBondType() == Chem.BondType.SINGLE and dice.chance(share):
            cut = Chem.FragmentOnBonds(mol, [bond.GetIdx()], dummyLabels=[(0, 0)])
            (group,) = (members for members in Chem.GetMolFrags(cut) if tip in members)
            if spellings := _spellings().get(Chem.MolFragmentToSmiles(cut, group)):
                names[tip] = dice.one_of(spellings)
                hidden.update(atoms[1:].tolist())
    shown = Chem.RWMol(mol)
    for atom in sorted(hidden, reverse=True):
        shown.RemoveAtom(atom)
    shown.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(shown)
    molecule = wedged(shown)
    for atom, parts in names.items():
        molecule.atoms[atom - sum(other < atom for other in hidden)].group = parts
    return molecule


@cache
def _spellings() -> dict[str, list[list[str]]]:
    table = Abbreviations.load().groups
    spellings: dict[str, list[list[str]]] = {}
    ends = _FORMULAS | {name.replace("NO2", "N.O2"): table[name].removeprefix("*") for name in _NAMES + _CHAINS}
    for link, inner in _LINKS.items():
        for end, outer in ends.items():
            spellings.setdefault(Chem.CanonSmiles(f"*{inner}{outer}"), []).append([link, end])
    return spellings
