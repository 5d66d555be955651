import hashlib
import random

import numpy as np
import pymupdf
import pytest
from PIL import Image

from molgraph.networks import load_networks
from molgraph.reading import Reader
from molgraph.sources import DocumentError, PageError, list_sources, pdf, scans
from tests.sources.samples import drawing, encode, opened, outcome, pdf_bytes, scan, tiff, write

TRANSPARENT = np.dstack([0 * drawing()] * 3 + [255 - drawing()])


def set_on_image(page, key, value):
    page.parent.xref_set_key(page.get_images()[0][0], key, value)


def paint(page, operators):
    """Draw the page anew, with `{}` for its picture."""
    page.parent.update_stream(page.get_contents()[0], operators.format(f"/{page.get_images()[0][7]} Do").encode())


def as_stencil(page):
    page.parent.update_stream(page.get_images()[0][0], np.packbits(drawing(600, 400) > 0).tobytes())
    for key, value in {"ImageMask": "true", "BitsPerComponent": "1", "ColorSpace": "null"}.items():
        set_on_image(page, key, value)


def as_palette(page, colours):
    as_stencil(page)
    set_on_image(page, "ImageMask", "false")
    set_on_image(page, "ColorSpace", f"[/Indexed /DeviceRGB 1 <{colours}>]")


def in_strips(page):
    paint(page, " ")
    for top in range(0, 400, 100):
        box = pymupdf.Rect(0, top, 600, top + 100) * 0.48
        page.insert_image(box, stream=encode(drawing(600, 400)[top : top + 100]))


def replace_picture(page, data):
    paint(page, " ")
    page.insert_image(page.rect, stream=data, keep_proportion=False)


DECODED = {
    "plain": lambda page: None,
    "text layer": lambda page: page.insert_text((150, 150), "OCR", render_mode=3),
    **{f"rotated {angle}": lambda page, angle=angle: page.set_rotation(angle) for angle in (90, 180, 270)},
    "mirrored": lambda page: paint(page, "-288 0 0 192 288 0 cm {}"),
    "flipped": lambda page: paint(page, "288 0 0 -192 0 192 cm {}"),
    "turned": lambda page: paint(page, "0 192 -288 0 288 0 cm {}"),
    "transposed": lambda page: paint(page, "0 192 288 0 0 0 cm {}"),
    "margins": lambda page: paint(page, "240 0 0 160 40 6 cm {}"),
    "unequal resolution": lambda page: replace_picture(page, encode(drawing(600, 200))),
    "inverted": lambda page: set_on_image(page, "Decode", "[1 0]"),
    "crop box": lambda page: page.set_cropbox((48, 12, 240, 180)),
    "turned crop box": lambda page: (page.set_cropbox((48, 12, 240, 180)), page.set_rotation(90)),
    "clipped at its edge": lambda page: paint(page, "0 0 288 192 re W n 288 0 0 192 0 0 cm {}"),
    "palette": lambda page: as_palette(page, "FFFFFF000000"),
    "grey palette": lambda page: as_palette(page, "303030E0E0E0"),
    "coloured palette": lambda page: as_palette(page, "FF0000FFFFFF"),
    "cmyk": lambda page: replace_picture(page, encode(Image.fromarray(drawing(600, 400)).convert("CMYK"), "JPEG")),
    "jpeg 2000 with alpha": lambda page: replace_picture(page, encode(TRANSPARENT, "JPEG2000")),
    "fax": lambda page: replace_picture(page, tiff(120)),
}
RENDERED = {
    "vector on top": lambda page: page.draw_rect((150, 100, 250, 180), fill=0),
    "text on top": lambda page: page.insert_text((100, 170), "Stamp", fontsize=60),
    "annotation": lambda page: page.add_rect_annot((150, 100, 250, 180)),
    "clipped": lambda page: paint(page, "0 0 100 192 re W n 288 0 0 192 0 0 cm {}"),
    "clipped to a triangle": lambda page: paint(page, "0 0 m 288 0 l 288 192 l W n 288 0 0 192 0 0 cm {}"),
    "skewed": lambda page: paint(page, "288 20 -14 192 0 0 cm {}"),
    "colour key": lambda page: set_on_image(page, "Mask", "[0 0]"),
    "soft mask": lambda page: replace_picture(page, encode(TRANSPARENT)),
    "stencil": as_stencil,
    "coloured stencil": lambda page: (as_stencil(page), paint(page, "0 0 1 0 k 288 0 0 192 0 0 cm {}")),
    "small coloured palette": lambda page: (as_palette(page, "00FFFFFFFFFF"), paint(page, "200 0 0 99 0 0 cm {}")),
    "coloured line": lambda page: page.draw_line((0, 0), (288, 192), color=(1, 1, 0), width=30),
    "strips": in_strips,
}


@pytest.mark.parametrize("form", DECODED | RENDERED)
def test_a_page_is_what_a_viewer_shows_and_a_plain_scan_is_not_rendered(form, tmp_path, monkeypatch):
    document = scan()
    (DECODED | RENDERED)[form](document[0])
    data = document.tobytes()
    if form in DECODED:
        monkeypatch.delattr(pdf, "_render")
    ours = Image.fromarray(opened(tmp_path, data).page(1).pixels).convert("RGB")
    shown = pymupdf.open(stream=data)[0].get_pixmap(dpi=150).pil_image()
    assert ours.width / ours.height == pytest.approx(shown.width / shown.height, rel=0.01)
    assert np.abs(np.asarray(ours.resize(shown.size), int) - np.asarray(shown)).mean() < 2


