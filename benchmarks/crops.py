"""Accuracy and speed on sets of cropped drawings.

    python benchmarks/crops.py uspto.parquet uob.parquet [--every 10] [--damage upside-down]

A set is a Parquet file with the columns `image` (a picture file's bytes) and `smiles` (null where the drawing is no
fixed molecule). `graph` and `stereo` compare standard InChIs without and with stereo, every fragment kept.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from rdkit import Chem, RDLogger

import molgraph
from molgraph.pixels import Pixels
from molgraph.sources import load_image


def pale_third(pixels: Pixels) -> Pixels:
    start = pixels.shape[1] * 2 // 3
    return np.hstack([pixels[:, :start], 255 - (255 - pixels[:, start:]) // 6])


DAMAGE = {
    "none": lambda pixels: pixels,
    "pale": pale_third,
    "cut": lambda pixels: pixels[:, : pixels.shape[1] * 9 // 10],
    "sideways": np.rot90,
    "upside-down": lambda pixels: np.rot90(pixels, 2),
}


def matches(smiles: str | None, reference: str, options: str) -> bool:
    mols = [Chem.MolFromSmiles(text or "*") for text in (smiles, reference)]
    found, wanted = (mol and Chem.MolToInchi(mol, options=options) for mol in mols)
    return bool(found) and found == wanted


def measure(file: Path, every: int, damage: str) -> str:
    rows = pq.read_table(file, columns=["image", "smiles"]).to_pylist()[::every]
    rows = [row for row in rows if row["smiles"]]
    started = time.process_time()
    structures = list(molgraph.read_many(DAMAGE[damage](load_image(row["image"])) for row in rows))
    seconds = (time.process_time() - started) / len(rows)

    pairs = [(structure.smiles, row["smiles"]) for structure, row in zip(structures, rows, strict=True)]
    graph, stereo = (np.array([matches(*pair, options) for pair in pairs]) for options in ("/SNon", ""))
    accepted = np.array([not structure.flags for structure in structures])
    shares = {"graph": graph, "stereo": stereo, "accepted": accepted, "precision": graph[accepted]}
    figures = "  ".join(f"{name} {100 * values.mean():5.1f}" for name, values in shares.items())
    return (
        f"{file.stem:8} n {len(rows):5}  {figures}  wrong and accepted {sum(accepted & ~graph):3}  {seconds:.3f} CPU s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="read only every so many crops")
    parser.add_argument("--damage", choices=DAMAGE, default="none")
    arguments = parser.parse_args()
    RDLogger.DisableLog("rdApp.*")
    for path in arguments.sets:
        print(measure(path, arguments.every, arguments.damage), flush=True)
