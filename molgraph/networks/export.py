"""Writes the CPU's graphs. Run `python -m molgraph.networks.export` after changing a network; a test checks that."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor

from molgraph.networks import weights
from molgraph.networks.backbone import FEATURES, SCOUT
from molgraph.networks.cpu import GRAPHS
from molgraph.networks.model import Model
from molgraph.networks.ncnn_graph import translate


def export(folder: Path = GRAPHS) -> None:
    model = Model()
    # With equal weights, as in a new batch norm, the exporter would merge tensors that a trained model tells apart.
    model.load_state_dict({name: torch.as_tensor(array) for name, array in weights.read(None).items()})

    def classify(features: Tensor, xy: Tensor, pairs: Tensor) -> list[Tensor]:
        return model.classify(model.classifier.embed(features, xy, pairs))

    graph = {
        "features": (torch.zeros(FEATURES, 16, 24), [1, 2]),
        "xy": (torch.full((3, 2), 20.0), [0]),
        "pairs": (torch.tensor([[0, 1], [1, 2]]), [0]),
    }
    for name, step in {"locator": model.locate, "backbone": model.look, "scout": Model(SCOUT).look}.items():
        (folder / f"{name}.param").write_text(translate(step))
    onnx.save(_without_weights(_traced(model, classify, graph), model), folder / "classifier.onnx")


def _traced(model: Model, step: Callable[..., Any], inputs: dict[str, tuple[Tensor, list[int]]]) -> onnx.ModelProto:
    """`inputs` has an example of each, and the axes whose size varies."""
    model.forward, file = step, io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(example for example, _ in inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _without_weights(graph: onnx.ModelProto, model: Model) -> onnx.ModelProto:
    names = set(model.state_dict())
    for tensor in graph.graph.initializer:
        if tensor.name in names:
            onnx.external_data_helper.set_external_data(tensor, location="weights")
            tensor.ClearField("raw_data")
    return graph


if __name__ == "__main__":
    export()