@pytest.mark.parametrize("form", ["plain", "inverted", "palette", "grey palette", "turned crop box"])
def test_a_scan_in_black_and_white_is_unpacked_from_its_bits(form, tmp_path, monkeypatch):
    document = scan()
    image = document[0].get_images()[0][0]
    document.update_stream(image, np.packbits(drawing(597, 400) > 127, axis=1).tobytes())
    for key, value in {"Width": "597", "BitsPerComponent": "1", "ColorSpace": "/DeviceGray"}.items():
        document.xref_set_key(image, key, value)
    DECODED[form](document[0])
    with monkeypatch.context() as patched:
        patched.setattr(scans, "_PLAIN_STREAMS", ())
        expanded = opened(tmp_path, document.tobytes()).page(1).pixels
    monkeypatch.delattr(scans, "_from_pixmap")
    assert np.ptp(expanded) > 100
    np.testing.assert_allclose(opened(tmp_path, document.tobytes()).page(1).pixels, expanded, atol=1)
    document.update_stream(image, bytes(1000))
    with pytest.raises(PageError, match="truncated"):
        opened(tmp_path, document.tobytes()).page(1)


def test_a_scan_keeps_its_exact_pixels(tmp_path):
    document = opened(tmp_path, pdf_bytes())
    np.testing.assert_array_equal(document.page(1).pixels, drawing(600, 400))
    assert document.sha256 == hashlib.sha256(pdf_bytes()).hexdigest()


@pytest.mark.parametrize(("colour", "channels"), [((0, 0, 0), ()), ((1, 1, 0), (3,)), ((0, 1, 1), (3,))])
def test_one_small_coloured_atom_makes_a_colour_page(colour, channels, tmp_path):
    document = pymupdf.open()
    document.new_page(width=612, height=792).insert_text((300, 300), "I", fontsize=5, color=colour)
    assert opened(tmp_path, document.tobytes()).page(1).pixels.shape[2:] == channels


@pytest.mark.parametrize(
    ("line", "height"), [(((50, 60), (550, 60)), 1650), (((50, 60), (70, 60)), 3300), (((50, 60), (550, 70)), 3300)]
)
def test_only_a_page_of_type_and_rules_is_rendered_coarsely(line, height, tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=612, height=792)
    page.insert_text((50, 50), "Description")
    page.draw_line(*line)
    assert len(opened(tmp_path, document.tobytes()).page(1).pixels) == height


def test_a_formula_that_is_typed_is_read(tmp_path):
    document = pymupdf.open()
    typed = "      Cl\n      |\nHO -- C -- CH3\n      |\n      Cl"
    document.new_page().insert_text((100, 400), typed, fontname="cour", fontsize=10, lineheight=1)
    [found] = Reader(load_networks()).read_pages([opened(tmp_path, document.tobytes()).page(1)])
    assert [structure.smiles for structure in found.structures] == ["CC(O)(Cl)Cl"]


def test_hairlines_are_black(tmp_path):
    document = scan()
    paint(document[0], "0 w 20 100 m 200 100 l S 20 20 m 200 80 l S")
    pixels = opened(tmp_path, document.tobytes()).page(1).pixels
    assert pixels[:450, 100:800].min(axis=0).max() < 80
    assert pixels[450:, 100:800].min(axis=0).max() < 80


def test_an_owner_password_is_no_obstacle(tmp_path):
    data = scan().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner", permissions=0)
    np.testing.assert_array_equal(opened(tmp_path, data).page(1).pixels, drawing(600, 400))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html><body>404</body></html>", "no PDF"),
        (b"%PDF-1.4\n", "damaged"),
        (pdf_bytes(5)[:-2000], "truncated"),
        (pdf_bytes(3) + pdf_bytes(2), "several PDFs"),
        (scan().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="user"), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pdf_names_its_cause_and_mupdf_is_silent(data, cause, tmp_path, capfd):
    with pytest.raises(DocumentError, match=cause):
        opened(tmp_path, data)
    assert capfd.readouterr() == ("", "")


def test_a_wrong_index_is_repaired(tmp_path):
    document = opened(tmp_path, pdf_bytes(2).replace(b"\n1 0 obj", b"\n% shifts every offset\n1 0 obj"))
    assert document.page(2).pixels.shape == (400, 600)


def test_a_damaged_page_fails_alone(tmp_path):
    whole = scan(3)
    image = whole[1].get_images()[0][0]
    whole.update_stream(image, whole.xref_stream(image)[:1000])
    document = opened(tmp_path, whole.tobytes())
    for _ in ("first", "retry"):
        with pytest.raises(PageError, match="truncated"):
            document.page(2)
    assert document.page(3).pixels.shape == (400, 600)
    with pytest.raises(PageError, match="no page 4"):
        document.page(4)


def test_a_page_that_runs_on_into_its_picture_is_no_blank_page(tmp_path):
    whole = pdf_bytes()
    start, end = whole.index(b"/Contents"), whole.index(b"/BitsPerComponent")
    with pytest.raises(PageError, match="runs on"):
        opened(tmp_path, whole[:start] + bytes(end - start) + whole[end:]).page(1)


def test_a_pdf_with_a_hole_fails_or_shows_what_the_whole_one_does(tmp_path, capfd):
    whole, chance = pdf_bytes(4), random.Random(0)
    pages = [opened(tmp_path, whole).page(number).pixels for number in range(1, 5)]
    for _ in range(200):
        start, length = chance.randrange(len(whole)), chance.choice([200, 512, 1500])
        damaged = whole[:start] + chance.choice([b"", bytes(length)]) + whole[start + length :]
        (source,) = list_sources([write(tmp_path, {"document.pdf": damaged})])
        if not isinstance(outcome(source), str):
            document = opened(tmp_path, damaged)
            assert document.page_count == 4, (start, length)
            assert all(np.array_equal(document.page(n).pixels, page) for n, page in enumerate(pages, 1)), (
                start,
                length,
            )
    assert capfd.readouterr() == ("", "")
