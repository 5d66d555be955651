"""The figures of an evaluation. Shares are percentages, and None where there is nothing to count."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from molgraph.evaluation.results import Expected, Result

type Figures = dict[str, Any]
type Tables = dict[str, list[Figures]]
type Guess = tuple[float, bool]
"""A confidence, and whether the reading was right."""

_BINS = 10
_SIZES = {"up to 20 atoms": range(21), "21 to 40 atoms": range(21, 41), "41 to 70 atoms": range(41, 71)}


class Bin(NamedTuple):
    confidence: float
    right: float
    size: int


def grouped(results: Iterable[Result], key: Callable[[Result], Any]) -> dict[Any, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return groups


def measure(results: Sequence[Result]) -> Tables:
    """Each row of each table begins with its `set`, and may name a `part` of it."""
    tables: Tables = {"crops": [], "pages": [], "trust": [], "markush": [], "speed": []}
    for name, rows in grouped(results, lambda result: result.set).items():
        title, figures = ("pages", _pages) if rows[0].office else ("crops", _crops)
        tables[title] += [{"set": name, "part": part} | figures(some) for part, some in _parts(rows)]
        if some := judged(rows):
            tables["trust"].append({"set": name} | _trust(some))
        if some := [row for row in rows if row.expected == Expected.GENERIC]:
            tables["markush"].append({"set": name, "drawings": len(some)} | _shares(some, "graph", "accepted"))
        pictures, seconds = len({(row.name, row.input) for row in rows}), sum(row.cpu_seconds for row in rows)
        tables["speed"].append({"set": name, "pictures": pictures, "cpu_seconds_each": seconds / pictures})
    if len({row["set"] for row in tables["pages"]}) > 1:
        tables["pages"].append({"set": "together", "part": "all"} | _pages([row for row in results if row.office]))
    return {title: rows for title, rows in tables.items() if rows}


def judged(rows: Sequence[Result]) -> list[Result]:
    """The readings of a set that are known to be right or wrong. Boxes alone do not tell."""
    if all(row.expected != Expected.MOLECULE for row in rows):
        return []
    return [row for row in rows if row.found and row.expected in (Expected.MOLECULE, Expected.NOTHING)]


def reliability(guesses: Iterable[Guess]) -> list[Bin]:
    bins: list[list[Guess]] = [[] for _ in range(_BINS)]
    for confidence, right in guesses:
        bins[min(int(confidence * _BINS), _BINS - 1)].append((confidence, right))
    return [Bin(fmean(c for c, _ in some), fmean(r for _, r in some), len(some)) for some in bins if some]


def calibration_error(guesses: Sequence[Guess]) -> float | None:
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    gaps = [abs(one.confidence - one.right) * one.size for one in reliability(guesses)]
    return sum(gaps) / len(guesses) if guesses else None


def precision_by_coverage(guesses: Sequence[Guess]) -> list[tuple[float, float]]:
    """For each threshold of confidence: the share of readings that reach it, and the share of those that is right."""
    points, right = {}, 0
    for taken, (confidence, is_right) in enumerate(sorted(guesses, reverse=True), 1):
        right += is_right
        points[confidence] = taken / len(guesses), right / taken
    return list(points.values())


def _parts(rows: list[Result]) -> Iterator[tuple[str, list[Result]]]:
    def size(row: Result) -> str:
        return next((name for name, span in _SIZES.items() if row.atoms in span), "over 70 atoms")

    if rows[0].office:
        splits = [grouped(sorted(rows, key=lambda row: str(row.office)), lambda row: row.office)]
    else:
        rows = [row for row in rows if row.expected == Expected.MOLECULE]
        known = sorted((row for row in rows if row.abbreviated is not None), key=lambda row: bool(row.abbreviated))
        splits = [
            grouped(sorted(rows, key=lambda row: row.atoms or 0), size),
            grouped(known, lambda row: "with abbreviations" if row.abbreviated else "without abbreviations"),
        ]
    yield "all", rows
    yield from (part for split in splits if len(split) > 1 for part in split.items())


def _crops(rows: list[Result]) -> Figures:
    accepted = [row for row in rows if row.accepted]
    precision = {"precision": _share(accepted, "graph"), "with_stereo": _share(accepted, "stereo")}
    return {"drawings": len(rows)} | _shares(rows, "graph", "tetrahedral", "stereo", "accepted") | precision


def _pages(rows: list[Result]) -> Figures:
    """The funnel keeps its denominator, so a drawing that was missed is an error at every step."""
    targets = [row for row in rows if row.expected != Expected.NOTHING]
    found, right = (sum(getattr(row, name) for row in targets) for name in ("found", "graph"))
    is_known, answers = all(row.reference for row in targets), sum(bool(row.smiles) for row in rows)
    return {
        "targets": len(targets),
        "found": found,
        "answered": sum(bool(row.smiles) for row in targets),
        "exact": sum(row.stereo for row in targets) if is_known else None,
        "surplus": sum(row.found for row in rows) - found,
        "box_precision": _percent(found, sum(row.found for row in rows)),
        "box_recall": _percent(found, len(targets)),
        "structure_f1": _percent(2 * right, len(targets) + answers) if is_known else None,
    }


def _trust(rows: list[Result]) -> Figures:
    errors, right = [row for row in rows if not row.graph], [row for row in rows if row.graph]
    unflagged = sum(row.accepted for row in errors)
    stereo = [(row.stereo_confidence, row.stereo) for row in right if row.stereo_confidence is not None]
    return {
        "errors": len(errors),
        "accepted_errors": unflagged,
        "errors_flagged": _percent(len(errors) - unflagged, len(errors)),
        "right_accepted": _share(right, "accepted"),
        "calibration_error": calibration_error([(row.confidence, row.graph) for row in rows]),
        "stereo_calibration_error": calibration_error(stereo),
    }


def _shares(rows: list[Result], *names: str) -> Figures:
    return {name: _share(rows, name) for name in names}


def _share(rows: list[Result], name: str) -> float | None:
    return _percent(sum(getattr(row, name) for row in rows), len(rows))


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def shown(name: str, value: object) -> str:
    """A figure as tables print it."""
    if isinstance(value, float):
        return f"{value:.3f}" if name.endswith(("_error", "_each")) else f"{value:.1f}"
    return "-" if value is None else str(value)
