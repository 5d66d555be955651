"""A job without Ray or networks, whose sources are a dictionary of names and texts.

A text has one word for each page: a SMILES, `-` for an empty page, or `!` for one that fails. An empty text is a
damaged file. A name begins with its office and year.
"""

import datetime
from hashlib import sha256

import duckdb

from molgraph.findings import Findings
from molgraph.flags import Flag
from molgraph.lake.records import Contents, DocumentRow, Outcome
from molgraph.lake.schema import TABLES
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from molgraph.structure import Structure, Vote


def opened(name, text, stamp="", metadata=None):
    listed = {"source": name, "size": len(text), "stamp": f"{stamp}:{text}", "metadata": metadata or {}}
    if not text:
        return DocumentRow(**listed, status=Outcome.FAILED, error="the file is empty")
    return DocumentRow(
        **listed,
        sha256=sha256(text.encode()).hexdigest(),
        patent_number=name,
        office=name[:2],
        publication_date=datetime.date(int(name[2:6]), 1, 1),
        page_count=len(text.split()),
    )


def read(text, page):
    word = text.split()[page - 1]
    if word == "!":
        return Contents.failed([page], "torn")
    flags = (Flag.MARKUSH,) if "*" in word else ()
    structure = Structure(word, 0.9, flags, crop_png=word.encode(), readings=(Vote("reader", word, 0.9, flags),))
    contents = Contents()
    contents.add_page(page, 100, 200, Findings([] if word == "-" else [structure]))
    return contents


def extract(lake, corpus, *, stamp="", metadata=None, model="model", run_id="run", pages_read=None, **options):
    """Finishes the last document first, and commits after every step. Returns the pages that it read."""
    pages_read = [] if pages_read is None else pages_read
    with open_writer(Store(lake), Run(run_id, model, "abbreviations", **options)) as writer:
        work = []
        for name, text in corpus.items():
            document = opened(name, text, stamp, metadata)
            if writer.wants(name, document.size, document.stamp, document.metadata):
                work += [(document, text, page) for page in writer.admit(document)]
                writer.commit()
        for document, text, page in reversed(work):
            pages_read.append((document.source, page))
            writer.add(document.sha256, read(text, page))
            writer.commit()
        writer.drop_vanished_members()
        writer.compact()
    return pages_read


def rows(lake):
    """Every row but its run_id, as a reader that knows nothing of molgraph sees it."""
    store = Store(lake)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        if not store.is_local:
            connection.register_filesystem(store.fs)
        query = "select columns(lambda name: name != 'run_id') from read_parquet(?) order by all"
        found = {
            table: connection.sql(query, params=[f"{store.url}/{table}/**/*.parquet"]).to_arrow_table()
            for table in TABLES
        }
    return {name: table.to_pylist() for name, table in found.items()}


def assert_consistent(found):
    """What a glob reader may rely on at any moment: nothing twice, and no document without its other rows."""
    keys = {"documents": ["document_id"], "pages": ["document_id", "page"], "structures": ["structure_id"]}
    keys["reactions"] = ["reaction_id"]
    for table, key in [*keys.items(), ("evidence", ["structure_id"]), ("documents", ["source"])]:
        values = [tuple(row[name] for name in key) for row in found[table]]
        assert len(values) == len(set(values)), f"{table} has a row twice"
    for document in found["documents"]:
        if document["model"]:
            pages = [page for page in found["pages"] if page["document_id"] == document["document_id"]]
            assert len(pages) == document["page_count"]
            for table in ("structures", "evidence"):
                held = sum(row["document_id"] == document["document_id"] for row in found[table])
                assert held == sum(page["structure_count"] or 0 for page in pages)
