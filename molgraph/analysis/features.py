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

from molgraph.analysis import graphs
from molgraph.chem.identity import parent_of

Words: TypeAlias = NDArray[np.uint64]

VERSION = f"2-rdkit-{rdBase.rdkitVersion}"
"""Indexes of other versions are not used. Raise it whenever `tabulate` changes."""
_MORGAN_BITS = 2048
MORGAN = [f"morgan{word}" for word in range(_MORGAN_BITS // 64)]
SCREEN = [f"screen{word}" for word in range(graphs.SCREEN_BITS // 64)]
"""A fingerprint has a column for each of its words, so that a search passes over those where the query has no bit."""

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=_MORGAN_BITS)
_AT_ONCE = 200
"""Molecules whose paths fit in a core's cache."""


def tabulate(smiles: list[str]) -> pa.Table:
    """The features of each SMILES. One that RDKit cannot read has those of no atoms, and is never found."""
    with rdBase.BlockLogs():
        parts = [_tabulate(smiles[start : start + _AT_ONCE]) for start in range(0, len(smiles), _AT_ONCE)]
    return pa.concat_tables(parts).combine_chunks()


def _tabulate(smiles: list[str]) -> pa.Table:
    mols = [Chem.MolFromSmiles(text) or Chem.Mol() for text in smiles]
    parents = [
        parent_of(mol) if re.search(r"[.+]|-\d*]", text) else mol for text, mol in zip(smiles, mols, strict=True)
    ]
    cores = [_core(mol) if "*" in text else mol for text, mol in zip(smiles, mols, strict=True)]
    arrays = graphs.tabulate(cores)
    return pa.table(
        {
            "smiles": smiles,
            "core": pa.array((core.ToBinary() for core in cores), pa.large_binary()),
            "atoms": pa.array((core.GetNumAtoms() for core in cores), pa.int32()),
            "skeleton": pa.array(map(skeleton, parents), pa.int64()),
            **dict(zip(graphs.COLUMNS, arrays.columns, strict=True)),
            **dict(zip(MORGAN, np.array(list(map(morgan, parents))).T, strict=True)),
            **dict(zip(SCREEN, graphs.Graphs(arrays).screens().T, strict=True)),
        }
    )


def morgan(mol: Chem.Mol) -> Words:
    return np.frombuffer(DataStructs.BitVectToBinaryText(_MORGAN.GetFingerprint(mol)), np.uint64)


def screen(mol: Chem.Mol) -> Words:
    return graphs.Graphs(graphs.tabulate([mol])).screens()[0]


def skeleton(mol: Chem.Mol) -> int:
    """The same for all tautomers and stereoisomers, and for few other molecules."""
    distances = Chem.GetDistanceMatrix(mol, useAtomWts=True)  # Its diagonal tells the elements apart.
    atoms = np.sort(distances.sum(axis=1).round(6))
    return int.from_bytes(blake2b(atoms.tobytes(), digest_size=8).digest(), signed=True)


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
