"""What the lake stores about one document, on its way into the tables."""

import datetime
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from hashlib import sha256
from urllib.parse import quote

from molgraph.findings import Findings
from molgraph.lake.linking import link, links_of
from molgraph.lake.schema import Row
from molgraph.structure import Structure


class Outcome(StrEnum):
    OK = "ok"
    PARTIAL = "partial"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class DocumentRow:
    """A row of `documents`; see `schema.DOCUMENTS`."""

    source: str
    size: int
    stamp: str
    metadata: dict[str, str] = field(default_factory=dict)
    sha256: str | None = None
    patent_number: str | None = None
    number_source: str | None = None
    office: str = "unknown"
    publication_date: datetime.date | None = None
    title: str | None = None
    page_count: int | None = None
    status: Outcome = Outcome.OK
    error: str | None = None
    duplicate_of: str | None = None
    model: str | None = None
    abbreviations: str | None = None
    run_id: str | None = None

    @property
    def document_id(self) -> str:
        """What is read is named by its bytes, so it has the same id wherever it lies and whichever copy came first."""
        if self.sha256 and not self.duplicate_of:
            return self.sha256[:20]
        return sha256(self.source.encode()).hexdigest()[:20]

    @property
    def partition(self) -> str:
        return f"office={quote(self.office, safe='')}/year={self.publication_date.year if self.publication_date else 0}"

    def as_duplicate(self) -> DocumentRow:
        original = replace(self, duplicate_of=None).document_id
        return replace(self, status=Outcome.SKIPPED, duplicate_of=original, error=None, model=None, abbreviations=None)

    def as_successor(self, old: DocumentRow) -> DocumentRow:
        """This source, with the outcome of reading the same bytes as `old`."""
        outcome: Row = {name: getattr(old, name) for name in ("status", "error", "model", "abbreviations", "run_id")}
        return replace(self, duplicate_of=None, **outcome)


@dataclass
class Contents:
    """What some pages hold. A row of `structures` here also has the columns of `evidence`."""

    pages: list[Row] = field(default_factory=list)
    structures: list[Row] = field(default_factory=list)

    @classmethod
    def failed(cls, numbers: Iterable[int], error: str) -> Contents:
        return cls([{"page": number, "status": "failed", "error": error} for number in numbers])

    def add_page(self, number: int, width: int, height: int, findings: Findings) -> None:
        structures = findings.structures
        page = {"page": number, "width": width, "height": height, "status": "ok", "structure_count": len(structures)}
        self.pages.append(page | links_of(findings))
        self.structures += [_structure_row(structure, number) for structure in structures]

    def extend(self, other: Contents) -> None:
        self.pages += other.pages
        self.structures += other.structures


@dataclass(frozen=True)
class Record:
    """One source's rows in all the tables."""

    document: DocumentRow
    contents: Contents = field(default_factory=Contents)
    reactions: list[Row] = field(default_factory=list)

    @classmethod
    def concluded(cls, document: DocumentRow, contents: Contents) -> Record:
        """The record of a document whose pages have all been read, in any order."""
        pages, structures = (
            sorted(rows, key=lambda row: row["page"]) for rows in (contents.pages, contents.structures)
        )
        if failed := [page for page in pages if page["status"] == "failed"]:
            error = f"{len(failed)} of {len(pages)} pages failed. Page {failed[0]['page']}: {failed[0]['error']}"
            document = replace(document, status=Outcome.FAILED if failed == pages else Outcome.PARTIAL, error=error)
        return cls(document, Contents(pages, structures), link(document.document_id, pages, structures))

    def rows(self) -> dict[str, list[Row]]:
        """By table. A row may have more columns than its table."""
        document = vars(self.document) | {"document_id": self.document.document_id}
        shared = {name: document[name] for name in ("document_id", "patent_number", "model", "run_id")}
        held = {"pages": self.contents.pages, "structures": self.contents.structures, "reactions": self.reactions}
        rows = {table: [row | shared for row in own] for table, own in held.items()}
        return rows | {"documents": [document], "evidence": rows["structures"]}


def _structure_row(structure: Structure, page: int) -> Row:
    derived = {"page": page, "status": structure.status, "crop_sha256": sha256(structure.crop_png).hexdigest()}
    return asdict(structure) | structure.box._asdict() | derived
