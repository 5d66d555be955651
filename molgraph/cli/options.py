"""Options that several commands share."""

from pathlib import Path

import click

model = click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder of weights to use instead of the shipped ones.",
)
abbreviations = click.option(
    "--abbreviations",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A table of abbreviations to add to the built-in ones.",
)
