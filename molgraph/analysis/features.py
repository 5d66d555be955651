"""What searches compare: fingerprints, the cores of Markush drawings, and the keys that say two molecules are one."""

import re
from hashlib import blake2b
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Chem.rdMolHash import HashFunction, MolHash

from molgraph.chem.identity import parent_of

Words: TypeAlias = NDArray[np.uint64]

VERSION = f"1-rdkit-{rdBase.rdkitVersion}"
"""Indexes of other versions are not used. Raise it whenever `tabulate` changes."""
BITS = 2048
MORGAN, PATTERN = ([f"{name}{word}" for word in range(BITS // 64)] for name in ("morgan", "pattern"))
"""A fingerprint has a column for each of its words, so that a search passes over those where the query has no bit."""

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=BITS)
_ALTERNATIVES = re.compile(r"^( *)(AtomOr|AtomXor|not ).*\n(\1 .*\n)*", re.MULTILINE)
"""The branches of an atom's indented tree of conditions that need not hold."""


def tabulate(smiles: list[str]) -> pa.Table:
    """The features of each SMILES. One that RDKit cannot read has those of no atoms, and is never found."""
    with rdBase.BlockLogs():
        mols = [Chem.MolFromSmiles(text) or Chem.Mol() for text in smiles]
    parents = [
        parent_of(mol) if re.search(r"[.+]|-\d*]", text) else mol for text, mol in zip(smiles, mols, strict=True)
    ]
    cores = [_core(mol) if "*" in text else mol for text, mol in zip(smiles, mols, strict=True)]
    return pa.table(
        {
            "smiles": smiles,
            "core": pa.array((core.ToBinary() for core in cores), pa.large_binary()),
            "atoms": pa.array((core.GetNumAtoms() for core in cores), pa.int32()),
            "skeleton": pa.array(map(skeleton, parents), pa.int64()),
            **dict(zip(MORGAN, np.array(list(map(morgan, parents))).T, strict=True)),
            **dict(zip(PATTERN, np.array(list(map(screen, cores))).T, strict=True)),
        }
    )


def morgan(mol: Chem.Mol) -> Words:
    return _words(_MORGAN.GetFingerprint(mol))


def screen(mol: Chem.Mol) -> Words:
    """A molecule has every bit that any of its substructures has."""
    return _words(Chem.PatternFingerprint(mol, BITS))


def loosened(pattern: Chem.Mol) -> Chem.Mol:
    """For `screen`, which sets no bit for an atom with conditions, such as [CX4], or for a SMARTS's unwritten bond."""
    loose, aliphatic = Chem.RWMol(pattern), set()
    for atom in pattern.GetAtoms():
        if element := re.search(r"Atom(Type|AtomicNum) (\d+) = val", _ALTERNATIVES.sub("", atom.DescribeQuery())):
            is_aromatic, number = divmod(int(element[2]), 1000)
            loose.ReplaceAtom(atom.GetIdx(), Chem.Atom(number))
            if element[1] == "Type" and not is_aromatic:
                aliphatic.add(atom.GetIdx())
    for bond in pattern.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        if bond.DescribeQuery().startswith("SingleOrAromaticBond") and aliphatic.intersection(ends):
            loose.RemoveBond(*ends)
            loose.AddBond(*ends, Chem.BondType.SINGLE)
    return loose


def skeleton(mol: Chem.Mol) -> int:
    """The same for all tautomers and stereoisomers, and for few other molecules."""
    graph = MolHash(_flat(mol), HashFunction.ElementGraph)
    return int.from_bytes(blake2b(graph.encode(), digest_size=8).digest(), signed=True)


def identities(mol: Chem.Mol, any_stereo: bool, any_salt: bool) -> set[str]:
    """Two molecules are the same if they share one of these. No single key knows every kind of tautomer."""
    mol = parent_of(mol) if any_salt else mol
    flat = _flat(mol)
    with rdBase.BlockLogs():
        inchi = Chem.MolToInchi(flat if any_stereo else mol, logLevel=None)
        if not inchi:
            return {Chem.MolToSmiles(flat if any_stereo else mol)}
        tautomers = MolHash(flat, HashFunction.HetAtomTautomerv2), Chem.MolToInchi(flat, "/KET /15T", logLevel=None)
    stereo = "".join(re.findall(r"/[btms][^/]*", inchi))
    return {Chem.InchiToInchiKey(inchi), *(f"{name} {stereo}" for name in tautomers if name)}


def _flat(mol: Chem.Mol) -> Chem.Mol:
    flat = Chem.Mol(mol)
    Chem.RemoveStereochemistry(flat)
    return flat


def _core(mol: Chem.Mol) -> Chem.Mol:
    """The largest part without its R groups. A variable within a chain or ring stays, and stands for any atom."""
    core = Chem.RWMol(mol)
    for atom in reversed(list(mol.GetAtoms())):
        if not atom.GetAtomicNum() and atom.GetDegree() > 1:
            core.ReplaceAtom(atom.GetIdx(), Chem.AtomFromSmarts("*"))
        elif not atom.GetAtomicNum():
            core.RemoveAtom(atom.GetIdx())
    core = max(Chem.GetMolFrags(core, asMols=True, sanitizeFrags=False), key=Chem.Mol.GetNumAtoms, default=core)
    core.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(core)
    return core


def _words(bits: DataStructs.ExplicitBitVect) -> Words:
    return np.frombuffer(DataStructs.BitVectToBinaryText(bits), np.uint64)
