"""Reads one example, and marks what was read against its answers."""

import io
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from PIL import Image

from molgraph.evaluation.damage import Damage
from molgraph.evaluation.matching import match
from molgraph.evaluation.references import Target
from molgraph.evaluation.results import Expected, Result, paired
from molgraph.evaluation.sets import Example
from molgraph.flags import Flag
from molgraph.pixels import Pixels
from molgraph.reading import Desk
from molgraph.sources import Page, load_image
from molgraph.sources.publication import parse_name
from molgraph.structure import Box, Structure

_AS_READ = ("smiles", "confidence", "stereo_confidence", "flags", "readings")
_MARGIN = 0.02
_LARGEST_PICTURE = 1200, 1200

logger = logging.getLogger(__name__)


def read_and_mark(damage: Damage, desk: Desk, examples: Sequence[Example]) -> Iterator[list[Result]]:
    """One at a time, so that each has its own time, and a failure costs no other."""
    for example in examples:
        started = time.process_time()
        try:
            pixels = damage(load_image(example.image))
            [findings] = desk.read([Page(1, pixels)], single=not example.is_page)
        except Exception as error:
            yield unread(example, str(error))
        else:
            yield mark(example, findings.structures, pixels, time.process_time() - started)


def unread(example: Example, cause: str) -> list[Result]:
    """A picture that cannot be read keeps its targets, as errors."""
    logger.warning("Cannot read %r: %s", example.name, cause)
    return mark(example, [] if example.is_page else [Structure(None, 0.0, (Flag.UNREADABLE,))])


def mark(example: Example, read: Sequence[Structure], pixels: Pixels | None = None, seconds: float = 0) -> list[Result]:
    office, targets = parse_name(example.document).office if example.is_page else None, example.targets
    blank = Result(example.set, example.name, sha256(example.image).hexdigest()[:20], office=office)
    pairs = paired([target.box for target in targets], [one.box if example.is_page else None for one in read])
    results = [
        _marked(blank, None if i is None else targets[i], None if j is None else read[j], pixels) for i, j in pairs
    ] or [blank]
    return [replace(result, cpu_seconds=seconds / len(results)) for result in results]


def _marked(row: Result, target: Target | None, read: Structure | None, pixels: Pixels | None) -> Result:
    if read:
        row = replace(row, found=True, box=read.box, **{name: getattr(read, name) for name in _AS_READ})
    if target:
        kind = Expected.MOLECULE if target.is_fixed else Expected.UNKNOWN if target.is_bare_box else Expected.GENERIC
        abbreviated = None if target.labels is None else bool(target.labels)
        row = replace(row, box=target.box, expected=kind, reference=target.reference, atoms=target.atoms or None)
        row = replace(row, abbreviated=abbreviated, **match(row.smiles, row.reference)._asdict())
    if not row.is_error:
        return row
    picture = None if pixels is None else _picture(pixels, row.box)
    row = replace(row, crop_png=picture, molblock=read.molblock if read else None)
    return replace(row, reference_molblock=target.depiction if target else None)


def _picture(pixels: Pixels, box: Box | None) -> bytes:
    image, file = Image.fromarray(pixels), io.BytesIO()
    if box:
        x0, y0 = (max(edge - _MARGIN, 0) * side for edge, side in zip(box[:2], image.size, strict=True))
        x1, y1 = (min(edge + _MARGIN, 1) * side for edge, side in zip(box[2:], image.size, strict=True))
        image = image.crop((x0, y0, x1, y1))
    image.thumbnail(_LARGEST_PICTURE)
    image.save(file, "PNG")
    return file.getvalue()
