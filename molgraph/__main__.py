"""`python -m molgraph` is the `molgraph` command."""

from molgraph.cli import main

main(prog_name="molgraph")
