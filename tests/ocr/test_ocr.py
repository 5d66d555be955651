"""PP-OCR itself, through paddleocr. The network is the copy that the rapidocr wheel carries."""

import json
import shutil
from importlib.metadata import distribution

import onnx
import pytest

from molgraph.flags import Flag
from molgraph.networks import load_networks
from molgraph.reading import Reader
from molgraph.text import OcrError, load_ocr
from tests.text.leaf import ACID, ANILINE, PYRIDINE, Leaf


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Laid out as on Paddle's hub, in the place where `molgraph fetch-ocr` puts it."""
    folder = tmp_path_factory.mktemp("data") / "molgraph" / "ocr"
    folder.mkdir(parents=True)
    network = distribution("rapidocr").locate_file("rapidocr/models/PP-OCRv6_rec_small.onnx")
    shutil.copy(network, folder / "inference.onnx")
    characters = next(entry.value for entry in onnx.load(network).metadata_props if entry.key == "character")
    reading, sizing = {"channel_first": False, "img_mode": "BGR"}, {"image_shape": [3, 48, 320]}
    settings = {
        "Global": {"model_name": "PP-OCRv6_small_rec"},
        "PreProcess": {"transform_ops": [{"DecodeImage": reading}, {"RecResizeImg": sizing}]},
        "PostProcess": {"name": "CTCLabelDecode", "character_dict": characters.splitlines()},
    }
    (folder / "inference.yml").write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")
    return folder


def test_a_scan_is_labelled_and_checked(folder, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(folder.parent.parent))
    leaf = Leaf()
    leaf.write("化合物1", 105, leaf.put(ANILINE, 100, 140).y1 + 14, "china-s")
    for smiles, x, number, mass in ((PYRIDINE, 250, "(II)", "135.1"), (ACID, 420, "12a", "175.0")):
        box = leaf.put(smiles, x, 140)
        leaf.under(number, box)
        leaf.under(f"[M+H]+ {mass}", box, line=1)
    found = Reader(load_networks(), ocr=load_ocr()).read_pages([leaf.scanned()])[0].structures
    assert [(one.label.replace(" ", ""), one.text_check, one.flags) for one in found] == [
        ("化合物1", None, ()),
        ("(II)", "confirmed", ()),
        ("12a", "contradicted", (Flag.TEXT_MISMATCH,)),
    ]


def test_a_damaged_model_is_named(folder, tmp_path):
    shutil.copy(folder / "inference.yml", tmp_path)
    (tmp_path / "inference.onnx").write_bytes(b"cut short")
    with pytest.raises(OcrError, match="cannot be loaded"):
        load_ocr(tmp_path)
