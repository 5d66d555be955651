"""Two sets of readings, paired drawing by drawing: two lakes, two evaluations, or one with a voter changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import comb
from pathlib import Path
from re import fullmatch
from typing import NamedTuple

import pyarrow.parquet as pq

from molgraph import tracking
from molgraph.evaluation.matching import match
from molgraph.evaluation.measures import Figures, grouped
from molgraph.evaluation.results import ROWS, Expected, Result, from_row, paired
from molgraph.evaluation.sets import EvaluationError
from molgraph.lake import Lake
from molgraph.structure import Vote
from molgraph.verify.fusion import counted, replay

_JUDGED = {(True, True): "both_right", (True, False): "only_a", (False, True): "only_b", (False, False): "neither"}
_UNJUDGED = ("agree", "differ", "only_in_a", "only_in_b")

# A correction whose drawing was not found is a miss, and a page with no drawing is a row too.
_OF_LAKE = """
with drawings as (
    select structure_id, coalesce(s.document_id, c.document_id) as document_id, coalesce(s.page, c.page) as page,
           if(s.x0 is null, [c.x0, c.y0, c.x1, c.y1], [s.x0, s.y0, s.x1, s.y1]) as box, s.x0 is not null as found,
           s.smiles, s.confidence, s.flags, c.smiles as reference,
           case when c.verdict = 'reject' then 'rejected' when c.kind = 'molecule' then 'molecule'
                when c.verdict is not null then 'generic' end as expected
    from raw_structures s full join corrections c using (structure_id)
)
select '' as "set", coalesce(structure_id, '') as name, concat(document_id, '-', page) as input, box, crop_sha256,
       coalesce(expected, 'unknown') as expected, reference, coalesce(found, false) as found, smiles,
       coalesce(confidence, 0) as confidence, flags, readings
from pages left join drawings using (document_id, page)
left join (select structure_id, crop_sha256, readings from evidence) using (structure_id)
where status = 'ok' order by document_id, page, box
"""


class Pair(NamedTuple):
    a: Result
    b: Result

    @property
    def has_answer(self) -> bool:
        return any(side.expected != Expected.UNKNOWN for side in self)

    @property
    def reference(self) -> str | None:
        return self.a.reference or self.b.reference

    def outcome(self, level: str) -> str:
        a, b = self
        agree = a.smiles == b.smiles or all(getattr(match(x.smiles, y.smiles), level) for x, y in ((a, b), (b, a)))
        if self.reference:
            return _JUDGED[tuple(getattr(match(side.smiles, self.reference), level) for side in self)]
        expected = a.expected, b.expected
        # A rejection says that one reading is wrong, and nothing of another.
        if Expected.NOTHING in expected or (Expected.REJECTED in expected and (agree or a.found != b.found)):
            return _JUDGED[not a.found, not b.found]
        return "only_in_a" if a.found > b.found else "only_in_b" if b.found > a.found else _UNJUDGED[not agree]


def load(location: str) -> list[Result]:
    """The rows of an evaluation's folder or MLflow run, or a lake's readings with its corrections for answers."""
    file = Path(location, ROWS)
    if fullmatch("[0-9a-f]{32}", location) and not Path(location).exists():
        file = tracking.fetch_file(location, ROWS)
    table = pq.read_table(file).drop_columns(["crop_png"]) if file.exists() else Lake(location).sql(_OF_LAKE)
    return [from_row(row) for batch in table.to_batches() for row in batch.to_pylist()]


def pair(first: Sequence[Result], second: Sequence[Result]) -> list[Pair]:
    """The drawings of the pictures that both have read. One that is repeated counts once."""
    ours, theirs = (grouped(side, lambda result: result.input) for side in (first, second))
    if ours.keys().isdisjoint(theirs):
        raise EvaluationError("The two have read no picture in common.")
    pairs: dict[object, Pair] = {}
    for picture in filter(theirs.__contains__, ours):
        a, b = ([row for row in side[picture] if row.found or row.box] for side in (ours, theirs))
        for i, j in paired([row.box for row in a], [row.box for row in b]):
            either = b[j or 0] if i is None else a[i]
            absent = Result(either.set, either.name, picture, either.box, expected=Expected.UNKNOWN)
            both = Pair(absent if i is None else a[i], absent if j is None else b[j])
            key = either.crop_sha256 or (picture, either.box)
            if key not in pairs or (both.has_answer and not pairs[key].has_answer):
                pairs[key] = both
    return list(pairs.values())


def variations(results: Sequence[Result]) -> dict[str, list[Pair]]:
    """The fusion against itself with each voter left out, and the stored readings against each challenger's."""
    changed: dict[str, list[Pair]] = {}
    for result, _ in pair(results, results):
        votes = counted(result.readings)
        for vote in result.readings:
            if vote not in votes:
                changed.setdefault(vote.voter, []).append(Pair(result, _read_as(result, vote)))
        if len(votes) > 1:  # With one, nobody knows what those who were not asked would have said.
            fused = _read_as(result, replay(votes))
            for vote in votes:
                without = _read_as(result, replay([other for other in votes if other is not vote]))
                changed.setdefault(f"without {vote.voter}", []).append(Pair(fused, without))
    return dict(sorted(changed.items()))


def _read_as(result: Result, vote: Vote) -> Result:
    return replace(result, smiles=vote.smiles, confidence=vote.confidence, flags=vote.flags)


def tally(pairs: Sequence[Pair], level: str) -> Figures:
    outcomes = [both.outcome(level) for both in pairs]
    counts = Counter(outcomes)
    figures: Figures = {"drawings": len(pairs)}
    figures |= {f"accepted_{name}": sum(both[at].accepted for both in pairs) for at, name in enumerate("ab")}
    if any(counts[name] for name in _JUDGED.values()):
        figures |= {name: counts[name] for name in _JUDGED.values()}
        for at, (name, other) in enumerate([("a", "b"), ("b", "a")]):
            wrong = [both[at] for both, it in zip(pairs, outcomes, strict=True) if it in ("neither", f"only_{other}")]
            figures[f"accepted_errors_{name}"] = sum(side.accepted for side in wrong)
        figures["p_value"] = _sign_test(counts["only_a"], counts["only_b"])
    return figures | ({name: counts[name] for name in _UNJUDGED} if any(map(counts.get, _UNJUDGED)) else {})


def _sign_test(wins: int, losses: int) -> float:
    """How often chance alone would give so uneven a split: McNemar's exact test."""
    return min(1.0, 2 * sum(comb(wins + losses, k) for k in range(min(wins, losses) + 1)) / 2 ** (wins + losses))
