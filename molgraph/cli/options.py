"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

model = click.option(
    "--model",
    metavar="MODEL",
    help="Weights to use instead of the shipped ones: a folder, or models:/NAME@ALIAS from MLflow.",
)
abbreviations = click.option(
    "--abbreviations",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A table of abbreviations to add to the built-in ones.",
)
_ocr = click.option(
    "--ocr",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder with a PP-OCR model. By default the one from `molgraph fetch-ocr`, if there is one.",
)
_voters = click.option(
    "--voter",
    "voters",
    multiple=True,
    metavar="NAME",
    help="A further voter to ask about unsure drawings: osra, ocr or a plug-in. May be repeated.",
)
_shadow = click.option(
    "--shadow", metavar="MODEL", help="A challenger, whose readings are kept without changing any result."
)


def reading[Command: Callable[..., None]](command: Command) -> Command:
    """All of `molgraph.reading.Options`."""
    return model(abbreviations(_ocr(_voters(_shadow(command)))))
