"""An evaluation, from its inputs to its folder and its MLflow run."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from molgraph.chem.labels import Abbreviations
from molgraph.evaluation import results
from molgraph.evaluation.compose import compose
from molgraph.evaluation.damage import MOVING, Damage
from molgraph.evaluation.marking import read_and_mark, unread
from molgraph.evaluation.measures import Tables, measure
from molgraph.evaluation.references import unknown_abbreviations
from molgraph.evaluation.report import report
from molgraph.evaluation.sets import EvaluationError, Example, in_subsets, read_set, sampled
from molgraph.networks import model_id
from molgraph.reading import Recipe
from molgraph.reading.spread import spread
from molgraph.spreadsheets import cell_text, inert
from molgraph.tracking import TrackedRun

REPORT, ABBREVIATIONS, PAGES = "report.html", "abbreviations.csv", "pages.parquet"
_DRAWINGS_A_PAGE = 16


@dataclass(frozen=True)
class Benchmark:
    """What is read. The same benchmark gives the same pictures."""

    inputs: Sequence[str]
    sample: int | None = None
    subsets: bool = False
    damage: str | None = None
    strength: float = 1.0
    paste_onto: Sequence[str] = ()
    pages: int = 24
    seed: int = 0

    def examples(self, folder: Path) -> list[Example]:
        """All of them, so that a bad input is found before anything is read."""
        are_alike = len({Path(location).stem for location in self.inputs}) < len(self.inputs)
        sets = (read_set(location, location if are_alike else None) for location in dict.fromkeys(self.inputs))
        examples: Iterable[Example] = chain.from_iterable(sets)
        if self.subsets:
            examples = in_subsets(examples)
        if self.sample:
            examples = sampled(examples, self.sample, self.seed)
        if self.paste_onto:
            compose(examples, self.paste_onto, self.pages, self.seed, folder / PAGES)
            examples = read_set(str(folder / PAGES))
        if not (chosen := list(examples)):
            raise EvaluationError("The inputs have no crop of a fixed molecule.")
        if self.damage in MOVING and any(example.is_page for example in chosen):
            raise EvaluationError(f"The damage {self.damage} is for crops: it would move a page's drawings.")
        return chosen


def evaluate(benchmark: Benchmark, folder: Path, recipe: Recipe) -> Tables:
    if folder.exists() and any(folder.iterdir()):
        raise EvaluationError(f"{folder} is not empty. Name a new folder.")
    examples, damage = benchmark.examples(folder), Damage(benchmark.damage, benchmark.strength, benchmark.seed)
    drawings = _DRAWINGS_A_PAGE if any(example.is_page for example in examples) else 1
    marked = spread(partial(read_and_mark, damage), examples, recipe, unread, drawings=drawings)
    name, settings = folder.resolve().name, _settings(benchmark, recipe)
    folder.mkdir(parents=True, exist_ok=True)
    with TrackedRun("evaluate", name, settings) as run:
        rows = list(chain.from_iterable(tqdm(marked, total=len(examples), unit=" pictures", leave=False, disable=None)))
        results.save(rows, folder / results.ROWS)
        tables = measure(rows)
        (folder / REPORT).write_text(report(name, settings, rows, tables), encoding="utf-8")
        _list_unknown(examples, recipe.abbreviations, folder / ABBREVIATIONS)
        run.log(_metrics(tables))
        for file in folder.iterdir():
            run.keep(file)
    return tables


def _settings(benchmark: Benchmark, recipe: Recipe) -> dict[str, str]:
    """Those that had an effect."""
    settings = asdict(benchmark) | {
        "strength": benchmark.damage and benchmark.strength,
        "pages": benchmark.paste_onto and benchmark.pages,
        "seed": str(benchmark.seed),
        "model": model_id(recipe.model),
        "abbreviations": recipe.abbreviations.digest[:16],
        "ocr": recipe.ocr,
        "voters": recipe.voters,
        "shadow": recipe.shadow and model_id(recipe.shadow),
    }
    return {name: cell_text(value) for name, value in settings.items() if value}


def _list_unknown(examples: Sequence[Example], table: Abbreviations, file: Path) -> None:
    labels = (label for example in examples for target in example.targets for label in target.labels or ())
    if unknown := unknown_abbreviations(labels, table):
        with file.open("w", encoding="utf-8-sig", newline="") as opened:
            csv.writer(opened).writerows(map(inert, row) for row in [("name", "smiles", "count"), *unknown])


def _metrics(tables: Tables) -> dict[str, float]:
    """Named as in `uspto/graph`, `uspto/over 70 atoms/graph` and `clef/markush/graph`."""
    metrics: dict[str, float] = {}
    for title, rows in tables.items():
        for row in rows:
            part = "markush" if title == "markush" else row.get("part", "all")
            prefix = re.sub(r"[^\w -]", "_", row["set"]) + ("/" if part == "all" else f"/{part}/")
            metrics |= {prefix + name: value for name, value in row.items() if isinstance(value, int | float)}
    return metrics
