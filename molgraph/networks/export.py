"""Writes the CPU's graphs. Run `python -m molgraph.networks.export` after changing a network; a test checks that."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from molgraph.networks import weights
from molgraph.networks.backbone import FEATURES, SCOUT
from molgraph.networks.convolutions import SPARSE
from molgraph.networks.integer_graph import translate
from molgraph.networks.model import Model
from molgraph.networks.quantise import Arrays, quantised
from molgraph.networks.sessions import GRAPHS
from molgraph.networks.speller import Speller
from molgraph.text.spelling import HEIGHT


def export(folder: Path = GRAPHS) -> None:
    model, tensors, ranges = Model(), weights.read(None), weights.read_ranges(None)
    # With equal weights, as in a new batch norm, the exporter would merge tensors that a trained model tells apart.
    model.load_state_dict({name: torch.as_tensor(array) for name, array in tensors.items()})

    def classify(levels: Tensor, step: Tensor, xy: Tensor, pairs: Tensor) -> list[Tensor]:
        return model.classify(model.classifier.embed(levels, xy, pairs, step))

    graph = {
        "levels": (torch.zeros(16, 24, FEATURES, dtype=torch.uint8), [0, 1]),
        "step": (torch.ones(()), []),
        "xy": (torch.full((3, 2), 20.0), [0]),
        "pairs": (torch.tensor([[0, 1], [1, 2]]), [0]),
    }
    for name, step, numbers in (
        ("locator", model.locate, quantised(tensors, ranges[weights.LOCATOR])),
        ("backbone", model.look, quantised(tensors, ranges[weights.READER])),
        ("scout", Model(SCOUT).look, quantised(weights.read_scout(None), ranges[weights.SCOUT])),
    ):
        onnx.save(_without(numbers, translate(step, numbers, name in SPARSE)), folder / f"{name}.onnx")
    onnx.save(_without(tensors, _traced(model, classify, graph)), folder / "classifier.onnx")
    onnx.save(_speller(), folder / "speller.onnx")


def _speller() -> onnx.ModelProto:
    speller, tensors = Speller().eval(), weights.read_speller(None)
    speller.load_state_dict({name: torch.as_tensor(array) for name, array in tensors.items()})

    def spell(ink: Tensor) -> Tensor:
        return Speller.forward(speller, ink).softmax(1)

    return _without(tensors, _traced(speller, spell, {"ink": (torch.zeros(HEIGHT, 40, dtype=torch.uint8), [1])}))


def _traced(model: nn.Module, step: Callable[..., Any], inputs: dict[str, tuple[Tensor, list[int]]]) -> onnx.ModelProto:
    """`inputs` has an example of each, and the axes whose size varies."""
    model.forward, file = step, io.BytesIO()
    torch.onnx.register_custom_op_symbolic("aten::scatter_add", _add_rows, 16)  # type: ignore[attr-defined]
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


def _add_rows(graph: Any, sums: Any, _axis: Any, index: Any, rows: Any) -> Any:
    """Messages are added up a row at a time, which is ten times as fast as an element at a time."""
    first = graph.op("Gather", index, graph.op("Constant", value_t=torch.tensor([0])), axis_i=1)
    return graph.op("ScatterND", sums, first, rows, reduction_s="add")


def _without(numbers: Arrays, graph: onnx.ModelProto) -> onnx.ModelProto:
    for tensor in graph.graph.initializer:
        if tensor.name in numbers:
            onnx.external_data_helper.set_external_data(tensor, location="weights")
            tensor.ClearField("raw_data")
    return graph


if __name__ == "__main__":
    export()
