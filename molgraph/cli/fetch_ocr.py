"""`molgraph fetch-ocr`."""

from pathlib import Path

import click


@click.command("fetch-ocr")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--hub", default="https://huggingface.co", show_default=True, help="Paddle's hub, or a mirror of it.")
def fetch_ocr(folder: Path | None, hub: str) -> None:
    """Download the PP-OCR model (21 MB) that the extra [ocr] uses.

    Without FOLDER it goes to your data folder, where jobs on this machine find it. No other command downloads it.

    \b
    Example:
      molgraph fetch-ocr
      molgraph fetch-ocr models/ocr
    """
    from molgraph.text import ocr

    folder = folder or ocr.default_folder()
    click.echo(f"The OCR model is {'now' if ocr.fetch_ocr(folder, hub) else 'already'} in {folder}.")
