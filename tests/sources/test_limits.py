"""Inputs that would take gigabytes, opened in a process that has not got them."""

import gzip
import json
import struct
import subprocess
import sys
import tarfile
import zlib

import pymupdf
import pytest

from tests.sources.samples import drawing, encode, scan, tiff, write, zip_of

CAPPED = """
import json, resource, sys
from tests.sources.samples import outcomes
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
print(json.dumps(outcomes(sys.argv[1])))
"""


def png_claiming(side):
    png = encode(drawing())
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def pdf_with_a_huge_image():
    pdf = scan()
    for key in ("Width", "Height"):
        pdf.xref_set_key(pdf[0].get_images()[0][0], key, "40000")
    return pdf.tobytes()


def pdf_with_a_huge_sheet():
    pdf = pymupdf.open()
    pdf.new_page(width=14_400, height=14_400)
    return pdf.tobytes()


def pdf_with_a_million_pages():
    pdf = scan()
    node = pdf[0].xref
    for level in range(1, 7):
        kids, node = f"{node} 0 R " * 10, pdf.get_new_xref()
        pdf.update_object(node, f"<</Type/Pages/Count {10**level}/Kids[{kids}]>>")
    for _ in range(60_000):
        pdf.get_new_xref()
    pdf.xref_set_key(node, "Count", "55000")
    pdf.xref_set_key(pdf.pdf_catalog(), "Pages", f"{node} 0 R")
    return pdf.tobytes()


def nest(data, name, levels, copies=1):
    for _ in range(levels):
        data, name = zip_of({f"{copy}{name}": data for copy in range(copies)}), ".zip"
    return data


def zeros_in_a_tar_gz(kind):
    header = tarfile.TarInfo("a.pdf")
    header.size, header.type = 2**32, kind
    return gzip.compress(header.tobuf()) + gzip.compress(bytes(2**24)) * 256


BEYOND = {
    "wide.png": (lambda: png_claiming(13_000), "pixels a page"),
    "wider.png": (lambda: png_claiming(100_000), "pixels a page"),
    "image.pdf": (pdf_with_a_huge_image, "pixels a page"),
    "sheet.pdf": (pdf_with_a_huge_sheet, "pixels a rendered page"),
    "long.pdf": (pdf_with_a_million_pages, "pages a document"),
    "deep.zip": (lambda: nest(tiff(90), ".tif", 6), "5 archives inside"),
    "bomb.zip": (lambda: nest(bytes(2**24), ".bin", 4, copies=8), "expands beyond"),
    "bomb.tgz": (lambda: zeros_in_a_tar_gz(tarfile.REGTYPE), "expands beyond"),
    "index.tgz": (lambda: zeros_in_a_tar_gz(tarfile.XHDTYPE), "index is beyond"),
    "huge.pdf": (lambda: b"", "bytes a document"),
}


@pytest.fixture(scope="module")
def found(tmp_path_factory, pytestconfig):
    folder = write(tmp_path_factory.mktemp("limits"), {name: make() for name, (make, _) in BEYOND.items()})
    fine = encode(drawing(9920, 14_032) > 0, "TIFF", compression="group4", dpi=(1200, 1200))
    write(folder, {"fine.tif": fine, "nested.zip": nest(tiff(90), ".tif", 5)})
    with (folder / "huge.pdf").open("wb") as sparse:
        sparse.truncate(2**32)
    command = [sys.executable, "-c", CAPPED, folder]
    return json.loads(subprocess.check_output(command, cwd=pytestconfig.rootpath, timeout=300))


@pytest.mark.parametrize("name", BEYOND)
def test_an_input_beyond_a_limit_fails_and_names_it(name, found):
    errors = [error for url, error in found.items() if url.startswith(name)]
    assert any(BEYOND[name][1] in error for error in errors), errors[:3]


def test_inputs_at_the_limits_are_read(found):
    assert found["fine.tif"] == [2480]
    assert found["nested.zip" + "!/0.zip" * 4 + "!/0.tif"] == [90]
