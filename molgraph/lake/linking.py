"""What only a whole document shows: its sections, and the tables and schemes that run over several pages."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby, pairwise
from math import prod
from operator import itemgetter

import pyarrow as pa

from molgraph.findings import NEXT_PAGE, PREVIOUS_PAGE, Findings, Section, roles
from molgraph.lake.schema import BOX, OPEN_STEREO, REACTIONS, SIDES, ReactionFlag, Row
from molgraph.structure import Kind, Status

_PLACES = pa.list_(pa.int32())
_ARROW = [REACTIONS.field(name) for name in (*BOX, "arrow", "text_above", "text_below", "confidence")]
LINKS = pa.schema(
    {
        "headings": pa.list_(pa.struct({"section": pa.string(), "drawings": _PLACES, "is_guess": pa.bool_()})),
        "cores": pa.list_(_PLACES),
        "reactions": pa.list_(pa.struct([*_ARROW, *(pa.field(f"{side}s", _PLACES) for side in SIDES)])),
        "opening": _PLACES,
        "closing": _PLACES,
    }
)
"""What a row of `pages` also holds until its document is whole. Null for a page that failed, or is of format 1."""

_SURE_GROUPING = 0.8
_WITH_A_GAP = 0.3
"""What is left of the confidence of a reaction that lacks a structure."""


def links_of(findings: Findings) -> Row:
    scheme = findings.scheme
    return {
        "headings": [asdict(heading) for heading in findings.headings],
        "cores": list(findings.cores.items()),
        "reactions": [asdict(one) | (one.box._asdict() if one.box else {}) for one in scheme.reactions],
        "opening": scheme.opening,
        "closing": scheme.closing,
    }


def link(document_id: str, pages: list[Row], structures: list[Row]) -> list[Row]:
    """Fills in the ids, section, core and role of the structures, and returns the reactions. Rows are in page order."""
    drawn = {number: list(rows) for number, rows in groupby(structures, itemgetter("page"))}
    pages = [page | {"drawings": drawn.get(page["page"], [])} for page in pages]
    for page in pages:
        for place, row in enumerate(page["drawings"], 1):
            row["structure_id"] = f"{document_id}-{page['page']}-{place}"
    _name_sections(pages)
    _name_cores(pages)
    reactions = list(_reactions(document_id, pages))
    found = roles(itemgetter(*(f"{side}_ids" for side in SIDES))(reaction) for reaction in reactions)
    for row in structures:
        row["role"] = found.get(row["structure_id"], row.get("role"))
    return reactions


@dataclass
class _Stretch:
    """The drawings between two headings."""

    section: str | None
    rows: list[Row]


def _name_sections(pages: list[Row]) -> None:
    stretches = _stretches(pages)
    known = [(index, stretch.section) for index, stretch in enumerate(stretches) if stretch.section]
    for (start, before), (end, after) in pairwise(known):
        if before == Section.DESCRIPTION and after in (Section.DESCRIPTION, Section.CLAIMS):
            for stretch in stretches[start:end]:  # No office puts anything else between these.
                stretch.section = before
    if known and known[-1][1] == Section.DESCRIPTION and all(section != Section.CLAIMS for _, section in known):
        stretches[known[-1][0]].section = None  # The claims may begin anywhere in it.
    for stretch in stretches:
        for row in stretch.rows:
            row["section"] = stretch.section


def _stretches(pages: list[Row]) -> list[_Stretch]:
    """A guess holds for a description that follows the front matter, and for the last if no claims are named."""
    headings = [heading for page in pages for heading in page.get("headings") or ()]
    claims = [heading for heading in headings if heading["section"] == Section.CLAIMS]
    first_claim = claims[-1] if claims and all(heading["is_guess"] for heading in claims) else None
    stretches, met = [_Stretch(None, [])], set[str]()
    for page in pages:
        rows, own = page["drawings"], page.get("headings")
        if own is None:
            stretches.append(_Stretch(None, []))
        later = {place for heading in own or () for place in heading["drawings"]}
        stretches[-1].rows += [row for place, row in enumerate(rows) if place not in later]
        for heading in own or ():
            is_next = heading["section"] == Section.DESCRIPTION and met - {Section.FIGURES} == {Section.ABSTRACT}
            if not heading["is_guess"] or is_next or heading is first_claim:
                stretches.append(_Stretch(heading["section"], []))
                met |= {heading["section"]} - {None}
            stretches[-1].rows += [rows[place] for place in heading["drawings"]]
    return stretches


def _name_cores(pages: list[Row]) -> None:
    """A table does not run on over a page that has neither a substituent nor a core, nor past another core."""
    last = None
    for page in pages:
        rows, cores = page["drawings"], dict(page.get("cores") or ())
        earlier, last = last, None
        for place, row in enumerate(rows):
            if place in cores:
                last = row["core_id"] = earlier if cores[place] is None else rows[cores[place]]["structure_id"]
            elif row["kind"] == Kind.MARKUSH:
                earlier, last = None, row["structure_id"]


def _reactions(document_id: str, pages: list[Row]) -> Iterator[Row]:
    for previous, page, following in zip([{}, *pages], pages, [*pages[1:], {}]):  # noqa: B905
        for number, found in enumerate(page.get("reactions") or (), 1):
            sides = [_members(list(found[f"{side}s"]), previous, page, following) for side in SIDES]
            name = {"reaction_id": f"{document_id}-{page['page']}-r{number}", "page": page["page"]}
            yield found | name | _reaction(sides, found["confidence"])


def _members(places: list[int], previous: Row, page: Row, following: Row) -> list[Row | None]:
    """The structures of one side of a reaction, with None for each that is missing."""
    closing = list(previous.get("closing") or ())
    if NEXT_PAGE in closing and places and places == list(page["opening"]):
        places = [PREVIOUS_PAGE, *places]
    elsewhere = {
        PREVIOUS_PAGE: _at(previous, [place for place in closing if place != NEXT_PAGE]),
        NEXT_PAGE: _at(following, following.get("opening") or []),
    }
    return [row for place in places for row in elsewhere.get(place) or _at(page, [place])]


def _at(page: Row, places: list[int]) -> list[Row | None]:
    return [page["drawings"][place] if place >= 0 else None for place in places]


def _reaction(sides: list[list[Row | None]], grouping: float) -> Row:
    known = [[row for row in side if row] for side in sides]
    rows = [row for side in known for row in side]
    has_ends = bool(known[0] and known[-1])
    doubts = {
        ReactionFlag.FLAGGED_STRUCTURE: any(row["status"] != Status.ACCEPTED for row in rows),
        ReactionFlag.MISSING_STRUCTURE: not has_ends or known != sides,
        ReactionFlag.UNCLEAR_GROUPING: grouping < _SURE_GROUPING,
    }
    flags = [flag for flag, holds in doubts.items() if holds]
    is_read = has_ends and all(row["smiles"] for row in rows)
    sure = grouping * prod(row["confidence"] for row in rows)
    return {f"{name}_ids": [row["structure_id"] for row in side] for name, side in zip(SIDES, known, strict=True)} | {
        "reaction_smiles": ">".join(map(_smiles, known)) if is_read else None,
        "status": Status.UNRESOLVED if not is_read else Status.REVIEW if flags else Status.ACCEPTED,
        "flags": flags,
        "confidence": is_read * sure * (_WITH_A_GAP if ReactionFlag.MISSING_STRUCTURE in flags else 1),
    }


def _smiles(side: list[Row]) -> str:
    return ".".join(_plain(row["smiles"]) for row in side)


def _plain(smiles: str) -> str:
    """CXSMILES extensions cannot be strung together. Without them, a racemate's wedges would claim one enantiomer."""
    return (smiles.replace("@", "") if re.search(OPEN_STEREO, smiles) else smiles).split()[0]
