"""Patent archives in, a Parquet lake of chemical structures out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from molgraph.errors import MolgraphError
    from molgraph.flags import Flag
    from molgraph.lake import Lake
    from molgraph.pipeline.extraction import extract
    from molgraph.reading import read, read_many
    from molgraph.structure import Structure

__all__ = ["Flag", "Lake", "MolgraphError", "Structure", "__version__", "extract", "read", "read_many"]

_MODULES = {
    "Flag": "flags",
    "Lake": "lake",
    "MolgraphError": "errors",
    "Structure": "structure",
    "extract": "pipeline.extraction",
    "read": "reading",
    "read_many": "reading",
}

__version__: str


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a query pays for neither torch nor Ray."""
    if name == "__version__":
        return import_module("importlib.metadata").version("molgraph-patents")
    if name not in _MODULES:
        raise AttributeError(f"module 'molgraph' has no attribute {name!r}")
    return getattr(import_module(f"molgraph.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
