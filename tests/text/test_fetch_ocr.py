import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from molgraph.cli import main
from molgraph.text import OcrError, find_ocr, load_ocr

FILES = {"inference.onnx": b"network", "inference.yml": b"Global:\n  model_name: PP-OCRv6_small_rec\n"}


class Hub(BaseHTTPRequestHandler):
    """The first part of a path says how it misbehaves."""

    def do_GET(self):
        _, fault, path = self.path.split("/", 2)
        body = FILES.get(path.removeprefix("PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/main/"))
        if fault == "refusing" or body is None:
            return self.send_error(403)
        body = b"<html>Please log in" if fault == "portal" else body
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + (fault == "breaking")))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_): ...


@pytest.fixture
def fetch(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hub = f"http://127.0.0.1:{server.server_port}"
        yield lambda folder, fault="none": CliRunner().invoke(
            main, ["fetch-ocr", str(folder), "--hub", f"{hub}/{fault}"]
        )
        server.shutdown()


def test_the_model_is_fetched_once(fetch, tmp_path):
    assert fetch(tmp_path / "ocr").exit_code == 0
    assert {path.name: path.read_bytes() for path in (tmp_path / "ocr").iterdir()} == FILES
    assert "already" in fetch(tmp_path / "ocr", "refusing").output


@pytest.mark.parametrize(
    ("fault", "said"), [("refusing", "403"), ("breaking", "broke off"), ("portal", "something else")]
)
def test_a_failed_download_leaves_no_file(fetch, tmp_path, fault, said):
    result = fetch(tmp_path / "ocr", fault)
    assert (result.exit_code, said in result.output) == (1, True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_folder_with_other_files_is_left_alone(fetch, tmp_path):
    (tmp_path / "inference.onnx").write_text("mine")
    assert "empty folder" in fetch(tmp_path).output
    assert (tmp_path / "inference.onnx").read_text() == "mine"


def test_no_model_is_no_error_unless_a_folder_was_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert load_ocr() is None
    with pytest.raises(OcrError, match="fetch-ocr"):
        find_ocr(tmp_path)
