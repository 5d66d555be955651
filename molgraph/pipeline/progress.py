"""How far a job has come. At its end, this is its summary."""

import time
from collections import Counter
from dataclasses import dataclass, field

from molgraph.flags import Flag
from molgraph.lake.records import Contents, Outcome
from molgraph.lake.schema import Row
from molgraph.verify.fusion import SHADOW


@dataclass
class Progress:
    run_id: str
    lake: str
    already_done: int = 0
    """Sources that the lake had, and that were not opened."""
    already_failed: int = 0
    """How many of those had failed, wholly or in part."""
    outdated: int = 0
    """Documents that the lake still holds from another model or abbreviation table, once the job has ended."""
    planned: int = 0
    is_planned: bool = False
    """Whether the listing has ended, so that `planned` is final."""
    documents: Counter[str] = field(default_factory=Counter)
    """By outcome: ok, partial, failed, skipped, duplicate or unchanged."""
    pages: Counter[str] = field(default_factory=Counter)
    structures: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    shadow: Counter[str] = field(default_factory=Counter)
    """The structures of which a challenger read the `same` SMILES or a `different` one, or on which it `failed`."""
    seconds: float = 0.0
    planned_bytes: int = field(default=0, repr=False)
    done_bytes: float = field(default=0.0, repr=False)
    _started: float = field(default_factory=time.monotonic, repr=False)
    _first_sample: tuple[float, float] | None = field(default=None, repr=False)

    @property
    def failures(self) -> int:
        """The inputs that stand in the lake as failed or partial, from this run or an earlier one."""
        return self.already_failed + self.documents[Outcome.FAILED] + self.documents[Outcome.PARTIAL]

    @property
    def fraction(self) -> float:
        """By bytes, since a document's pages are only counted when it is opened."""
        return min(1.0, self.done_bytes / max(self.planned_bytes, 1))

    @property
    def pages_per_second(self) -> float:
        return self.pages.total() / self.seconds if self.seconds else 0.0

    @property
    def seconds_left(self) -> float | None:
        """From the pace since the first pages came in, which leaves out the start-up."""
        if self._first_sample is None or not self.is_planned or self.done_bytes <= self._first_sample[1]:
            return None
        then, bytes_then = self._first_sample
        return max(0.0, self.planned_bytes - self.done_bytes) * (self.seconds - then) / (self.done_bytes - bytes_then)

    def tick(self) -> None:
        self.seconds = time.monotonic() - self._started
        if self.pages and self._first_sample is None:
            self._first_sample = self.seconds, self.done_bytes

    def count(self, contents: Contents) -> None:
        self.pages.update(page["status"] for page in contents.pages)
        self.structures.update(str(structure["status"]) for structure in contents.structures)
        self.flags.update(str(flag) for structure in contents.structures for flag in structure["flags"])
        self.shadow.update(verdict for structure in contents.structures for verdict in _verdicts(structure))

    def metrics(self) -> dict[str, float]:
        counts = {"documents": self.documents, "pages": self.pages, "structures": self.structures, "flags": self.flags}
        counts |= {"shadow": self.shadow} if self.shadow else {}
        return {
            "planned": self.planned,
            "already_done": self.already_done,
            "seconds": self.seconds,
            "pages_per_second": self.pages_per_second,
            **{group: counter.total() for group, counter in counts.items()},
            **{f"{group}.{name}": n for group, counter in counts.items() for name, n in counter.copy().items()},
        }


def _verdicts(structure: Row) -> list[str]:
    return [
        "failed"
        if Flag.UNREADABLE in vote["flags"]
        else "same"
        if vote["smiles"] == structure["smiles"]
        else "different"
        for vote in structure["readings"]
        if vote["voter"].startswith(SHADOW)
    ]
