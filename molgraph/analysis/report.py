"""One HTML file that needs nothing else: each drawing beside what was read, with charts of the whole selection."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined

from molgraph import depiction
from molgraph.analysis.drawings import IN_READING_ORDER, SelectionError, details
from molgraph.flags import Flag
from molgraph.lake import Lake
from molgraph.lake.schema import BOX, SIDES, Row
from molgraph.wording import counted

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_BINS = 10
_MEANINGS = {flag.value: flag.meaning for flag in Flag}
_TALLY = f"""
select status, kind, flags, least(floor(confidence * {_BINS}), {_BINS - 1})::int as bin, count(*) as number
from chosen group by all
"""
# Whole pages, so that the crops come from few files.
_SAMPLE = f"select structure_id from (from chosen order by hash(document_id, page) limit ?) {IN_READING_ORDER}"
_NEIGHBOURS = f"""
select structure_id, document_id, page, label, formula, smiles, {", ".join(BOX)}
from structures where document_id in (select unnest(?::varchar[]))
"""
_REACTIONS = """
from reactions where document_id in (select unnest($1::varchar[]))
    and list_has_any(reactant_ids || reagent_ids || product_ids, $2::varchar[])
order by page, length(reaction_id), reaction_id
"""


def report(
    lake: Lake,
    rows: pa.Table | None = None,
    title: str = "The whole lake",
    notes: Sequence[str] = (),
    limit: int = 500,
    pages: Mapping[str, bytes] | None = None,
) -> str:
    """The page for some `rows`, which need a structure_id, or else for the lake. It draws the first `limit` of them.

    `pages` has, by structure_id, a PNG file to show beneath the drawing.
    """
    if rows is not None and rows.column_names.count("structure_id") != 1:
        raise SelectionError("For a report, select the column structure_id, once.")
    with lake.session() as connection:
        if rows is None:
            connection.execute("create view chosen as from structures")
            shown = connection.sql(_SAMPLE, params=[limit]).to_arrow_table()
        else:
            connection.register("wanted", rows.select(["structure_id"]))
            connection.execute("create view chosen as from structures semi join wanted using (structure_id)")
            shown = rows.slice(0, limit)
        tally = connection.sql(_TALLY).to_arrow_table().to_pylist()
        [(patents,)] = connection.sql("select count(distinct document_id) from chosen").fetchall()
        outcomes = {
            table: Counter(dict(connection.sql(f"select status, count(*) from {table} group by 1").fetchall()))
            for table in (("documents", "pages") if rows is None else ())
        }
    return _TEMPLATES.get_template("report.html").render(
        lake=lake.store.url,
        title=title,
        notes=notes,
        patents=patents,
        outcomes=outcomes,
        cards=_cards(lake, shown),
        pages={name: embedded(png) for name, png in (pages or {}).items()},
        meanings=_MEANINGS,
        counted=counted,
        **_charts(tally),
    )


def _charts(tally: list[Row]) -> dict[str, Any]:
    statuses, kinds, flags, *bins = (Counter[str]() for _ in range(3 + _BINS))
    for group in tally:
        status, number = group["status"], group["number"]
        statuses[status] += number
        flags.update(dict.fromkeys(group["flags"], number))
        if status in ("accepted", "review"):
            kinds[group["kind"]] += number
            bins[group["bin"]][status] += number
    tallest = max(map(Counter.total, bins))
    return {"statuses": statuses, "kinds": kinds, "flags": flags, "bins": bins, "tallest": tallest}


def _cards(lake: Lake, shown: pa.Table) -> list[Row]:
    hits = shown.to_pylist()
    found = details(lake, [hit["structure_id"] for hit in hits])
    documents = list({row["document_id"] for row in found.values()})
    others = {row["structure_id"]: row for row in lake.sql(_NEIGHBOURS, [documents]).to_pylist()}
    on_page, reactions = defaultdict(list), defaultdict(list)
    for other in others.values():
        on_page[other["document_id"], other["page"]].append(other)
    for reaction in lake.sql(_REACTIONS, [documents, list(found)]).to_pylist():
        sides = {side: [others[one] for one in reaction[f"{side}_ids"] if one in others] for side in SIDES}
        for member in chain(*sides.values()):
            reactions[member["structure_id"]].append(reaction | sides)
    return [
        _card(row, hit)
        | {
            "neighbours": on_page[row["document_id"], row["page"]],
            "reactions": reactions[row["structure_id"]],
            "core": others.get(row["core_id"]),
        }
        for hit in hits
        if (row := found.pop(hit["structure_id"], None))
    ]


def _card(row: Row, hit: Row) -> Row:
    """Pictures go in as images, in which nothing can run. What an analyst has settled is not in doubt."""
    confidences = () if row["verdict"] else (row["atom_confidence"] or (), row["bond_confidence"] or ())
    svg = row["molblock"] and depiction.svg(row["molblock"], *confidences).encode()
    file = (row["source"] or row["document_id"]).rpartition("/")[2]
    return row | {
        "patent": row["patent_number"] or file,
        "title": row["title"] or file,
        "query": hit.get("query"),
        "score": hit.get("score"),
        "drawn": row["crop_png"] and embedded(row["crop_png"]),
        "read": svg and embedded(svg, "svg+xml"),
    }


def embedded(picture: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{b64encode(picture).decode()}"
