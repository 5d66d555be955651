"""An evaluation as one HTML file that needs nothing else: its figures, how far to trust it, and its errors."""

from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from molgraph import depiction
from molgraph.analysis.report import embedded
from molgraph.evaluation import measures
from molgraph.evaluation.results import Expected, Result
from molgraph.wording import counted

_MOST_CARDS = 200


def report(title: str, settings: Mapping[str, object], results: Sequence[Result], tables: measures.Tables) -> str:
    sets = measures.grouped(results, lambda result: result.set).values()
    judged = [row for rows in sets for row in measures.judged(rows)]
    errors = measures.grouped(
        sorted(filter(lambda row: row.is_error, results), key=lambda row: -row.confidence), _fault
    )
    guesses = [(row.confidence, row.graph) for row in judged]
    accepted = [row.graph for row in judged if row.accepted]
    loader = ChoiceLoader([PackageLoader(__package__), PackageLoader("molgraph.analysis")])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return pages.get_template("evaluation.html").render(
        title=title,
        settings=settings,
        tables=tables,
        bins=measures.reliability(guesses),
        calibration_error=measures.calibration_error(guesses),
        curve=list(dict.fromkeys((round(x, 3), round(y, 4)) for x, y in measures.precision_by_coverage(guesses))),
        by_flags=accepted and (len(accepted) / len(judged), sum(accepted) / len(accepted)),
        galleries=[
            (fault, len(rows), list(map(_card, rows[:_MOST_CARDS]))) for (_, fault), rows in sorted(errors.items())
        ],
        shown=measures.shown,
        counted=counted,
    )


def _fault(row: Result) -> tuple[int, str]:
    """The heading of its gallery, with the worst first."""
    if not row.found:
        return 2, "Missed"
    if row.expected == Expected.NOTHING:
        return 3, "Found where no drawing is marked"
    if row.expected == Expected.GENERIC:
        return 5, "Not the generic structure of the reference"
    if row.graph:
        return 1, "Other stereo than the reference"
    return (0, "Accepted, and not the reference") if row.accepted else (4, "Flagged, and not the reference")


def _card(row: Result) -> dict[str, Any]:
    def picture(molblock: str | None) -> str | None:
        return molblock and embedded(depiction.svg(molblock).encode(), "svg+xml")

    drawn = row.crop_png and embedded(row.crop_png)
    pictures = {"Drawn": drawn, "Read": picture(row.molblock), "Reference": picture(row.reference_molblock)}
    return {"row": row, "pictures": pictures}
