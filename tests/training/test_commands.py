from dataclasses import replace
from unittest import mock

import cv2
import pytest
import torch
from click.testing import CliRunner

from molgraph.cli import main
from molgraph.training.checkpoints import CHECKPOINT, read
from molgraph.training.run import Run
from tests.drawing import draw
from tests.test_tracking import recorded


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_two_ray_workers_learn_from_both_their_batches_and_the_run_is_recorded(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    pair = settings(steps=1, batch=1, workers=2)
    command = "train --task gnn --out model --steps 1 --batch 1 --synthetic 2 --workers 2 --register mine@new"
    result = run(*command.split(), "--molecules", pair.molecules)
    assert result.exit_code == 0, result.output

    task = Run(replace(pair, out=tmp_path / "alone")).task
    sum(loss / 2 for number in range(2) for loss in task(task.batches(number)).values()).backward()
    torch.nn.utils.clip_grad_norm_(task.parameters(), 1.0)
    first_moment = read(pair.out / CHECKPOINT)[0]["optimiser.0.exp_avg"]
    torch.testing.assert_close(first_moment, 0.1 * next(task.parameters()).grad, atol=1e-9, rtol=1e-3)

    facts = recorded(tmp_path / "mlflow.db", "model")
    assert facts["status"] == "FINISHED" and facts["data"] == task.digest and facts["loss"] > 0
    kept = {file.name for file in (tmp_path / "mlruns").rglob("model/*")}
    assert kept == {file.name for file in pair.out.iterdir()} - {CHECKPOINT}


def test_ablations_give_one_table(few_molecules, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), draw("CCO"))
    (tmp_path / "set.csv").write_text("image,smiles\na.png,CCO\n")
    with mock.patch("molgraph.training.run.TrackedRun"), mock.patch("molgraph.training.ablation.TrackedRun") as stage:
        result = run(
            *("ablate", tmp_path / "set.csv", "--out", tmp_path / "runs", "--molecules", few_molecules),
            *("--steps", 1, "--synthetic", 2),
        )
    assert result.exit_code == 0, result.output
    rows = {line.split("  ")[0]: line.split()[-1] for line in result.output.splitlines()[1:]}
    assert len(rows) == 9 and stage.call_count == 4
    assert rows["0 layers"] == "0.0" and float(rows["true keypoints"]) > 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--register a@latest", "reserves"),
        ("--start nowhere", "not a model folder"),
        ("--from-scratch --blend 0.5", "blend"),
    ],
)
def test_a_run_that_cannot_end_well_does_not_begin(arguments, complaint, few_molecules, tmp_path):
    result = run("train", "--out", tmp_path / "model", "--molecules", few_molecules, *arguments.split())
    assert result.exit_code in (1, 2) and complaint in result.output
    assert not list(tmp_path.iterdir())
