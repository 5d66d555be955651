"""`molgraph audit`."""

from pathlib import Path

import click

import molgraph
from molgraph.cli.selection import show_notes
from molgraph.cli.terminal import show_table
from molgraph.wording import counted


@click.command()
@click.argument("lake")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--rows", type=click.IntRange(min=1), default=300, show_default=True, metavar="N", help="How many.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed draws the same rows.")
def audit(lake: str, file: Path | None, rows: int, seed: int) -> None:
    """Check a random sample of a lake's accepted rows.

    FILE becomes a report that shows each row beside its page. Give your verdicts there and store them with
    `molgraph correct`. The command then says how many of the sample are right.

    \b
    Example:
      molgraph audit lake/ audit.html
      molgraph correct lake/ corrections.csv
      molgraph audit lake/
    """
    from molgraph.analysis.export import replacing
    from molgraph.evaluation.audit import Audit

    if file and file.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"The report is a web page: end {file} with .html.")
    sample = Audit(molgraph.Lake(lake), rows, seed)
    if file:
        with replacing(file) as draft:
            draft.write_text(sample.report(), encoding="utf-8")
        show_notes(sample.problems)
        click.echo(f"Wrote {file.resolve().as_uri()}")
    click.echo(f"{counted(len(sample.rows), 'accepted row')} drawn, {len(sample.judged):,} judged.")
    if sample.judged:
        right, (low, high) = len(sample.judged) - len(sample.wrong), sample.interval
        click.echo(
            f"{right:,} right: {right / len(sample.judged):.1%}, with a 95% interval of {low:.1%} to {high:.1%}."
        )
    if sample.wrong:
        columns = "structure_id", "smiles", "verdict", "answer", "note"
        show_table(columns, ([row[name] for name in columns] for row in sample.wrong))
