"""`molgraph synth`."""

import click


@click.command()
def synth() -> None:
    """Draw synthetic training tiles and pages."""
