"""`molgraph compare`."""

import click


@click.command()
def compare() -> None:
    """Compare two lakes or evaluations."""
