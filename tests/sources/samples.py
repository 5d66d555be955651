"""Small documents and archives, made in memory."""

import io
import tarfile
import zipfile
from functools import cache

import numpy as np
import pymupdf
from PIL import Image

from molgraph.errors import MolgraphError
from molgraph.sources import list_sources, open_document

ST36 = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v45-2014-04-03.dtd" [ ]>
<us-patent-grant><us-bibliographic-data-grant>
<publication-reference><document-id>
<country>{country}</country><doc-number>{serial}</doc-number><kind>B2</kind><date>20160216</date>
</document-id></publication-reference>
<application-reference><document-id><country>US</country><doc-number>11632184</doc-number></document-id>
</application-reference>
<invention-title>Salts of <i>cis</i> acids</invention-title>
</us-bibliographic-data-grant></us-patent-grant>"""


def xml(country="US", serial="09000001"):
    return ST36.format(country=country, serial=serial).encode()


def drawing(width=120, height=80):
    """Black on white, and different under every turn and flip."""
    pixels = np.full((height, width), 255, np.uint8)
    pixels[height // 8 : height * 3 // 4, width // 8 : width // 4] = 0
    pixels[height // 8 : height // 4, width // 8 : width * 2 // 3] = 0
    return pixels


def encode(picture, format="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(file, format, **options)
    return file.getvalue()


def tiff(*widths):
    """A fax-coded TIFF, whose pages tell themselves apart by their widths."""
    first, *rest = (Image.fromarray(drawing(width) > 0) for width in widths)
    return encode(first, "TIFF", compression="group4", save_all=True, append_images=rest)


def scan(pages=1, **placement):
    pdf = pymupdf.open()
    for number in range(pages):
        page = pdf.new_page(width=288, height=192)
        picture = drawing(600, 400)
        picture[-10:, : 10 * number] = 0
        page.insert_image(page.rect, stream=encode(picture), keep_proportion=False, **placement)
    return pdf


@cache
def pdf_bytes(pages=1):
    """The same each time, though PyMuPDF names images by the clock."""
    return scan(pages).tobytes(deflate=True, no_new_id=True)


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def tar_of(files, mode="w"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, data in files.items() if isinstance(files, dict) else files:
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def opened(folder, data, name="document.pdf"):
    (source,) = list_sources([write(folder, {name: data}) / name])
    return open_document(source)


def outcome(source):
    """The width of every page, or the first error."""
    try:
        with open_document(source) as document:
            return [document.page(number).pixels.shape[1] for number in range(1, document.page_count + 1)]
    except MolgraphError as error:
        return f"{type(error).__name__}: {error}"


def outcomes(folder, *inputs):
    """Each source's outcome, by its URL under a folder."""
    return {source.url.partition(f"{folder}/")[2]: outcome(source) for source in list_sources(inputs or [folder])}
