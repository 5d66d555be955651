"""CPU time and peak memory of molgraph and of OSRA, side by side. For Linux.

    python -m benchmarks.speed --crops uspto.parquet --pages patents/ --empty no_structures/ [--sample 100]

Each workload is run as the whole command, whose processes are measured, and again in one process, stage by stage.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.meter import HEADER, Cost, measure, measure_molgraph, show, show_row
from benchmarks.workloads import lay_out_crops, lay_out_pages, lay_out_pictures
from molgraph.thrift import ONE_THREAD

_PATH = click.Path(exists=True, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.option("--crops", type=_PATH, help="A folder of pictures, or a Parquet file with `name` and `image`.")
@click.option("--pages", type=_PATH, help="A folder of PDFs with drawings.")
@click.option("--empty", type=_PATH, help="A folder of PDFs without.")
@click.option("--sample", type=click.IntRange(1), help="Read only so many of each, evenly spaced.")
@click.option("--osra", type=click.IntRange(0), default=10, show_default=True, help="OSRA reads so many of those.")
@click.option("--stages", type=click.IntRange(0), default=100, show_default=True, help="So many go stage by stage.")
def main(sample: int | None, osra: int, stages: int, **workloads: Path | None) -> None:
    if not any(workloads.values()):
        raise click.UsageError("Name at least one of --crops, --pages and --empty.")
    if osra and not shutil.which("osra"):
        raise click.UsageError("OSRA is not installed. Pass --osra 0 to do without it.")
    for name, origin in workloads.items():
        if origin:
            with TemporaryDirectory() as scratch:
                Workload(name, origin, Path(scratch)).run(sample, osra, stages)


class Workload:
    def __init__(self, name: str, origin: Path, scratch: Path) -> None:
        self._name, self._origin, self._scratch = name, origin, scratch
        self._lay_out = lay_out_crops if name == "crops" else lay_out_pages

    def run(self, sample: int | None, osra: int, stages: int) -> None:
        count = self._lay_out(self._origin, inputs := self._folder("inputs"), sample)
        if not count:
            raise click.UsageError(f"{self._origin} holds nothing to read.")
        command = ["read", inputs] if self._name == "crops" else ["extract", inputs, "--lake", "lake"]
        whole = measure_molgraph(command, self._scratch)
        print(f"\n{self._name}: {count:,} in {whole.seconds:.1f} s ({count / whole.seconds:.1f}/s)")
        print(HEADER)
        show(f"molgraph {command[0]}", whole.stages, count)
        if stages:
            staged = self._lay_out(self._origin, self._folder("staged"), min(stages, count))
            show(f"{staged:,} in one process", self._stages(), staged)
        if osra:
            pictures = lay_out_pictures(inputs, self._folder("pictures"), osra)
            peer = self._osra(pictures)
            show_row(f"OSRA, {len(pictures):,}", peer, len(pictures))
            print(
                f"OSRA takes {peer.cpu_seconds / len(pictures) / (whole.total.cpu_seconds / count):.1f} times as long"
            )

    def _stages(self) -> dict[str, Cost]:
        result = self._scratch / "stages.json"
        command = [sys.executable, "-m", "benchmarks.stages", self._name, self._scratch / "staged", result]
        subprocess.run(command, check=True)
        return {stage: Cost(*cost) for stage, cost in json.loads(result.read_text()).items()}

    def _osra(self, pictures: list[Path]) -> Cost:
        options, cost = [] if self._name == "crops" else ["-r", "300", "-c"], Cost()
        for picture in pictures:
            cost.add(measure(["osra", "-f", "smi", *options, picture], self._scratch, ONE_THREAD).total)
        return cost

    def _folder(self, name: str) -> Path:
        (folder := self._scratch / name).mkdir()
        return folder


if __name__ == "__main__":
    main()
