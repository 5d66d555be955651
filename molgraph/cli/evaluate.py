"""`molgraph evaluate`."""

import click


@click.command()
def evaluate() -> None:
    """Measure a model against known answers."""
