"""Translates a traced convolutional network to an ONNX graph that computes in bytes."""

import operator
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import fx, nn

from molgraph.networks.blocks import Conv
from molgraph.networks.quantise import Arrays

_OPSETS = {"": 19, "com.microsoft": 1}
_NUMBERS = "input_step", "kernel", "kernel_steps", "bias", "step", "zero"
_CHANNELS_FIRST, _CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


class _Value(NamedTuple):
    name: str
    scale: tuple[str, ...] = ()
    """The names of the step and the zero of its bytes; none if it is in floats."""


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return isinstance(module, Conv) or super().is_leaf_module(module, name)


def translate(step: Any, numbers: Arrays) -> onnx.ModelProto:
    """One of a model's methods, with its `quantised` numbers. It takes `in_blocks`, and gives channels last."""
    tracer = _Tracer()
    tracer.traced_func_name = step.__name__
    return _Translation(step.__self__, numbers).of(tracer.trace(step.__self__))


class _Translation:
    def __init__(self, model: nn.Module, numbers: Arrays) -> None:
        self.model, self.numbers = model, {**numbers, "zero": np.zeros((), np.uint8)}
        self.nodes: list[onnx.NodeProto] = []

    def of(self, traced: fx.Graph) -> onnx.ModelProto:
        ink, *nodes, output = traced.nodes
        values = {ink: _Value(self._add("Transpose", "ink", perm=_CHANNELS_FIRST))}
        for node in (node for node in nodes if node.op != "get_attr"):
            values[node] = self._translate(node, *(values[source] for source in node.all_input_nodes))
        outputs = [
            helper.make_tensor_value_info(
                self._add("Transpose", name, perm=_CHANNELS_LAST),
                TensorProto.UINT8 if scale else TensorProto.FLOAT,
                [None] * 4,
            )
            for name, scale in map(values.__getitem__, output.all_input_nodes)
        ]
        inputs = [helper.make_tensor_value_info("ink", TensorProto.UINT8, [1, "height", "width", 4])]
        constants = [numpy_helper.from_array(array, name) for name, array in self.numbers.items()]
        return helper.make_model(
            helper.make_graph(self.nodes, "network", inputs, outputs, constants),
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
            ir_version=9,
        )

    def _translate(self, node: fx.Node, first: _Value, *others: _Value) -> _Value:
        layer, last = self.model.get_submodule(str(node.target)) if node.op == "call_module" else None, node.args[-1]
        if isinstance(layer, Conv | nn.Conv2d):
            return self._convolution(node, layer, first)
        if isinstance(layer, nn.PixelShuffle):
            return _Value(self._add("DepthToSpace", first.name, blocksize=layer.upscale_factor, mode="CRD"))
        match node.target:
            case operator.add if others:
                scale, (other, other_scale) = self._scale_of_sum(node), others[0]
                terms = first.name, *first.scale, other, *other_scale
                return _Value(self._add("QLinearAdd", *terms, *scale, domain="com.microsoft"), scale)
            case operator.add:
                return _Value(self._add("Add", first.name, np.array(last, np.float32)))
            case operator.getitem if isinstance(last, tuple) and isinstance(last[1], int):
                return _Value(self._add("Gather", first.name, np.array([last[1]]), axis=1))
            case nn.functional.interpolate:
                factors = np.array([1, 1, *[node.kwargs["scale_factor"]] * 2], np.float32)
                rule = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
                return _Value(self._add("Resize", first.name, "", factors, **rule), first.scale)
            case torch.stack:
                return _Value(self._add("Concat", first.name, *(other.name for other in others), axis=1))
            case "sigmoid":
                return _Value(self._add("Sigmoid", first.name))
        # Clipping to a byte is a ReLU, and the ink needs no conversion.
        assert isinstance(layer, nn.ReLU) or node.target in (
            torch.relu,
            operator.getitem,
            operator.truediv,
            "to",
            "float",
        )
        return first

    def _convolution(self, node: fx.Node, layer: nn.Module, source: _Value) -> _Value:
        conv = next(module for module in layer.modules() if isinstance(module, nn.Conv2d))
        stride, padding = (1, 1) if conv.in_channels == 1 else (conv.stride[0], conv.padding[0])
        shape = {"strides": [stride] * 2, "pads": [padding] * 4}
        input_step, kernel, steps, bias, step, zero = (f"{node.target}.{number}" for number in _NUMBERS)
        if steps not in self.numbers:
            floats = self._add("DequantizeLinear", source.name, input_step, "zero")
            return _Value(self._add("Conv", floats, kernel, bias, **shape))
        inputs = source.name, input_step, "zero", kernel, steps, np.zeros((), np.int8), step, zero, bias
        return _Value(self._add("QLinearConv", *inputs, **shape), (step, zero))

    def _scale_of_sum(self, node: fx.Node) -> tuple[str, str]:
        """That of the convolution which takes it next, at once or after a ReLU."""
        user = next(iter(node.users))
        return (f"{user.target}.input_step", "zero") if user.op == "call_module" else self._scale_of_sum(user)

    def _add(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        names = [value if isinstance(value, str) else f"{output}.{k}" for k, value in enumerate(inputs)]
        self.numbers |= {name: value for name, value in zip(names, inputs, strict=True) if not isinstance(value, str)}
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output
