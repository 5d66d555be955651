"""`molgraph evaluate`."""

import time
from pathlib import Path
from typing import Any

import click

from molgraph.cli import options
from molgraph.cli.terminal import show_table

# Spelt out, since importing them would slow every `--help`.
DAMAGES = ("perturbed", "100dpi", "150dpi-1bit", "worn", "pale", "cut", "turned")


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="SET...")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: time.strftime("evaluations/%Y%m%d-%H%M%S"),
    metavar="DIR",
    help="A new folder for the rows and the report. By default, one under evaluations/.",
)
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Read only so many pictures of each set.")
@click.option("--subsets", is_flag=True, help="Regroup the crops as in USPTO-30K: clean, abbreviated and large.")
@click.option("--damage", type=click.Choice(DAMAGES), help="Read worse copies of the pictures.")
@click.option("--strength", type=click.FloatRange(0, 5), default=1.0, help="Scales the damages perturbed and worn.")
@click.option("--paste-onto", multiple=True, metavar="DOCUMENTS", help="Paste the crops onto their pages of text.")
@click.option("--pages", type=click.IntRange(min=1), default=24, show_default=True, help="How many pages to paste.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the sample, the damage and the pasting.")
@options.reading
def evaluate(out: Path, **given: Any) -> None:
    """Measure a model against known answers, and record the run in MLflow.

    A SET is a folder or an archive of pictures with molfiles of the same names, such as a USPTO bulk file; a CSV file
    with the columns image and smiles; or a Parquet file of crops or of pages.

    \b
    Example:
      molgraph evaluate crops/ answers.csv --out evaluations/shipped
      molgraph evaluate I20240102.tar --subsets --sample 10000 --damage perturbed
      molgraph evaluate uspto.parquet --paste-onto patents/ --model tuned/
    """
    from molgraph.evaluation import run
    from molgraph.evaluation.measures import shown
    from molgraph.reading import Options, Recipe

    recipe = Recipe.of(**{name: given.pop(name) for name in Options.__annotations__})
    for title, rows in run.evaluate(run.Benchmark(**given), out, recipe).items():
        show_table([title, *list(rows[0])[1:]], ([shown(*figure) for figure in row.items()] for row in rows))
        click.echo()
    if (out / run.ABBREVIATIONS).exists():
        click.echo(f"The molfiles have abbreviations that are not known: see {out / run.ABBREVIATIONS}")
    click.echo(f"Wrote {(out / run.REPORT).resolve().as_uri()}")
