"""Times searches in CPU seconds, summed over all threads, which is what one core would take.

    python benchmarks/search.py molecules.smi.gz /tmp/search-lake --count 1000000

The file's molecules are multiplied by putting a substituent on a methyl group. The lake has only its `structures`, and
their InChIKeys are random letters, which cost a search as much as real ones. A second run reuses the lake.
"""

import random
import re
import resource
import string
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median

import click
import fsspec
import joblib
import pyarrow as pa

from molgraph import Lake
from molgraph.lake.batches import new_batch
from molgraph.lake.schema import STRUCTURES
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer

SUBSTITUENTS = ("F", "Cl", "O", "N", "N#C", "CO", "FC(F)(F)", "C1CC1", "OC(=O)", "CS(=O)(=O)")
SUBSTRUCTURES = {
    "quinazoline": "c1ccc2ncncc2c1",
    "indole": "c1ccc2[nH]ccc2c1",
    "N-arylpiperazine": "c1ccccc1N1CCNCC1",
    "benzenesulfonamide": "NS(=O)(=O)c1ccccc1",
    "beta-lactam": "O=C1CCN1",
    "arylacetic acid (SMARTS)": "c[CX4][CX3](=O)[OX2H1]",
    "pyridine": "c1ccncc1",
}
ROWS_IN_A_FILE = 10_000


def distinct_smiles(file: str, count: int) -> list[str]:
    with fsspec.open(file, "rt", compression="infer") as lines:
        given = [line.split()[0] for line in lines if line.strip()]
    random.shuffle(given)
    with_methyl = [smiles for smiles in given if re.match(r"C(?!l)[A-Za-z\[]", smiles)]
    derived = [group + smiles for group in SUBSTITUENTS for smiles in with_methyl]
    return list(islice(dict.fromkeys(given + derived), count))


def write_lake(folder: Path, smiles: list[str]) -> None:
    with open_writer(Store(folder), Run("benchmark", "none", "none")) as writer:
        for start in range(0, len(smiles), ROWS_IN_A_FILE):
            rows = [row(number, text) for number, text in enumerate(smiles[start : start + ROWS_IN_A_FILE], start)]
            path = f"structures/{new_batch('office=US/year=2020')}"
            writer.store.write_table(path, pa.Table.from_pylist(rows, STRUCTURES))


def row(number: int, smiles: str) -> dict[str, object]:
    key = "".join(random.choices(string.ascii_uppercase, k=14)) + "-UHFFFAOYSA-N"
    document = f"{number // 100:020}"
    place = {"document_id": document, "patent_number": f"US-{number // 100}-B2", "page": number % 100 + 1}
    reading = {"kind": "molecule", "status": "accepted", "flags": [], "confidence": 1.0, "smiles": smiles}
    return (
        place | reading | {"structure_id": f"{document}-{place['page']}-1", "inchi_key": key, "parent_inchi_key": key}
    )


def timed(action: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    action(*arguments, **options)
    return time.process_time() - start


@click.command()
@click.argument("file")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--count", default=1_000_000, show_default=True)
def main(file: str, folder: Path, count: int) -> None:
    random.seed(0)
    smiles = distinct_smiles(file, count)
    queries = random.sample(smiles, 20)
    if not folder.exists():
        write_lake(folder, smiles)
    with joblib.parallel_config("sequential"):
        click.echo(f"{len(smiles):,} structures, first search: {timed(Lake(folder).search, queries[0]):.1f}")
    lake = Lake(folder)
    click.echo(f"first search once indexed: {timed(lake.search, queries[0]):.2f}")
    for criteria in ({"exact": True}, {"similar": 0.7}, {"substructure": True}):
        first, *times = (timed(lake.search, query, **criteria) for query in queries)
        click.echo(f"{criteria}: first {first:.3f}, then median {median(times):.3f}, worst {max(times):.3f}")
    for name, query in SUBSTRUCTURES.items():
        start, hits = time.process_time(), lake.search(query, substructure=True).hits
        click.echo(f"{name}: {time.process_time() - start:.2f}, {len(hits):,} hits")
    click.echo(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")


if __name__ == "__main__":
    main()
