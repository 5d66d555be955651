"""PP-OCR's recogniser, through paddleocr. It is given lines that the page's ink has shown, so no detector is needed."""

import os
import re
from collections.abc import Sequence
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from molgraph.errors import MolgraphError

if TYPE_CHECKING:
    from molgraph.pixels import Pixels

_REPOSITORY = "PaddlePaddle/PP-OCRv6_small_rec_onnx"
_NETWORK, _SETTINGS = _FILES = ("inference.onnx", "inference.yml")
_PATIENCE = 60  # seconds


class OcrError(MolgraphError):
    """The OCR model cannot be fetched or used."""


class PaddleOcr:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            from paddleocr import TextRecognition
        except ImportError as error:  # its OpenCV needs libGL, which slim images lack
            raise OcrError(f"paddleocr is installed, but cannot be imported: {error}") from error
        try:
            self._model = TextRecognition(
                model_name=_model_name(folder),
                model_dir=str(folder),
                device="cpu",
                engine="onnxruntime",
                engine_config={"intra_op_num_threads": 1},
            )
        except Exception as error:  # PaddleX and ONNX Runtime raise all kinds
            raise OcrError(f"the OCR model in {folder} cannot be loaded: {error}") from error

    def read(self, strips: Sequence[Pixels]) -> list[tuple[str, float]]:
        """One strip at a time: in a batch they are padded to the widest, and read differently for it."""
        coloured = [strip[..., None].repeat(3, 2) if strip.ndim == 2 else strip for strip in strips]
        found = self._model.predict(coloured, batch_size=1) if strips else []
        return [(line["rec_text"].strip(), float(line["rec_score"])) for line in found]


def default_folder() -> Path:
    return user_data_path("molgraph") / "ocr"


def find_ocr(folder: Path | None = None) -> Path | None:
    """The model's folder, if there can be OCR. It imports nothing heavy. A folder that was named has to work."""
    has_extra = find_spec("paddleocr") is not None
    if folder is None:
        if not (has_extra and (default_folder() / _NETWORK).exists()):
            return None
        folder = default_folder()
    _model_name(folder)
    if not has_extra:
        raise OcrError(f"the OCR model in {folder} needs paddleocr: install molgraph with its extra [ocr]")
    return folder


def load_ocr(folder: Path | None = None) -> PaddleOcr | None:
    """None without the extra [ocr] or a model. It never downloads."""
    found = find_ocr(folder)
    return PaddleOcr(found) if found else None


def fetch_ocr(folder: Path, hub: str) -> bool:
    """Downloads the model, whole or not at all. False if the folder holds one already."""
    from shutil import copyfileobj
    from urllib.request import urlopen

    if folder.exists() and any(folder.iterdir()):
        _model_name(folder, "Name an empty folder.")
        return False
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.resolve().parent) as temporary:
        draft = Path(temporary)
        for name in _FILES:
            url = f"{hub.rstrip('/')}/{_REPOSITORY}/resolve/main/{name}"
            try:
                with urlopen(url, timeout=_PATIENCE) as answer, (draft / name).open("wb") as file:
                    copyfileobj(answer, file)
                    if answer.length:
                        raise HTTPException("the download broke off")
            except (OSError, ValueError, HTTPException) as error:
                raise OcrError(f"cannot fetch {url}: {error}") from error
        _model_name(draft, f"{hub} sent something else.")
        for name in reversed(_FILES):
            (draft / name).replace(folder / name)
    return True


def _model_name(folder: Path, advice: str = "`molgraph fetch-ocr` downloads one.") -> str:
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise OcrError(f"{folder} holds no OCR model: it lacks {' and '.join(missing)}. {advice}")
    name = re.search(rb"model_name\W+([\w.-]+_rec)\b", (folder / _SETTINGS).read_bytes())
    if not name:
        raise OcrError(f"{folder / _SETTINGS} names no PP-OCR recogniser. {advice}")
    return name[1].decode()
