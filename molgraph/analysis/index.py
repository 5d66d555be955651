"""A lake's structures in memory. Each way of matching scores every distinct molecule: from 0, no match, to 1."""

from functools import cached_property
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdSubstructLibrary

from molgraph.analysis import features
from molgraph.analysis.cache import features_for
from molgraph.chem.identity import parent_of
from molgraph.lake import Lake

Scores: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

_ROWS = """
select structure_id, patent_number, page, label, status, flags, confidence, smiles, kind, inchi_key, parent_inchi_key,
       document_id, x0, y0, x1, y1
from structures where smiles is not null
"""
_KEYS = ("inchi_key", "parent_inchi_key")
_LEAST_CORE = 0.5
"""The share of a molecule that a Markush core must make up. A smaller one, such as R-OH, is in nearly everything."""


class Index:
    def __init__(self, lake: Lake) -> None:
        self.rows = lake.sql(_ROWS)
        self._features, molecules = features_for(lake.store.url, self.rows["smiles"])
        self._molecule_of_row = molecules.to_numpy()
        self._atoms = self._features["atoms"].to_numpy()
        self.is_markush = pc.equal(self.rows["kind"], "markush").to_numpy()
        self.is_accepted = pc.equal(self.rows["status"], "accepted").to_numpy()

    def by_row(self, scores: Scores) -> Scores:
        return scores[self._molecule_of_row]

    def molecule(self, key: str) -> Chem.Mol | None:
        """What an InChIKey stands for, if the lake has it, by itself or in a salt."""
        for column in _KEYS:
            if (row := pc.index(self.rows[column], key).as_py()) >= 0:
                mol = Chem.MolFromSmiles(self.rows["smiles"][row].as_py())
                return mol if column == "inchi_key" else parent_of(mol)
        return None

    def relatives(self, mol: Chem.Mol | None, key: str) -> dict[int, Chem.Mol]:
        """The few molecules that may be a salt, tautomer or stereoisomer of this one."""
        found = np.zeros(len(self._atoms), bool)
        if mol:
            found |= pc.equal(self._features["skeleton"], features.skeleton(parent_of(mol))).to_numpy()
        for column in _KEYS if key else ():
            found |= self._molecules_of(pc.starts_with(self.rows[column], key[:14]).fill_null(False).to_numpy())
        smiles = self._features["smiles"]
        return {number: Chem.MolFromSmiles(smiles[number].as_py()) for number in np.flatnonzero(found).tolist()}

    def scoring(self, molecules: list[int]) -> Scores:
        scores = np.zeros(len(self._atoms))
        scores[molecules] = 1
        return scores

    def similar(self, mol: Chem.Mol, threshold: float) -> Scores:
        """Tanimoto coefficients between parents."""
        query, shared = features.morgan(parent_of(mol)), np.zeros(len(self._atoms), np.int16)
        for word in np.flatnonzero(query):
            shared += np.bitwise_count(self._morgan[word] & query[word])
        scores = shared / (self._morgan_bits + int(np.bitwise_count(query).sum()) - shared)
        return np.where(scores >= threshold, scores, 0)

    def containing(self, pattern: Chem.Mol, stereo: bool) -> Scores:
        """The share of each molecule's atoms that the pattern makes up."""
        candidates = np.arange(len(self._atoms))
        for words, bits in zip(self._screens, features.screen(pattern), strict=True):
            candidates = candidates[words[candidates] & bits == bits]
        holder = rdSubstructLibrary.CachedMolHolder()
        for core in self._cores(candidates):
            holder.AddBinary(core)
        library = rdSubstructLibrary.SubstructLibrary(holder)
        found = list(library.GetMatches(pattern, useChirality=stereo, maxResults=-1)) if len(library) else []
        return self.scoring(candidates[found].tolist()) * pattern.GetNumAtoms() / self._atoms.clip(1)

    def cores_within(self, mol: Chem.Mol) -> Scores:
        """The share of the molecule's atoms that each Markush core makes up."""
        shares = self._atoms / max(parent_of(mol).GetNumAtoms(), 1)
        candidates = np.flatnonzero(self._markush_molecules & (shares >= _LEAST_CORE) & (shares <= 1))
        for word, bits in enumerate(features.screen(mol) if candidates.size else ()):
            candidates = candidates[self._screens[word][candidates] & ~bits == 0]
        is_within = [mol.HasSubstructMatch(Chem.Mol(core)) for core in self._cores(candidates)]
        return self.scoring(candidates[is_within].tolist()) * shares

    def _cores(self, molecules: NDArray[np.intp]) -> list[bytes]:
        return self._features["core"].filter(pa.array(self.scoring(molecules.tolist()) > 0)).to_pylist()

    def _molecules_of(self, rows: Mask) -> Mask:
        found = np.zeros(len(self._atoms), bool)
        found[self._molecule_of_row[rows]] = True
        return found

    @cached_property
    def _markush_molecules(self) -> Mask:
        return self._molecules_of(self.is_markush)

    @cached_property
    def _morgan(self) -> list[features.Words]:
        return [self._features[name].to_numpy() for name in features.MORGAN]

    @cached_property
    def _morgan_bits(self) -> NDArray[np.int16]:
        return sum(map(np.bitwise_count, self._morgan), np.zeros(len(self._atoms), np.int16))

    @cached_property
    def _screens(self) -> list[features.Words]:
        return [self._features[name].to_numpy() for name in features.PATTERN]
