"""The Parquet lake: `Lake` reads it, and `molgraph.lake.writer` adds to it."""

from molgraph.lake.lake import Lake
from molgraph.lake.store import LakeError

__all__ = ["Lake", "LakeError"]
