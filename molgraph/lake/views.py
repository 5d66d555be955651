"""What SQL sees: the tables with their corrections laid over them, and the same under SureChEMBL's names."""

import glob
from typing import TYPE_CHECKING

import pyarrow as pa

from molgraph.lake.batches import EMPTY
from molgraph.lake.corrections import CORRECTIONS, FOLDER, OVERRIDDEN
from molgraph.lake.schema import BOX, OPEN_STEREO, PARTITION, SIDES, STRUCTURES, TABLES, ReactionFlag
from molgraph.lake.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LEAST_OVERLAP = 0.7
"""Two boxes on a page hold the same drawing if they share more than this of their union."""

_STORED = {table: f"raw_{table}" if table in ("structures", "reactions") else table for table in TABLES}
_OF_THE_READING = ("stereo_confidence", "text_check", "text_evidence")

# DuckDB's own parsing would also take columns from any name=value folder above the lake.
_PARTITION_COLUMNS = (
    "regexp_extract(filename, '.*/office=([^/]*)/', 1) as office, "
    "regexp_extract(filename, '.*/year=([^/]*)/', 1)::integer as year"
)


def overlap(one: str, other: str) -> str:
    """SQL for the intersection over union of the boxes of two rows."""
    width, height = (
        f"greatest(least({one}.{axis}1, {other}.{axis}1) - greatest({one}.{axis}0, {other}.{axis}0), 0)"
        for axis in "xy"
    )
    areas = " + ".join(f"({row}.x1 - {row}.x0) * ({row}.y1 - {row}.y0)" for row in (one, other))
    return f"{width} * {height} / greatest({areas} - {width} * {height}, 1e-12)"


def _corrected(column: str) -> str:
    if column in ("patent_number", *PARTITION.names):
        return f"document.{column}"
    if column in ("structure_id", *OVERRIDDEN):
        return f"fix.{column}"
    if column == "label":
        return "nullif(coalesce(fix.label, read.label), '')"
    if column in _OF_THE_READING:
        return f"if(fix.smiles = read.smiles, read.{column}, null)"
    return f"coalesce(read.{column}, fix.{column})" if column in CORRECTIONS.names else f"read.{column}"


# A correction whose drawing is no longer found becomes a row of its own, under an id that no reading can have.
_CORRECTIONS = f"""
create view corrections as
with placed as (
    select coalesce(
        read.structure_id,
        concat(fix.document_id, '-', fix.page, '-c', md5(concat({", ".join(f"fix.{edge}" for edge in BOX)}))[:6])
    ) as structure_id, fix.*
    from correction_log fix left join raw_structures read
    on fix.document_id = read.document_id and fix.page = read.page and {overlap("fix", "read")} > {LEAST_OVERLAP}
    qualify row_number() over (partition by correction_id order by {overlap("fix", "read")} desc) = 1
)
from placed
qualify row_number() over (partition by structure_id order by corrected_at desc, correction_id) = 1
    and verdict != 'undo'
"""

_AS_READ = "select *, null::varchar as verdict from raw_structures"
_AS_CORRECTED = f"""
{_AS_READ} anti join corrections using (structure_id)
union all
select {", ".join(map(_corrected, [*STRUCTURES.names, *PARTITION.names]))}, verdict
from corrections fix
join documents document on document.document_id = fix.document_id
left join raw_structures read on read.structure_id = fix.structure_id
"""

