from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    for name in ("MLFLOW_TRACKING_URI", "RAY_ADDRESS"):
        monkeypatch.delenv(name, raising=False)


def run(folder, number):
    """Returns the text that a notebook shows, and the types of all that it shows."""
    [path] = NOTEBOOKS.glob(f"{number}-*.ipynb")
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear the outputs before committing."
    NotebookClient(notebook, timeout=900, startup_timeout=300).execute(cwd=folder)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(data.get("text/plain", "") for data in shown), [kind for data in shown for kind in data]


def test_the_tour_finds_a_salt_and_shows_a_structure(demo):
    text, kinds = run(demo.folder, 1)
    assert "As another salt or stereoisomer: 1 further hit" in text
    assert {"image/png", "image/svg+xml"} <= set(kinds)


def test_the_steps_end_in_the_molecule_that_was_drawn(tmp_path):
    text, kinds = run(tmp_path, 2)
    assert "CMWTZPSULFXXJA-VIFPVBQESA-N" in text
    assert (kinds.count("image/png"), kinds.count("image/svg+xml")) == (4, 2)


def test_two_models_are_compared(tmp_path):
    text, kinds = run(tmp_path, 3)
    assert all(words in text for words in ("params.model", "metrics.drugs/graph", "both_right", "shipped", "rounded"))
    assert "image/png" in kinds
