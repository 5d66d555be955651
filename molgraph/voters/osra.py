"""OSRA (Filippov and Nicklaus, 2009), which traces strokes by rule and so errs in other ways than a network."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from molgraph.pixels import Pixels
from molgraph.voters import VoterError

_MARGIN = 16
_END = "M  END\n"


class Osra:
    name = "osra"

    def __init__(self) -> None:
        if not shutil.which("osra"):
            raise VoterError("the program osra is not on the PATH; on Debian, `apt install osra` provides it")

    def read(self, pixels: Pixels) -> str | None:
        """The largest, where OSRA sees several molecules: their coordinates share no frame."""
        with TemporaryDirectory() as folder:
            picture = Path(folder, "drawing.pgm")
            ImageOps.expand(Image.fromarray(pixels).convert("L"), _MARGIN, fill=255).save(picture)
            sdf = subprocess.run(["osra", "-f", "sdf", picture], capture_output=True, errors="replace").stdout
        molblocks = [record.partition(_END)[0] + _END for record in sdf.split("$$$$\n") if _END in record]
        return max(molblocks, key=len, default=None)
