"""`molgraph correct`."""

import click

import molgraph
from molgraph.wording import counted


@click.command()
@click.argument("lake")
@click.argument("subject", metavar="FILE|STRUCTURE_ID")
@click.argument("verdict", required=False, metavar="[accept|reject|undo|SMILES]")
@click.option("--label", metavar="TEXT", help="What the patent calls the drawing, with a single verdict.")
@click.option("--note", metavar="TEXT", help="A remark to keep with a single verdict.")
def correct(lake: str, subject: str, verdict: str | None, label: str | None, note: str | None) -> None:
    """Accept, reject or correct structures.

    FILE is a CSV with the columns structure_id, verdict (accept, reject, correct or undo), smiles and new_label, such
    as the report saves. Verdicts hold in queries, searches and exports, and outlast any later extraction.

    \b
    Example:
      molgraph correct lake/ corrections.csv
      molgraph correct lake/ 5d41402abc4b2a76b971-3-1 "CC(=O)Nc1ccc(O)cc1" --note "the OH is faint"
      molgraph correct lake/ 5d41402abc4b2a76b971-3-2 accept --label 12a
    """
    from molgraph.analysis import review

    if verdict is not None:
        given, blank = [review.Correction.typed(subject, verdict, note, label)], 0
    elif label is not None:
        raise click.UsageError("--label needs a structure_id and a verdict. Write accept if the molecule is right.")
    elif note is None and "." in subject:
        given, blank = review.read_corrections(subject)
    else:
        raise click.UsageError(
            "Give a CSV file by itself, or a structure_id and then accept, reject, undo or a SMILES."
        )
    stored = review.correct(molgraph.Lake(lake), given)
    counts = ", ".join(f"{number:,} {name}" for name, number in stored.items())
    click.echo(f"Stored {counted(stored.total(), 'verdict')}: {counts}.")
    if blank:
        click.echo(f"Passed over {counted(blank, 'row')} with no verdict.")
