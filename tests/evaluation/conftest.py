from tests.cli.conftest import molgraph

__all__ = ["molgraph"]
