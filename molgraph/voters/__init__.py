"""Outside recognisers, which give a further opinion on a drawing that the reader is unsure of."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol

from molgraph.apart import Apart, NoAnswer
from molgraph.errors import MolgraphError
from molgraph.pixels import Pixels

__all__ = ["OCR", "Voter", "VoterError", "find_voters", "load_voters"]

OCR = "ocr"
"""Is named as a voter is, but is the reader's own OCR, shown the doubtful labels."""
GROUP = "molgraph.voters"
"""The group of entry points in which a package names its voters' classes."""
VOTE_SECONDS = 20.0
_BUILT_IN = [EntryPoint("osra", "molgraph.voters.osra:Osra", GROUP)]


class VoterError(MolgraphError):
    pass


class Voter(Protocol):
    name: str

    def read(self, pixels: Pixels) -> str | None:
        """The drawing as a molblock with coordinates, at any scale and with y upwards; None to abstain."""


def load_voters(names: Iterable[str], seconds: float = VOTE_SECONDS) -> list[Voter]:
    """Each runs in a process of its own, and abstains if it fails, crashes or takes more than `seconds`."""
    return [_Guarded(entry, seconds) for entry in find_voters(names)]


def find_voters(names: Iterable[str]) -> list[EntryPoint]:
    return [_find(name) for name in dict.fromkeys(names) if name != OCR]


def _find(name: str) -> EntryPoint:
    known = {entry.name: entry for entry in [*entry_points(group=GROUP), *_BUILT_IN]}
    if name not in known:
        raise VoterError(f"There is no voter {name!r}. Installed are: {', '.join(sorted(known))}.")
    return known[name]


class _Guarded:
    def __init__(self, entry: EntryPoint, seconds: float) -> None:
        self.name, self._seconds = entry.name, seconds
        self._voter = Apart(partial(_build, entry.value))
        try:
            self._voter.start()
        except NoAnswer as error:
            raise VoterError(f"Cannot start the voter {entry.name}: {error}") from None

    def read(self, pixels: Pixels) -> str | None:
        with suppress(NoAnswer):
            if isinstance(molblock := self._voter.call("read", pixels, seconds=self._seconds), str):
                return molblock
        return None


def _build(reference: str) -> Voter:
    return EntryPoint("", reference, GROUP).load()()