# A reaction follows the verdicts on its structures. Its confidence was that of their readings, and goes with them.
_PLAIN = f"split_part(if(regexp_matches(smiles, '{OPEN_STEREO}'), replace(smiles, '@', ''), smiles), ' ', 1)"
_SIDE = f"coalesce(string_agg({_PLAIN}, '.' order by place) filter (structure_id in {{}}_ids), '')"
_REACTIONS_AS_CORRECTED = f"""
with members as (
    select *, unnest(ids) as structure_id, generate_subscripts(ids, 1) as place
    from (select *, reactant_ids || reagent_ids || product_ids as ids from raw_reactions)
), judged as (
    select reaction_id,
        if(count(smiles) = count(*) and bool_and(len(reactant_ids) * len(product_ids) > 0),
           concat_ws('>', {", ".join(map(_SIDE.format, SIDES))}), null) as reaction_smiles,
        if(bool_and(structures.status = 'accepted'), [], ['{ReactionFlag.FLAGGED_STRUCTURE}'])
            || list_filter(first(members.flags), lambda flag: flag != '{ReactionFlag.FLAGGED_STRUCTURE}') as flags
    from members join structures using (structure_id) group by reaction_id having count(verdict) > 0
)
from raw_reactions anti join judged using (reaction_id)
union all
select read.* replace (
    judged.reaction_smiles as reaction_smiles, judged.flags as flags, null as confidence,
    if(judged.reaction_smiles is null, 'unresolved', if(judged.flags = [], 'accepted', 'review')) as status
)
from raw_reactions read join judged using (reaction_id)
"""

# SureChEMBL's ids are integers. Ours are hashes, so they are the same in every lake. Its field 5 is the images.
_SURECHEMBL = """
create macro _id(name) as ('0x' || md5(name)[:15])::bigint;
create macro _listed(cell) as coalesce(regexp_split_to_array(cell, ' *; *'), []);

create view compounds as
select _id(inchi_key) as id, min(smiles) as smiles, min(inchi) as inchi, inchi_key, min(mol_weight) as mol_weight
from structures where status = 'accepted' and inchi_key is not null group by inchi_key;

create view patents as
select distinct on (id)
    _id(coalesce(patent_number, document_id)) as id, patent_number, nullif(office, 'unknown') as country,
    publication_date, coalesce(try_cast(metadata['family_id'] as bigint), -1) as family_id,
    _listed(metadata['cpc']) as cpc, _listed(metadata['ipcr']) as ipcr, _listed(metadata['ipc']) as ipc,
    _listed(metadata['ecla']) as ecla, _listed(metadata['assignee']) as assignee, title
from documents where status in ('ok', 'partial') order by id, publication_date, title, document_id;

create view patent_compound_map as
select distinct
    _id(coalesce(patent_number, document_id)) as patent_id, _id(inchi_key) as compound_id, 5::bigint as field_id
from structures where status = 'accepted' and inchi_key is not null;
"""


def create_views(connection: DuckDBPyConnection, store: Store) -> None:
    """Views of views are first built over empty tables: over files, each would list them all again."""
    schemas = {view: pa.unify_schemas([TABLES[table], PARTITION]) for table, view in _STORED.items()}
    for view, schema in (schemas | {"correction_log": CORRECTIONS}).items():
        connection.from_arrow(pa.Table.from_batches([], schema)).create(view)
    is_corrected = any(path.endswith(".parquet") for path in store.sizes(FOLDER))
    connection.execute(_CORRECTIONS)
    connection.execute(f"create view structures as {_AS_CORRECTED if is_corrected else _AS_READ}; {_SURECHEMBL}")
    connection.execute(f"create view reactions as {_REACTIONS_AS_CORRECTED if is_corrected else 'from raw_reactions'}")

    def fill(view: str, folder: str, columns: list[str]) -> None:
        """The empty table stays, to give the columns that an earlier format lacks."""
        files = f"{glob.escape(store.url)}/{folder}/**/*.parquet".replace("'", "''")
        connection.execute(
            f"create table _{view} as from {view}; drop table {view}; "
            f"create view {view} as select {', '.join(columns)} from (from _{view} union all by name "
            f"from read_parquet('{files}', hive_partitioning = false, filename = true))"
        )

    for table, view in _STORED.items():
        if table != "reactions" or store.exists(f"{table}/{EMPTY}"):  # Format 1 has none.
            fill(view, table, [*TABLES[table].names, _PARTITION_COLUMNS])
    if is_corrected:
        fill("correction_log", FOLDER, CORRECTIONS.names)
