"""`molgraph train`."""

import click


@click.command()
def train() -> None:
    """Train the networks."""
