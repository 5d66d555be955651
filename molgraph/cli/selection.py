"""The options by which `search`, `export` and `report` choose rows."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from molgraph.cli.terminal import printable

if TYPE_CHECKING:
    import pyarrow as pa

    from molgraph.lake import Lake

type Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


search_options = _together(
    click.option("--exact", is_flag=True, help="The same compound, as any tautomer. The default, but for a SMARTS."),
    click.option("--substructure", is_flag=True, help="Compounds that contain the query."),
    click.option(
        "--similar",
        type=float,
        is_flag=False,
        flag_value=0.7,
        metavar="[0.7]",
        help="Compounds with at least this Tanimoto similarity.",
    ),
    click.option("--any-stereo", is_flag=True, help="Let stereochemistry differ."),
    click.option("--any-salt", is_flag=True, help="Let counter-ions, solvents and charges differ."),
    click.option("--review", is_flag=True, help="Include structures that await review."),
    click.option("--markush", is_flag=True, help="List the Markush drawings whose core matches, instead of the hits."),
)
options = _together(
    click.option("--patent", metavar="NUMBER", help="The structures of one patent."),
    click.option("--sql", metavar="SQL", help="The rows of a query."),
    click.option("--search", metavar="QUERY", help="The hits of a search, with the options below."),
    search_options,
)


class Selection(NamedTuple):
    rows: pa.Table | None
    """None for the whole lake."""
    title: str
    notes: Sequence[str] = ()


def select(lake: Lake, patent: str | None, sql: str | None, search: str | None, **criteria: Any) -> Selection:
    from molgraph.analysis.drawings import of_patent

    if [patent, sql, search].count(None) < 2:
        raise click.UsageError("Give only one of --patent, --sql and --search.")
    if search is not None:
        markush = criteria.pop("markush")
        result = lake.search(search, **criteria)
        if markush:
            return Selection(result.markush, f"Markush drawings whose core matches {search}", result.markush_notes)
        return Selection(result.hits, f"Hits for {search}", result.notes)
    if unused := [name for name, value in criteria.items() if value and name != "review"]:
        raise click.UsageError(f"--{unused[0].replace('_', '-')} needs --search.")
    if sql is not None:
        return Selection(lake.sql(sql), "The rows of a query", [sql])
    return Selection(None, "The whole lake") if patent is None else Selection(of_patent(lake, patent), patent)


def show_notes(notes: Sequence[str]) -> None:
    for note in notes:
        click.echo(printable(note), err=True)
