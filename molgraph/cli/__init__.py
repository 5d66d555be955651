"""The `molgraph` command. Each subcommand has a module, which makes its heavy imports only when it runs."""

from typing import Any

import click

from molgraph.cli.audit import audit
from molgraph.cli.compare import compare
from molgraph.cli.correct import correct
from molgraph.cli.demo import demo
from molgraph.cli.evaluate import evaluate
from molgraph.cli.export import export
from molgraph.cli.extract import extract
from molgraph.cli.fetch_ocr import fetch_ocr
from molgraph.cli.query import query
from molgraph.cli.read import read
from molgraph.cli.report import report
from molgraph.cli.search import search
from molgraph.cli.status import status
from molgraph.cli.synth import synth
from molgraph.cli.terminal import Exit
from molgraph.cli.train import ablate, calibrate, harvest, train
from molgraph.errors import MolgraphError

_SECTIONS = {
    "Reading patents": [demo, extract, read, status, fetch_ocr],
    "Using a lake": [search, query, report, correct, export, audit],
    "Measuring and training models": [evaluate, compare, synth, harvest, train, calibrate, ablate],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{one.name:9}", one.get_short_help_str(formatter.width)) for one in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # As after `| head`, which click passes over in silence.
            raise
        except (MolgraphError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            ctx.exit(Exit.INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="molgraph-patents")
def main() -> None:
    """Turn patent archives into a searchable Parquet lake of chemical structures.

    \b
    Example:
      molgraph extract patents/ --lake lake/
      molgraph query lake/ "select patent_number, page, smiles from structures"
    """
