"""`molgraph train`, and the commands around it: `harvest`, `ablate` and `calibrate`."""

import re
import signal
from pathlib import Path
from typing import Any

import click

from molgraph.cli import options
from molgraph.cli.terminal import show_counts, show_table
from molgraph.wording import counted

_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_NEW_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
_COUNT = click.IntRange(min=1)
_SHARE = click.FloatRange(0, 1)

_molecules = click.option("--molecules", type=_FILE, help="A SMILES file to draw from, as for `synth`.")
_fonts = click.option("--fonts", type=_FOLDER, help="A folder of fonts, as for `synth`.")
_exclude = click.option("--exclude", type=_FILE, help="Molecules never to draw, such as a benchmark's.")


def _model_folder(_context: click.Context, _option: click.Parameter, text: str | None) -> Path | None:
    from molgraph.tracking import resolve_model

    return resolve_model(text).resolve() if text else None


def _registry_name(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    """MLflow would refuse a bad name only once the run is over."""
    if text is not None and not re.fullmatch(r"[\w.-]+(@(?!(latest|v\d+)$)[\w-]+)?", text, re.ASCII | re.IGNORECASE):
        raise click.BadParameter("give NAME or NAME@ALIAS in letters, digits, _ and -. MLflow reserves latest and v1")
    return text


_start = click.option(
    "--start", callback=_model_folder, metavar="DIR|models:/NAME@ALIAS", help="By default the shipped weights."
)


@click.command(context_settings={"show_default": True})
@click.option("--out", required=True, type=_NEW_FOLDER, help="The model folder to write, or the run to resume.")
@click.option(
    "--task",
    type=click.Choice(["reader", "gnn", "scout", "locator", "speller"]),
    default="reader",
    help="gnn and scout each train one part of the reader, which suits a CPU.",
)
@_start
@click.option("--from-scratch", is_flag=True, help="Begin the task's network with random weights.")
@click.option("--steps", type=_COUNT, default=10_000)
@click.option("--batch", type=_COUNT, default=64, help="Tiles in each worker's step.")
@click.option("--echo", type=_COUNT, default=1, help="Learn from each batch so many times, if a GPU waits for tiles.")
@click.option("--rate", type=click.FloatRange(0, min_open=True), default=3e-4, help="The highest learning rate.")
@click.option("--blend", type=_SHARE, default=0.0, help="The share of the start's weights in the result.")
@click.option("--seed", type=click.IntRange(min=0), default=0)
@_molecules
@_fonts
@_exclude
@click.option("--synthetic", type=_COUNT, help="Draw only so many tiles, and repeat them.")
@click.option(
    "--without", multiple=True, type=click.Choice(["molecule", "rendering", "image"]), help="Augmentation to leave out."
)
@click.option("--tiles", multiple=True, type=_FOLDER, help="A folder from `harvest` or `synth` to mix in.")
@click.option("--stored-share", type=_SHARE, default=0.25, help="How much of a batch comes from --tiles.")
@click.option("--features", type=_NEW_FOLDER, help="For gnn: keeps what the backbone saw, for later runs.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="By default cuda, if this machine has a GPU.")
@click.option("--workers", type=_COUNT, default=1, help="More than one train together through Ray Train.")
@click.option("--address", metavar="HOST:PORT", help="A Ray cluster to train on, or `auto` on one of its nodes.")
@click.option("--register", callback=_registry_name, metavar="NAME[@ALIAS]", help="Add it to MLflow's registry.")
def train(address: str | None, register: str | None, device: str | None, **arguments: Any) -> None:
    """Train the reader, the locator or the speller.

    The result is a folder for --model, and a run in MLflow. The same command resumes a run that was stopped.

    \b
    Example:
      molgraph train --out model/ --steps 20000 --register reader@candidate
      molgraph train --out tuned/ --task gnn --tiles real/ --synthetic 5000 --steps 2000 --batch 16 --rate 1e-4
    """
    from molgraph.networks import best_device
    from molgraph.training.run import Run
    from molgraph.training.settings import Settings

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run = Run(Settings(device=device or ("cpu" if arguments["task"] == "gnn" else best_device()), **arguments))
    with run.tracked("train", register) as tracked:

        def report(metrics: dict[str, float], step: int) -> None:
            tracked.log(metrics, step)
            pace = f"{metrics['tiles_per_second']:,.0f} tiles/s"
            click.echo(f"step {step:,}/{run.settings.steps:,}  loss {metrics['loss']:.4f}  {pace}", err=True)

        if address or run.settings.workers > 1:
            from molgraph.pipeline.training import train_on_ray

            train_on_ray(run.settings, address, report)
        else:
            run.train(report)
    click.echo(f"Wrote the model to {run.settings.out}.")


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--out", required=True, type=_NEW_FOLDER, help="The folder of tiles to create or add to.")
@click.option(
    "--kind",
    type=click.Choice(["unlabelled", "molfiles", "no-structures"]),
    default="unlabelled",
    show_default=True,
    help="What the inputs are: any patents, pictures with answers, or documents that hold no structure.",
)
@_start
@options.abbreviations
def harvest(inputs: tuple[str, ...], out: Path, kind: str, start: Path | None, abbreviations: Path | None) -> None:
    """Turn real pages, or pictures with molfiles, into training tiles.

    \b
    Example:
      molgraph harvest patents/ --out real/
      molgraph harvest I20160105.tar --kind molfiles --out real/
      molgraph harvest mechanics/ --kind no-structures --out real/
    """
    from molgraph.chem.labels import Abbreviations
    from molgraph.networks import load_networks
    from molgraph.reading.cases import Examiner
    from molgraph.training.harvest import Harvester, store

    harvester = Harvester(Examiner(load_networks(start), Abbreviations.load(abbreviations)))
    if kind == "no-structures":
        count = store(harvester.without_structures(inputs), out)
    else:
        count = store((harvester.with_molfiles if kind == "molfiles" else harvester.unlabelled)(inputs), out)
    show_counts(**{"pages" if kind == "no-structures" else "drawings": +harvester.outcomes})
    click.echo(f"Wrote {counted(count, 'tile')} to {out}.")


@click.command(context_settings={"show_default": True})
@click.argument("crops", nargs=-1, required=True, metavar="SET...")
@click.option("--out", required=True, type=_NEW_FOLDER, help="The folder for the runs.")
@click.option("--sample", type=_COUNT, default=50, help="Crops of each set to score on.")
@click.option("--steps", type=_COUNT, default=300, help="Of 6 tiles each.")
@click.option("--synthetic", type=_COUNT, default=300, help="Tiles for each run, and for the stages.")
@click.option("--seed", type=click.IntRange(min=0), default=0)
@_start
@_molecules
@_fonts
@_exclude
def ablate(crops: tuple[str, ...], sample: int, **arguments: Any) -> None:
    """Measure what each part of the reader is worth, and record it in MLflow.

    It trains five small GNNs and scores them on each SET, which is as for `evaluate`. Then it reads synthetic tiles
    with one stage after another replaced by the truth.

    \b
    Example:
      molgraph ablate uspto.parquet jpo.parquet --out ablations/
    """
    from molgraph.evaluation.sets import read_set, sampled
    from molgraph.training.ablation import ablate_stages, ablate_training
    from molgraph.training.settings import Settings

    settings = Settings(batch=6, rate=3e-3, features=arguments["out"] / "features", **arguments)
    examples = sampled((example for location in crops for example in read_set(location)), sample, settings.seed)
    rows = [*ablate_training(settings, examples), *ablate_stages(settings, arguments["synthetic"])]
    shown = ([name, *(f"{of[key]:.1f}" if key in of else "" for key in ("graph", "stereo"))] for name, of in rows)
    show_table(["variant", "graph", "stereo"], shown)


@click.command()
@click.argument("evaluations", nargs=-1, required=True, metavar="EVALUATION...")
@click.option("--model", required=True, type=_FOLDER, help="The model that was evaluated. Its calibration is replaced.")
def calibrate(evaluations: tuple[str, ...], model: Path) -> None:
    """Fit a model's confidence to how often it was right.

    An EVALUATION is a folder that `evaluate` wrote with this model, or its MLflow run id. Nothing is read again.

    \b
    Example:
      molgraph evaluate crops/ --model tuned/ --damage worn --out worn/
      molgraph calibrate worn/ --model tuned/
    """
    from molgraph.evaluation.compare import load
    from molgraph.networks import model_id, weights
    from molgraph.training import calibration

    model_id(model)  # Refuses a folder that is no model.
    count = calibration.calibrate([row for name in evaluations for row in load(name)], model / weights.CALIBRATION)
    click.echo(f"Fitted {model / weights.CALIBRATION} to {counted(count, 'reading')}.")
