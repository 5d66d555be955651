"""Translates a traced convolutional network to ncnn's text format. Each convolution is named as its weights are."""

import operator
from collections.abc import Iterator
from typing import Any

import torch
from torch import fx, nn

from molgraph.networks.blocks import Conv

_ADD, _DIVIDE, _NEAREST = 0, 3, 1


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return isinstance(module, Conv) or super().is_leaf_module(module, name)


def translate(step: Any) -> str:
    """The graph of one of a model's methods, from the blob `ink` to the blobs `out0`, `out1` and so on."""
    model, tracer = step.__self__, _Tracer()
    tracer.traced_func_name = step.__name__
    *nodes, output = tracer.trace(model).nodes
    lines: list[str] = []
    blobs: dict[fx.Node, Iterator[str]] = {}

    def add(kind: str, name: str, sources: list[str], targets: list[str], settings: str = "") -> None:
        lines.append(" ".join([kind, name, str(len(sources)), str(len(targets)), *sources, *targets, settings]).strip())

    for node in (node for node in nodes if node.op != "get_attr"):
        kind, settings = _layer(node, model)
        name = str(node.target) if kind == "Convolution" else node.name
        add(kind, name, [next(blobs[source]) for source in node.all_input_nodes], [node.name], settings)
        copies = [f"{node.name}.{k}" for k in range(len(node.users))] if len(node.users) > 1 else []
        if copies:  # A blob may have only one reader.
            add("Split", f"{node.name}.split", [node.name], copies)
        blobs[node] = iter(copies or [node.name])
    for index, node in enumerate(output.all_input_nodes):
        add("Noop", f"out{index}", [next(blobs[node])], [f"out{index}"])
    return "\n".join(["7767517", f"{len(lines)} {sum(int(line.split()[3]) for line in lines)}", *lines, ""])


def _layer(node: fx.Node, model: nn.Module) -> tuple[str, str]:
    """ncnn's kind of layer, and its settings. A blob has no axis for the batch."""
    if node.op == "placeholder":
        return "Input", ""
    if node.op == "call_module":
        return _module(model.get_submodule(str(node.target)))
    last = node.args[-1]
    match node.target:
        case operator.add | operator.truediv:
            scalar = "" if isinstance(last, fx.Node) else f" 1=1 2={last:e}"
            return "BinaryOp", f"0={_ADD if node.target is operator.add else _DIVIDE}{scalar}"
        case operator.getitem if isinstance(last, tuple) and isinstance(channel := last[1], int):
            return "Crop", f"-23309=1,{channel} -23310=1,{channel + 1} -23311=1,0"
        case nn.functional.interpolate:
            factor = node.kwargs["scale_factor"]
            return "Interp", f"0={_NEAREST} 1={factor:e} 2={factor:e}"
    plain = {torch.relu: "ReLU", torch.stack: "Concat", "sigmoid": "Sigmoid"}
    return (plain | dict.fromkeys([operator.getitem, "to", "float"], "Noop"))[node.target], ""


def _module(module: nn.Module) -> tuple[str, str]:
    if isinstance(module, nn.ReLU):
        return "ReLU", ""
    if isinstance(module, nn.PixelShuffle):
        return "PixelShuffle", f"0={module.upscale_factor}"
    conv, has_relu = (module[0], len(module) > 2) if isinstance(module, Conv) else (module, False)
    assert isinstance(conv, nn.Conv2d)
    shape = f"0={conv.out_channels} 1={conv.kernel_size[0]} 3={conv.stride[0]} 4={conv.padding[0]}"
    return "Convolution", f"{shape} 5=1 6={conv.weight.numel()} 9={has_relu:d}"
