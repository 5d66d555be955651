"""Which patents draw this compound, or one like it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.compute as pc
from rdkit import Chem, rdBase

from molgraph.analysis.features import answers_to, identities
from molgraph.analysis.index import Index, Scores
from molgraph.analysis.queries import Asked, Query, read_queries
from molgraph.errors import MolgraphError
from molgraph.lake import Lake, corrections
from molgraph.wording import counted

_COVERAGE = """
from (select count(smiles), count(*) filter (status = 'unresolved') from structures),
     (select count(*) filter (status in ('ok', 'partial')), count(*) filter (status = 'failed') from documents),
     (select count(*) from pages where status = 'failed')
"""

_IS_MARKUSH = pc.field("kind") == "markush"
_IS_MOLECULE = pc.field("kind") == "molecule"
_NO_CLAIM = "That does not mean that a claim covers the compound."

_loaded: WeakKeyDictionary[Lake, tuple[object, Index]] = WeakKeyDictionary()


class SearchError(MolgraphError):
    """The query does not suit the kind of search."""


@dataclass(frozen=True)
class Criteria:
    """The options of `molgraph search`. With none of the first three, a SMARTS is a substructure and the rest exact."""

    exact: bool = False
    substructure: bool = False
    similar: float | None = None
    any_stereo: bool = False
    any_salt: bool = False
    review: bool = False

    def __post_init__(self) -> None:
        if self.exact + self.substructure + (self.similar is not None) > 1:
            raise SearchError("A search is exact, by substructure or by similarity, and not several of these.")
        if self.similar is not None and not 0 < self.similar <= 1:
            raise SearchError(f"A similarity is above 0 and at most 1, as 0.7 is and {self.similar:g} is not.")


@dataclass(frozen=True)
class SearchResult:
    queries: list[Query]
    hits: pa.Table
    """For each query in turn, the best first."""
    markush: pa.Table
    """Markush drawings whose core matches. That is no sign of what a claim covers."""
    awaiting_review: int
    """Further hits, which `review=True` includes."""
    other_forms: int
    """Further salts and stereoisomers, which `any_salt=True` and `any_stereo=True` include."""
    notes: tuple[str, ...] = ()
    """What a person should know beside the hits: the two counts, how a picture was read, why there may be none."""

    @property
    def markush_notes(self) -> list[str]:
        remarks = [query.remark for query in self.queries if query.remark]
        return [*remarks, f"{counted(len(self.markush), 'Markush drawing')} with a matching core. {_NO_CLAIM}"]


def search(lake: Lake, asked: Asked, criteria: Criteria) -> SearchResult:
    queries = read_queries(asked)
    if not queries:
        raise SearchError("There is no query to search for.")
    index = _current_index(lake)
    is_shown = pc.scalar(criteria.review) | (pc.field("status") == "accepted")
    hits, markush, awaiting_review, other_forms = [], [], 0, 0
    for query in queries:
        matches, cores, others = (_named(query, index.rows(scores)) for scores in _match(index, query, criteria))
        matches = matches.filter(~_IS_MARKUSH if _is_substructure(query, criteria) else _IS_MOLECULE)
        hits.append(matches.filter(is_shown))
        markush.append(cores.filter(_IS_MARKUSH))
        awaiting_review += matches.num_rows - hits[-1].num_rows
        other_forms += others.filter(_IS_MOLECULE).num_rows
    result = SearchResult(queries, pa.concat_tables(hits), pa.concat_tables(markush), awaiting_review, other_forms)
    misses = sum(not found.num_rows for found in hits)
    return replace(result, notes=tuple(_notes(lake, result, misses)))


def _current_index(lake: Lake) -> Index:
    """Files never change, so the same names mean the same rows. A job may replace some while they are read."""
    while True:
        with lake.store.explained():
            files = [lake.store.sizes(folder) for folder in ("structures", "documents", corrections.FOLDER)]
        if lake in _loaded and _loaded[lake][0] == files:
            return _loaded[lake][1]
        try:
            _loaded[lake] = files, Index(lake)
            return _loaded[lake][1]
        except MolgraphError:
            if all(map(lake.store.exists, files[0])):
                raise


def _match(index: Index, query: Query, criteria: Criteria) -> tuple[Scores, Scores, Scores]:
    """The scores as hits, as Markush cores, and as other forms of the query."""
    if query.key and (mol := index.molecule(query.key)):
        query = Query.of(query.name, mol)
    if query.fault and not criteria.substructure:
        raise SearchError(query.fault)
    cores = index.cores_within(query.mol) if query.mol else {}
    if query.pattern and _is_substructure(query, criteria):
        scores = index.containing(query.pattern, stereo=not criteria.any_stereo)
        return scores, cores | scores, {}
    if query.is_smarts:
        raise SearchError(f"{query.name} is a SMARTS pattern, which only a substructure search can use.")
    if query.mol and criteria.similar:
        return index.similar(query.mol, criteria.similar), cores, {}
    if criteria.similar or criteria.substructure:
        raise SearchError(f"{query.name} is not in the lake, so its structure is unknown. Give its SMILES instead.")
    same, related = _exact(index, query, criteria)
    return same, cores, {number: 1.0 for number in related if number not in same}


def _is_substructure(query: Query, criteria: Criteria) -> bool:
    return criteria.substructure or (query.is_smarts and not criteria.exact and not criteria.similar)


def _exact(index: Index, query: Query, criteria: Criteria) -> tuple[Scores, Scores]:
    """The molecules that are the query, and those that are it in any form."""
    with rdBase.BlockLogs():
        key = query.key or Chem.MolToInchiKey(query.mol)
    relatives = index.relatives(query.mol, key)

    def same(any_stereo: bool, any_salt: bool) -> Scores:
        if query.mol:
            wanted = identities(query.mol, any_stereo, any_salt)
        else:  # The first block of a key stands for the molecule without its stereo.
            any_stereo |= len(key) == 14
            wanted = {f"{key[:14]}-UHFFFAOYSA-{key[26:] or 'N'}" if any_stereo else key}
        return {number: 1.0 for number, mol in relatives.items() if wanted & answers_to(mol, any_stereo, any_salt)}

    return same(criteria.any_stereo, criteria.any_salt), same(True, True)


def _named(query: Query, rows: pa.Table) -> pa.Table:
    return rows.add_column(0, "query", pa.repeat(query.name, rows.num_rows))


def _notes(lake: Lake, result: SearchResult, misses: int) -> Iterator[str]:
    queries = result.queries
    yield from (query.remark for query in queries if query.remark)
    if misses:
        [(structures, unresolved, documents, failed, pages)] = (row.values() for row in lake.sql(_COVERAGE).to_pylist())
        which = " for this SMARTS" if queries[0].is_smarts else ""
        if len(queries) > 1:
            which = f" for {misses:,} of the {len(queries):,} queries"
        yield f"No hit{which} among {counted(structures, 'structure')} drawn in {counted(documents, 'document')}."
        yield (
            f"Not in the lake, and so not searched: {counted(failed, 'failed document')}, "
            f"{counted(pages, 'failed page')}, {counted(unresolved, 'unresolved drawing')}, "
            "and all compounds that a patent only names."
        )
    if result.awaiting_review:
        yield f"Awaiting review: {counted(result.awaiting_review, 'further hit')}, which --review includes."
    if result.other_forms:
        yield (
            f"As another salt or stereoisomer: {counted(result.other_forms, 'further hit')}, "
            "which --any-salt and --any-stereo include."
        )
    if result.markush:
        drawings = counted(len(result.markush), "Markush drawing")
        yield f"With a matching core: {drawings}, which --markush lists. {_NO_CLAIM}"
