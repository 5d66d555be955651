"""A random sample of a lake's accepted rows, to be judged beside their pages. Verdicts are the lake's corrections."""

import io
from collections.abc import Iterator
from itertools import groupby
from math import sqrt

from PIL import Image, ImageDraw

from molgraph.analysis.report import report
from molgraph.errors import MolgraphError
from molgraph.lake import Lake
from molgraph.lake.schema import Row
from molgraph.pixels import Pixels
from molgraph.sources import Document, list_sources, open_document

_WIDTH = 1100
_Z = 1.96
_QUESTION = "Accept a row only if its graph, its stereo and its salt are what the page means."

# The rows as they were read, so that no verdict changes the sample.
_SAMPLE = """
select structure_id, document_id, page, s.x0, s.y0, s.x1, s.y1, s.smiles, inchi_key, source, sha256,
       verdict, answer, answer_key, note
from (from raw_structures where status = 'accepted' order by md5(concat($1::bigint, ' ', structure_id)) limit $2) s
join documents using (document_id)
left join (select structure_id, verdict, smiles as answer, inchi_key as answer_key, note from corrections)
using (structure_id)
order by document_id, page, structure_id
"""


class Audit:
    def __init__(self, lake: Lake, size: int, seed: int) -> None:
        self._lake, self._seed, self._table = lake, seed, lake.sql(_SAMPLE, [seed, size])
        self.rows = self._table.to_pylist()
        self.judged = [row for row in self.rows if row["verdict"]]
        # Not by the verdict's word, which may have been given on the reading of an earlier extraction.
        self.wrong = [row for row in self.judged if not row["answer"] or row["inchi_key"] != row["answer_key"]]
        self.problems: list[str] = []

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share that is right."""
        judged, right = len(self.judged), len(self.judged) - len(self.wrong)
        middle, spread = right + _Z**2 / 2, _Z * sqrt(right * len(self.wrong) / judged + _Z**2 / 4)
        return (middle - spread) / (judged + _Z**2), (middle + spread) / (judged + _Z**2)

    def report(self) -> str:
        title, pages = f"Accepted rows drawn at random, with seed {self._seed}", dict(self._pages())
        return report(self._lake, self._table, title, [_QUESTION, *self.problems], len(self.rows), pages=pages)

    def _pages(self) -> Iterator[tuple[str, bytes]]:
        """Each row's id, and its page with its box marked."""
        for (url, digest), own in groupby(self.rows, lambda row: (row["source"], row["sha256"])):
            try:
                with _reopened(url, digest) as document:
                    for row in own:
                        yield row["structure_id"], _marked(document.page(row["page"]).pixels, row)
            except (MolgraphError, OSError) as error:
                self.problems.append(f"The pages of {url} are not shown: {error}.")


def _reopened(url: str, digest: str) -> Document:
    source = next((source for source in list_sources([url.partition("!/")[0]]) if source.url == url), None)
    if source is None or (document := open_document(source)).sha256 != digest:
        raise MolgraphError("it has changed since it was read")
    return document


def _marked(pixels: Pixels, row: Row) -> bytes:
    """Four greys and a blue keep three hundred pages small enough for one file."""
    page, file = Image.fromarray(pixels).convert("L"), io.BytesIO()
    page.thumbnail((_WIDTH, 2 * _WIDTH))
    page = page.point([round(grey / 85) for grey in range(256)])
    page.putpalette([*[0] * 3, *[85] * 3, *[170] * 3, *[255] * 3, 47, 95, 208])
    edges = row["x0"] * page.width - 8, row["y0"] * page.height - 8, row["x1"] * page.width + 8
    ImageDraw.Draw(page).rectangle((*edges, row["y1"] * page.height + 8), outline=4, width=3)
    page.save(file, "PNG")
    return file.getvalue()
