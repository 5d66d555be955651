"""`molgraph compare`."""

import click

from molgraph.cli.terminal import FORMATS

_SIDE = ("smiles", "confidence", "flags")


@click.command()
@click.argument("a")
@click.argument("b", required=False)
@click.option("--differences", is_flag=True, help="List the drawings on which A and B differ, instead of counting.")
@click.option("--format", "style", type=click.Choice(list(FORMATS)), default="table", show_default=True)
def compare(a: str, b: str | None, differences: bool, style: str) -> None:
    """Compare two lakes or two evaluations, drawing by drawing.

    A and B are lakes, folders that `molgraph evaluate` wrote, or the ids of its MLflow runs. In a lake, corrections are
    the answers. Given A alone, the fusion is replayed with each voter left out in turn, and a shadow model is set
    against the champion.

    \b
    Example:
      molgraph compare evaluations/shipped evaluations/tuned
      molgraph compare lake/ new-lake/ --differences --format csv
      molgraph compare lake/
    """
    from molgraph.evaluation import compare

    first = compare.load(a)
    comparisons = {b: compare.pair(first, compare.load(b))} if b else compare.variations(first)
    if not comparisons:
        raise click.ClickException(f"No drawing in {a} has a second voter or a shadow. Name another run to compare.")
    if differences:
        header = ["b", "name", "outcome", "reference", *(f"{name}_{side}" for side in "ab" for name in _SIDE)]
        rows = (
            [title, both.a.name, outcome, both.reference, *(getattr(side, name) for side in both for name in _SIDE)]
            for title, pairs in comparisons.items()
            for both in pairs
            if (outcome := both.outcome("stereo")) not in ("both_right", "agree")
        )
        return FORMATS[style](header, rows)
    tallies = [
        {"b": title, "match": level} | compare.tally(pairs, level)
        for title, pairs in comparisons.items()
        for level in ("graph", "stereo")
    ]
    header = list(dict.fromkeys(name for tally in tallies for name in tally))
    return FORMATS[style](header, [list(map(tally.get, header)) for tally in tallies])
