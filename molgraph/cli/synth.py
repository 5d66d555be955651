"""`molgraph synth`."""

from pathlib import Path

import click

from molgraph.wording import counted

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COUNT = click.IntRange(min=0)


@click.command()
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@click.option("--tiles", type=_COUNT, default=0, help="How many tiles for the reader.")
@click.option("--pages", type=_COUNT, default=0, help="How many tiles for the locator.")
@click.option("--drawings", type=_COUNT, default=0, help="How many whole drawings, with their SMILES in drawings.csv.")
@click.option("--seed", type=_COUNT, default=0, show_default=True)
@click.option("--molecules", type=_FILE, help="A SMILES or CSV file. By default, 15,000 that come with RDKit.")
@click.option("--exclude", type=_FILE, help="SMILES or InChIKeys never to draw, such as a benchmark's.")
@click.option(
    "--fonts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of fonts, such as /usr/share/fonts. By default, those of PyMuPDF and RDKit.",
)
@click.option(
    "--without", multiple=True, type=click.Choice(["molecule", "rendering", "image"]), help="Augmentation to leave out."
)
@click.option("--renderer", metavar="NAME", help="For --drawings: own, hand, typewriter, rdkit or indigo.")
@click.option("--wear", metavar="NAME", help="For --drawings: clean, scan, grey100, bilevel150, jpeg, heavy, patchy.")
def synth(
    out: Path,
    seed: int,
    molecules: Path | None,
    exclude: Path | None,
    fonts: Path | None,
    without: tuple[str, ...],
    renderer: str | None,
    wear: str | None,
    **counts: int,
) -> None:
    """Draw synthetic tiles to train on, and drawings to evaluate on.

    `train` draws its own tiles as it goes. Use this to see what it would learn from, in tiles.png and pages.png,
    or to keep a fixed set.

    \b
    Examples:
      molgraph synth --out preview --tiles 20 --pages 20 --fonts /usr/share/fonts
      molgraph synth --out blurred --drawings 500 --molecules mine.smi --wear grey100
    """
    if not any(counts.values()):
        raise click.UsageError("say how many to draw, with --tiles, --pages or --drawings")
    if (renderer or wear) and not counts["drawings"]:
        raise click.UsageError("--renderer and --wear apply only to --drawings")
    from tqdm import tqdm

    from molgraph.synthetic import LEVELS, Generator
    from molgraph.synthetic.batches import write_folder

    generator = Generator(seed, molecules, fonts, exclude, set(LEVELS) - set(without))
    with tqdm(total=sum(counts.values()), unit=" pictures", leave=False, disable=None) as bar:
        for done in write_folder(out, generator, counts, renderer, wear):
            bar.update(done)
    drawn = ", ".join(counted(count, kind.removesuffix("s")) for kind, count in counts.items() if count)
    click.echo(f"Drew {drawn} in {out}. Seed {seed}, inputs {generator.digest[:12]}.")
