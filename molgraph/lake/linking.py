"""What only a whole document shows: its sections, and the tables and schemes that run over several pages."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from math import prod
from operator import itemgetter

import pyarrow as pa

from molgraph.findings import NEXT_PAGE, PREVIOUS_PAGE, Findings, Section, roles
from molgraph.lake.schema import BOX, REACTIONS, SIDES, ReactionFlag, Row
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


def _name_sections(pages: list[Row]) -> None:
    stretches = _stretches(pages)
    for (before, _), (section, rows), (after, _) in zip(stretches, stretches[1:], [*stretches[2:], (None, [])]):  # noqa: B905
        if section is None and before == Section.DESCRIPTION and after in (Section.DESCRIPTION, Section.CLAIMS):
            section = before  # No office puts anything else between these.
        for row in rows:
            row["section"] = section


def _stretches(pages: list[Row]) -> list[tuple[str | None, list[Row]]]:
    """The runs of drawings in one section. Where no heading names the claims, they begin at the last first claim."""
    headings = [heading for page in pages for heading in page.get("headings") or ()]
    claims = [heading for heading in headings if heading["section"] == Section.CLAIMS]
    taken = claims[-1] if claims and all(heading["is_guess"] for heading in claims) else None
    stretches: list[tuple[str | None, list[Row]]] = [(None, []), (None, [])]
    for page in pages:
        own = page.get("headings")
        own = [{"section": None, "drawings": range(len(page["drawings"])), "is_guess": False}] if own is None else own
        later = {place for heading in own for place in heading["drawings"]}
        stretches[-1][1].extend(row for place, row in enumerate(page["drawings"]) if place not in later)
        for heading in own:
            if heading["section"] != stretches[-1][0] and (not heading["is_guess"] or heading is taken):
                stretches.append((heading["section"], []))
            stretches[-1][1].extend(page["drawings"][place] for place in heading["drawings"])
    return stretches


def _name_cores(pages: list[Row]) -> None:
    """A table does not run on over a page that has neither a substituent nor a core."""
    last = None
    for page in pages:
        rows, cores = page["drawings"], dict(page.get("cores") or ())
        earlier, last = last, None
        for place, row in enumerate(rows):
            if place in cores:
                last = row["core_id"] = earlier if cores[place] is None else rows[cores[place]]["structure_id"]
            elif row["kind"] == Kind.MARKUSH:
                last = row["structure_id"]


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
    """Without the extensions of CXSMILES, which count atoms and so cannot be strung together."""
    return ".".join(row["smiles"].split()[0] for row in side)
