import numpy as np
import pytest
from PIL import Image

from molgraph.sources import DocumentError, load_image
from tests.sources.samples import drawing, encode, opened, outcomes, tiff, write

CLEAN = drawing()
GREY = Image.fromarray(CLEAN)
BLACK = np.zeros_like(CLEAN)


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


def transparent_palette():
    image = Image.fromarray(CLEAN // 255).convert("P")
    image.putpalette([0, 0, 0] * 2)
    return encode(image, transparency=1)


SAME_PICTURE = {
    "rgb": encode(GREY.convert("RGB")),
    "palette": encode(GREY.convert("P")),
    "one bit": tiff(120),
    "white is zero": encode(GREY.convert("1"), "TIFF", tiffinfo={262: 0}),
    "transparent": encode(np.dstack([BLACK, BLACK, BLACK, 255 - CLEAN])),
    "grey with alpha": encode(np.dstack([BLACK, 255 - CLEAN])),
    "transparent palette": transparent_palette(),
    "16-bit": encode(CLEAN.astype(np.uint16) * 257),
    "16-bit tiff": encode(CLEAN.astype(np.uint16) * 257, "TIFF"),
    "float tiff": encode(CLEAN.astype(np.float32) / 255, "TIFF"),
    "cmyk": encode(GREY.convert("CMYK"), "TIFF"),
    "cmyk jpeg": encode(GREY.convert("CMYK"), "JPEG", quality=100),
    "turned jpeg": encode(np.rot90(CLEAN), "JPEG", quality=100, exif=exif(6)),
    "turned tiff": encode(np.rot90(CLEAN), "TIFF", tiffinfo={274: 6}),
    "turned lzw tiff": encode(np.rot90(CLEAN, 2), "TIFF", tiffinfo={274: 3}, compression="tiff_lzw"),
    "mirrored png": encode(CLEAN[:, ::-1], exif=exif(2)),
    "small but 1,200 dpi": encode(CLEAN, dpi=(1200, 1200)),
    "gif": encode(CLEAN, "GIF"),
    "bmp": encode(CLEAN, "BMP"),
    "webp": encode(CLEAN, "WEBP", lossless=True),
}


@pytest.mark.parametrize("form", SAME_PICTURE)
def test_every_form_of_a_picture_gives_its_pixels_alone_or_as_a_document(form, tmp_path):
    pixels = load_image(SAME_PICTURE[form])
    np.testing.assert_allclose(pixels.astype(int), CLEAN, atol=3)
    np.testing.assert_array_equal(opened(tmp_path, SAME_PICTURE[form], "wrong.PDF").page(1).pixels, pixels)


@pytest.mark.parametrize(
    "image", [GREY, CLEAN, CLEAN > 0, CLEAN / 255, CLEAN.astype(int), CLEAN[..., None], np.dstack([CLEAN] * 3)]
)
def test_pictures_in_memory(image):
    np.testing.assert_array_equal(load_image(image), CLEAN)


def test_white_ink_on_transparency_is_shown_on_black():
    np.testing.assert_array_equal(load_image(np.dstack([BLACK + 255, 255 - CLEAN])), 255 - CLEAN)


def test_colour_is_kept():
    yellow = np.dstack([BLACK + 255, BLACK + 255, CLEAN])
    np.testing.assert_array_equal(load_image(encode(yellow)), yellow)


@pytest.mark.parametrize("turned", [False, True])
def test_a_fax_gets_square_pixels(turned):
    fax, dpi = (np.rot90(CLEAN[::2]), (100, 200)) if turned else (CLEAN[::2], (200, 100))
    pixels = load_image(encode(fax, "TIFF", dpi=dpi, tiffinfo={274: 6 if turned else 1}))
    np.testing.assert_array_equal(pixels > 127, CLEAN > 127)


@pytest.mark.parametrize(("dpi", "width"), [(600, 2550), (72, 2550), (300, 5100)])
def test_a_fine_scan_shrinks_but_a_large_sheet_does_not(dpi, width):
    page = encode(Image.new("1", (5100, 6600), 1), "TIFF", compression="group4", dpi=(dpi, dpi))
    assert load_image(page).shape[1] == width


def test_the_pages_of_a_tiff_open_in_any_order(tmp_path):
    document = opened(tmp_path, tiff(100, 110, 120), "a.tif")
    assert [document.page(number).pixels.shape[1] for number in (3, 1, 2, 2)] == [120, 100, 110, 110]


def test_a_tiff_cut_anywhere_does_not_pass_for_a_shorter_one(tmp_path):
    whole = tiff(100, 110, 120)
    for length in range(len(whole)):
        found = outcomes(write(tmp_path, {"a.tif": whole[:length]}))["a.tif"]
        assert found == [100, 110, 120] or "truncated" in found or "empty" in found, length


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (b"", "empty"),
        (b"text", "not a picture"),
        (encode(CLEAN)[:-60], "truncated"),
        (encode(CLEAN, "JPEG")[:-60], "truncated"),
        (tiff(100, 110), "2 pages"),
        ("missing.png", "No such file"),
        (np.zeros((3, 50, 50)), "shape"),
        (np.zeros((0, 0)), "shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_names_its_cause(image, cause):
    with pytest.raises(DocumentError, match=cause):
        load_image(image)
