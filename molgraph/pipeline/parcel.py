"""A model's folder on its way to nodes that do not share the driver's disk."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from platformdirs import user_cache_path


@dataclass(frozen=True)
class Parcel:
    origin: Path
    files: Mapping[str, bytes] = field(repr=False)

    @classmethod
    def of(cls, folder: Path, *patterns: str) -> Self:
        """Only the files that match, since a model may lie among its training's checkpoints."""
        files = sorted(file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
        return cls(folder, {file.name: file.read_bytes() for file in files})

    def unpack(self) -> Path:
        """A folder on this node with these files: the driver's own where it has them, or else one in the cache."""
        with suppress(OSError):
            if all((self.origin / name).read_bytes() == data for name, data in self.files.items()):
                return self.origin
        digest = hashlib.sha256(b"".join(name.encode() + data for name, data in self.files.items())).hexdigest()
        folder = user_cache_path("molgraph") / "parcels" / digest[:16]
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                for name, data in self.files.items():
                    (draft / name).write_bytes(data)
                with suppress(OSError):  # Another worker was quicker.
                    draft.rename(folder)
        return folder
