"""Pieces of molecule with open bonds: what an abbreviation, a bracket or a whole label stands for."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rdkit import Chem, rdBase

from molgraph.flags import Flag


class Port(NamedTuple):
    """An open bond."""

    atom: int
    order: int


@dataclass(frozen=True)
class Group:
    """A stereocentre's tag holds once the bond at its port is added, after all its other bonds."""

    mol: Chem.Mol
    ports: tuple[Port, ...]
    flags: frozenset[Flag] = frozenset()
    glyphs: tuple[int, ...] = ()  # where each atom is drawn, for a group that is spelled out

    def symbol(self, port: int) -> str:
        return self.mol.GetAtomWithIdx(self.ports[port].atom).GetSymbol()


@cache
def from_smiles(smiles: str) -> Group:
    """The group with a port for each `*`. Raises ValueError, in words for users."""
    with rdBase.BlockLogs():
        parsed = Chem.MolFromSmiles(smiles)
    if parsed is None:
        raise ValueError(f"{smiles!r} is not valid SMILES")
    mol = Chem.RWMol(parsed)
    Chem.Kekulize(mol, clearAromaticFlags=True)
    stars = [atom.GetIdx() for atom in mol.GetAtoms() if atom.GetAtomicNum() == 0]
    kept = [index for index in range(mol.GetNumAtoms()) if index not in stars]
    if len(stars) > 2:
        raise ValueError(f"{smiles!r} has more than two attachment points")
    ports = [_open(mol, mol.GetAtomWithIdx(star)) for star in stars]
    for star in reversed(stars):
        mol.RemoveAtom(star)
    return Group(mol.GetMol(), tuple(Port(kept.index(atom), order) for atom, order in ports))


def _open(mol: Chem.RWMol, star: Chem.Atom) -> Port:
    hosts = [atom for atom in star.GetNeighbors() if atom.GetAtomicNum()]
    if star.GetDegree() != 1 or not hosts:
        raise ValueError("each * must have one bond, to a real atom")
    host, bond = hosts[0], star.GetBonds()[0]
    chiral = host.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED
    stars = sum(atom.GetAtomicNum() == 0 for atom in host.GetNeighbors())
    if (chiral and stars > 1) or any(b.GetStereo() != Chem.BondStereo.STEREONONE for b in host.GetBonds()):
        raise ValueError("the stereo beside * depends on the drawing: leave it out")
    if chiral and sum(other.GetIdx() > bond.GetIdx() for other in host.GetBonds()) % 2:
        host.InvertChirality()
    return Port(host.GetIdx(), int(bond.GetBondTypeAsDouble()))


@cache
def single_atom(symbol: str, isotope: int, charge: int, orders: tuple[int, ...]) -> Group:
    atom = Chem.Atom(symbol)
    atom.SetIsotope(isotope)
    atom.SetFormalCharge(charge)
    return _alone(atom, orders, frozenset())


def placeholder(text: str, flag: Flag, orders: tuple[int, ...]) -> Group:
    """A dummy atom for an R group, an attachment point or text that is not understood."""
    atom = Chem.Atom(0)
    if text != "*":
        atom.SetProp("atomLabel", text)
    return _alone(atom, orders, frozenset({flag}))


def _alone(atom: Chem.Atom, orders: tuple[int, ...], flags: frozenset[Flag]) -> Group:
    mol = Chem.RWMol()
    mol.AddAtom(atom)
    return Group(mol.GetMol(), tuple(Port(0, order) for order in orders), flags)


def identity(group: Group) -> str:
    """Equal for groups that give the same molecule in any drawing."""
    mol = Chem.RWMol(group.mol)
    for number, (atom, order) in enumerate(group.ports, 1):
        star = Chem.Atom(0)
        star.SetIsotope(number)
        mol.AddBond(atom, mol.AddAtom(star), Chem.BondType.values[order])
    Chem.SanitizeMol(mol, catchErrors=True)
    return Chem.MolToSmiles(mol)
