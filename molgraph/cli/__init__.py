"""The `molgraph` command. Each subcommand has a module, which makes its heavy imports only when it runs."""

from typing import Any

import click

from molgraph.cli.compare import compare
from molgraph.cli.correct import correct
from molgraph.cli.demo import demo
from molgraph.cli.evaluate import evaluate
from molgraph.cli.export import export
from molgraph.cli.extract import extract
from molgraph.cli.query import query
from molgraph.cli.read import read
from molgraph.cli.report import report
from molgraph.cli.search import search
from molgraph.cli.status import status
from molgraph.cli.synth import synth
from molgraph.cli.terminal import Exit
from molgraph.cli.train import train
from molgraph.errors import MolgraphError


class _Commands(click.Group):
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
    commands=[demo, extract, read, status, query, search, report, correct, export, evaluate, compare, synth, train],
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
