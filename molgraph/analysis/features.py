"""What searches compare: fingerprints, the cores of Markush drawings, and the keys that say two molecules are one."""

import re
from hashlib import blake2b

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Chem.rdMolHash import HashFunction, MolHash

from molgraph.analysis import graphs
from molgraph.chem.identity import parent_of, smiles_of
from molgraph.chem.relative import ABSOLUTE, absolute_part

type Words = NDArray[np.uint64]

VERSION = f"2-rdkit-{rdBase.rdkitVersion}"
"""Indexes of other versions are not used. Raise it whenever `tabulate` changes."""
_MORGAN_BITS = 2048
MORGAN = [f"morgan{word}" for word in range(_MORGAN_BITS // 64)]
SCREEN = [f"screen{word}" for word in range(graphs.SCREEN_BITS // 64)]
"""A fingerprint has a column for each of its words, so that a search passes over those where the query has no bit."""

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=_MORGAN_BITS)
_MOST_GROUPS = 8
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


def answers_to(mol: Chem.Mol, any_stereo: bool, any_salt: bool) -> set[str]:
    """The identities of the queries that find it. A racemate is also found with its stereo left open, as by its key."""
    forms = [mol, absolute_part(mol)] if mol.GetStereoGroups() else [mol]
    return {name for form in forms for name in identities(form, any_stereo, any_salt)}


def identities(mol: Chem.Mol, any_stereo: bool, any_salt: bool) -> set[str]:
    """Two molecules are the same if they share one of these. No single key knows every kind of tautomer."""
    mol = parent_of(mol) if any_salt else mol
    flat = _flat(mol)
    mol = flat if any_stereo else mol
    groups = _open_groups(mol)
    with rdBase.BlockLogs():
        inchis = {Chem.MolToInchi(one, logLevel=None) for one in _isomers(mol)} if len(groups) <= _MOST_GROUPS else {""}
        if not all(inchis):
            return {smiles_of(mol)}
        tautomers = MolHash(flat, HashFunction.HetAtomTautomerv2), Chem.MolToInchi(flat, "/KET /15T", logLevel=None)
    stereo = " ".join(sorted("".join(re.findall(r"/[btms][^/]*", inchi)) for inchi in inchis))
    keys = " ".join(sorted(map(Chem.InchiToInchiKey, inchis)))
    # A mixture of two isomers is not one of them, unknown which.
    relation = " ".join(["", *sorted({group.GetGroupType().name for group in groups})]) * (len(inchis) > 1)
    return {name + relation for name in (keys, *(f"{name} {stereo}" for name in tautomers if name))}


def _open_groups(mol: Chem.Mol) -> list[Chem.StereoGroup]:
    return [group for group in mol.GetStereoGroups() if group.GetGroupType() != ABSOLUTE]


def _isomers(mol: Chem.Mol) -> list[Chem.Mol]:
    """All that its enhanced stereo stands for, such as both enantiomers of a racemate. InChI knows only one."""
    isomers = [mol]
    for group in _open_groups(mol):
        for isomer in list(map(Chem.Mol, isomers)):
            for atom in group.GetAtoms():
                isomer.GetAtomWithIdx(atom.GetIdx()).InvertChirality()
            isomers.append(isomer)
    return isomers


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
