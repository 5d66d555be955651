"""A lake's structures in memory. Matching is done once for each distinct molecule, however often it is drawn."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdSubstructLibrary

from molgraph.analysis import features, graphs, patterns
from molgraph.analysis.cache import features_for
from molgraph.analysis.drawings import LISTED
from molgraph.analysis.graphs import Numbers
from molgraph.chem.identity import parent_of
from molgraph.chem.relative import absolute_part
from molgraph.lake import Lake

type Scores = dict[int, float]
"""The molecules that match, by their numbers in the index. The best score is 1."""

_ROWS = f"select {LISTED}, parent_inchi_key, document_id from structures where smiles is not null"
_ORDER = [("score", "descending"), *((name, "ascending") for name in ("patent_number", "document_id", "page", "y0"))]
_KEYS = ("inchi_key", "parent_inchi_key")
_AT_ONCE = 2_000
"""Molecules whose arrays fit in a core's cache."""
_LEAST_CORE = 0.5
"""The share of a molecule that a Markush core must make up. A smaller one, such as R-OH, is in nearly everything."""


class Index:
    def __init__(self, lake: Lake) -> None:
        self._rows = lake.sql(_ROWS).combine_chunks()
        self._features, molecules = features_for(lake.store.url, self._rows["smiles"])
        self._molecule_of_row = molecules.to_numpy()
        self._atoms = self._features["atoms"].to_numpy()
        self._markush = self._molecules_where(pc.equal(self._rows["kind"], "markush"))

    def rows(self, scores: Scores) -> pa.Table:
        """The drawings of those molecules, the best first."""
        found = np.flatnonzero(self._mask(list(scores))[self._molecule_of_row]) if scores else np.empty(0, np.intp)
        column = pa.array(map(scores.get, self._molecule_of_row[found].tolist()), pa.float64())
        return self._rows.take(found).add_column(0, "score", column).sort_by(_ORDER)

    def molecule(self, key: str) -> Chem.Mol | None:
        """What an InChIKey stands for, if the lake has it, by itself or in a salt."""
        for column in _KEYS:
            if (row := pc.index(self._rows[column], key).as_py()) >= 0:
                mol = absolute_part(Chem.MolFromSmiles(self._rows["smiles"][row].as_py()))
                return mol if column == "inchi_key" else parent_of(mol)
        return None

    def relatives(self, mol: Chem.Mol | None, key: str) -> dict[int, Chem.Mol]:
        """The few molecules that may be a salt, tautomer or stereoisomer of this one."""
        found: set[int] = set()
        if mol:
            same_skeleton = pc.equal(self._features["skeleton"], features.skeleton(parent_of(mol)))
            found.update(pc.indices_nonzero(same_skeleton).to_pylist())
        for column in _KEYS if key else ():
            found.update(self._molecules_where(pc.starts_with(self._rows[column], key[:14])).tolist())
        smiles = self._features["smiles"]
        return {number: other for number in found if (other := Chem.MolFromSmiles(smiles[number].as_py()))}

    def similar(self, mol: Chem.Mol, threshold: float) -> Scores:
        """Tanimoto coefficients between parents."""
        query, shared = features.morgan(parent_of(mol)), np.zeros(len(self._atoms), np.int16)
        for word in np.flatnonzero(query):
            shared += np.bitwise_count(self._morgan[word] & query[word])
        scores = shared / (self._morgan_bits + int(np.bitwise_count(query).sum()) - shared)
        return {number: scores[number] for number in np.flatnonzero(scores >= threshold).tolist()}

    def containing(self, pattern: Chem.Mol, stereo: bool) -> Scores:
        """The share of each molecule's atoms that the pattern makes up."""
        loose, candidates = patterns.loosened(pattern), np.arange(len(self._atoms))
        for words, bits in zip(self._screens, features.screen(loose), strict=True):
            candidates = candidates[words[candidates] & bits == bits]
        fit, unknown = self._laid(loose, candidates)
        if not patterns.is_plain(pattern, stereo):
            fit, unknown = fit[:0], np.sort(np.r_[fit, unknown])
        found = np.r_[fit, self._matched(pattern, stereo, unknown)]
        return dict(zip(found.tolist(), (pattern.GetNumAtoms() / self._atoms[found]).tolist(), strict=True))

    def cores_within(self, mol: Chem.Mol) -> Scores:
        """The share of the molecule's atoms that each Markush core makes up."""
        size, atoms = parent_of(mol).GetNumAtoms(), self._atoms[self._markush]
        candidates = self._markush[(atoms >= _LEAST_CORE * size) & (atoms <= size)]
        for word, bits in enumerate(features.screen(mol) if candidates.size else ()):
            candidates = candidates[self._screens[word][candidates] & ~bits == 0]
        cores = zip(candidates.tolist(), map(Chem.Mol, self._cores(candidates)), strict=True)
        return {number: core.GetNumAtoms() / size for number, core in cores if mol.HasSubstructMatch(core)}

    def _laid(self, pattern: Chem.Mol, molecules: Numbers) -> tuple[Numbers, Numbers]:
        """Those that have the pattern's elements and bonds, and those for which the arrays cannot tell."""
        table = self._features.select(graphs.COLUMNS).filter(self._mask(molecules))
        fit, unknown = np.zeros((2, len(molecules)), bool)
        for start in range(0, len(molecules), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            if (having := graphs.Graphs(table[part]).having(pattern)) is None:
                unknown[part] = True
            else:
                fit[part] = having
        return molecules[fit], molecules[unknown]

    def _matched(self, pattern: Chem.Mol, stereo: bool, molecules: Numbers) -> Numbers:
        """A racemate contains each of its enantiomers."""
        holder, rules = rdSubstructLibrary.CachedMolHolder(), Chem.SubstructMatchParameters()
        rules.useChirality = rules.useEnhancedStereo = stereo
        for core in self._cores(molecules):
            holder.AddBinary(core)
        library = rdSubstructLibrary.SubstructLibrary(holder)
        return molecules[list(library.GetMatches(pattern, rules, maxResults=-1)) if len(library) else []]

    def _cores(self, molecules: Numbers) -> list[bytes]:
        """In ascending order. Arrow's `take` would first join the whole column."""
        return self._features["core"].filter(self._mask(molecules)).to_pylist() if molecules.size else []

    def _mask(self, molecules: Numbers | list[int]) -> NDArray[np.bool_]:
        mask = np.zeros(len(self._atoms), bool)
        mask[molecules] = True
        return mask

    def _molecules_where(self, rows: pa.ChunkedArray) -> Numbers:
        return np.unique(self._molecule_of_row[pc.indices_nonzero(rows.combine_chunks()).to_numpy()])

    @cached_property
    def _morgan(self) -> list[features.Words]:
        return [self._features[name].to_numpy() for name in features.MORGAN]

    @cached_property
    def _morgan_bits(self) -> NDArray[np.int16]:
        return sum(map(np.bitwise_count, self._morgan), np.zeros(len(self._atoms), np.int16))  # type: ignore[arg-type]

    @cached_property
    def _screens(self) -> list[features.Words]:
        return [self._features[name].to_numpy() for name in features.SCREEN]
