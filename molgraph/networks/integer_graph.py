"""Translates a traced convolutional network to an ONNX graph that computes in bytes."""

import operator
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import fx, nn

from molgraph.networks import cells
from molgraph.networks.blocks import Conv
from molgraph.networks.quantise import BLOCK, Arrays

_OPSETS = {"": 19, "com.microsoft": 1}
_NUMBERS = "input_step", "kernel", "kernel_steps", "bias", "step", "zero"
_CHANNELS_FIRST, _CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


class _Value(NamedTuple):
    name: str
    scale: tuple[str, ...] = ()
    """The names of the step and the zero of its bytes; none if it is in floats."""
    stride: int | None = None
    """If it is a sparse map of `cells`, which has the shape (1, rows, 1, channels)."""


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return isinstance(module, Conv) or super().is_leaf_module(module, name)


def translate(step: Any, numbers: Arrays, sparse: bool) -> onnx.ModelProto:
    """One of a model's methods, with its `quantised` numbers. It takes `in_blocks`, and gives channels last.

    A `sparse` graph also takes `cells.tables`, and its ink has their rim.
    """
    tracer = _Tracer()
    tracer.traced_func_name = step.__name__
    return (_SparseTranslation if sparse else _Translation)(step.__self__, numbers).of(tracer.trace(step.__self__))


class _Translation:
    def __init__(self, model: nn.Module, numbers: Arrays) -> None:
        self.model, self.numbers = model, {**numbers, "zero": np.zeros((), np.uint8)}
        self.nodes: list[onnx.NodeProto] = []
        self.inputs = {"ink": helper.make_tensor_value_info("ink", TensorProto.UINT8, [1, "height", "width", BLOCK**2])}

    def of(self, traced: fx.Graph) -> onnx.ModelProto:
        ink, *nodes, output = traced.nodes
        values = {ink: self._ink()}
        for node in (node for node in nodes if node.op != "get_attr"):
            values[node] = self._translate(node, *(values[source] for source in node.all_input_nodes))
        outputs = [
            helper.make_tensor_value_info(
                self._add("Transpose", name, perm=_CHANNELS_LAST),
                TensorProto.UINT8 if scale else TensorProto.FLOAT,
                [None] * 4,
            )
            for name, scale, _ in (self._dense(values[node]) for node in output.all_input_nodes)
        ]
        constants = [numpy_helper.from_array(array, name) for name, array in self.numbers.items()]
        return helper.make_model(
            helper.make_graph(self.nodes, "network", list(self.inputs.values()), outputs, constants),
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
            ir_version=9,
        )

    def _ink(self) -> _Value:
        return _Value(self._add("Transpose", "ink", perm=_CHANNELS_FIRST))

    def _translate(self, node: fx.Node, first: _Value, *others: _Value) -> _Value:
        layer, last = self.model.get_submodule(str(node.target)) if node.op == "call_module" else None, node.args[-1]
        if isinstance(layer, Conv | nn.Conv2d):
            conv = next(module for module in layer.modules() if isinstance(module, nn.Conv2d))
            return self._convolution(str(node.target), conv, first)
        if isinstance(layer, nn.PixelShuffle):
            shuffle = {"blocksize": layer.upscale_factor, "mode": "CRD"}
            return _Value(self._add("DepthToSpace", self._dense(first).name, **shuffle))
        match node.target:
            case operator.add if others:
                scale, terms = self._scale_of_sum(node), (first.name, *first.scale, others[0].name, *others[0].scale)
                return _Value(self._add("QLinearAdd", *terms, *scale, domain="com.microsoft"), scale, first.stride)
            case operator.add:
                return _Value(self._add("Add", first.name, np.array(last, np.float32)))
            case operator.getitem if isinstance(last, tuple) and isinstance(last[1], int):
                return _Value(self._add("Gather", first.name, np.array([last[1]]), axis=1))
            case nn.functional.interpolate:
                return self._doubled(first)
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

    def _convolution(self, layer: str, conv: nn.Conv2d, source: _Value) -> _Value:
        stride, padding = conv.stride[0], conv.padding[0]
        if self.numbers[f"{layer}.kernel"].shape[-1] == 2:  # It runs over blocks, or over their corners.
            stride, padding = 1, int(conv.in_channels == 1)
        shape = {"strides": [stride] * 2, "pads": [padding] * 4}
        input_step, kernel, steps, bias, step, zero = (f"{layer}.{number}" for number in _NUMBERS)
        if steps not in self.numbers:
            floats = self._add("DequantizeLinear", source.name, input_step, "zero")
            return _Value(self._add("Conv", floats, kernel, bias, **shape))
        inputs = source.name, input_step, "zero", kernel, steps, np.zeros((), np.int8), step, zero, bias
        return _Value(self._add("QLinearConv", *inputs, **shape), (step, zero))

    def _doubled(self, source: _Value) -> _Value:
        rule = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return _Value(self._add("Resize", source.name, "", np.array([1, 1, 2, 2], np.float32), **rule), source.scale)

    def _dense(self, source: _Value) -> _Value:
        return source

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


class _SparseTranslation(_Translation):
    """Each convolution is a gathering of rows and a product of matrices."""

    def _ink(self) -> _Value:
        return _Value(self._as_rows("ink", BLOCK**2), stride=1)

    def _convolution(self, layer: str, conv: nn.Conv2d, source: _Value) -> _Value:
        assert source.stride
        rows, stride, width = source.name, source.stride * conv.stride[0], self.numbers[f"{layer}.kernel"][0].size
        if conv.kernel_size != (1, 1):
            rows = self._as_rows(self._gathered(source, cells.table_name(source.stride, stride), 2), width)
        input_step, kernel, steps, bias, step, zero = (f"{layer}.{number}" for number in _NUMBERS)
        kernel = self._add("Reshape", self._add("Transpose", kernel, perm=_CHANNELS_LAST), np.array([-1, width, 1, 1]))
        if steps not in self.numbers:
            floats = self._add("DequantizeLinear", rows, input_step, "zero")
            matrix = self._add("Transpose", self._add("Flatten", kernel))
            return _Value(self._add("Add", self._add("MatMul", floats, matrix), bias), (), stride)
        inputs = rows, input_step, "zero", kernel, steps, np.zeros((), np.int8), step, zero, bias
        return _Value(self._add("QLinearConv", *inputs, domain="com.microsoft", channels_last=1), (step, zero), stride)

    def _doubled(self, source: _Value) -> _Value:
        assert source.stride
        rows = self._gathered(source, cells.table_name(source.stride, source.stride // 2), 1)
        return _Value(rows, source.scale, source.stride // 2)

    def _dense(self, source: _Value) -> _Value:
        if source.stride is None:
            return source
        rows = source._replace(name=self._add("Squeeze", source.name, np.array([2])))
        grid = self._gathered(rows, cells.GRID, 2)
        return _Value(self._add("Transpose", grid, perm=_CHANNELS_FIRST), source.scale)

    def _gathered(self, source: _Value, table: str, axes: int) -> str:
        self.inputs[table] = helper.make_tensor_value_info(table, TensorProto.INT32, [None] * axes)
        return self._add("Gather", source.name, table, axis=1)

    def _as_rows(self, name: str, width: int) -> str:
        return self._add("Reshape", name, np.array([1, -1, 1, width]))
