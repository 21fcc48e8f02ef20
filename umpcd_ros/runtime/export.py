"""Writes a network as ONNX: once in float32 for every runtime, and once in 8 bits for the CPU."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from umpcd_ros.errors import InputError
from umpcd_ros.network.base import Network
from umpcd_ros.network.sparse import Bounded, gathered

if TYPE_CHECKING:
    from onnx import ModelProto

OPSET = 18
_STEP = 6 / 255  # ReLU6's range in a byte
# Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights would overflow.
_WEIGHT_LIMIT = 63


def export_graphs(network: Network) -> tuple[bytes, list[bytes]]:
    """The float32 graph, and the parts of the 8-bit one if the network has bounded layers."""
    if not hasattr(torch.onnx, "ops") or not find_spec("onnxscript"):
        raise InputError(
            "writing ONNX graphs needs torch 2.8 or later and onnxscript: "
            "pip install 'umpcd_ros[train]', or export on the machine that trained the model"
        )
    from umpcd_ros.runtime.branches import cut_at_branches

    byte_network = _in_bytes(network)
    parts = cut_at_branches(_exported(byte_network)) if byte_network else []
    return to_onnx(network), [part.SerializeToString() for part in parts]


def to_onnx(network: Network) -> bytes:
    return _exported(network).SerializeToString()


def _exported(network: Network) -> "ModelProto":
    network = network.eval()
    inputs = network.prepare(_example_sweep()).inputs
    names = {name for axes in network.input_axes.values() for name in axes.values()}
    sizes = {name: torch.export.Dim(name) for name in names}
    shapes = [
        {axis: sizes[name] for axis, name in axes.items()} for axes in network.input_axes.values()
    ]
    with _quietly():
        program = torch.onnx.export(
            network,
            tuple(inputs.values()),
            input_names=list(network.input_axes),
            output_names=list(network.output_axes),
            dynamic_shapes=(tuple(shapes),),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes each node's source file, by its full path.
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    return model


def _in_bytes(network: Network) -> Network | None:
    network = copy.deepcopy(network)
    found = [
        (parent, name, layer)
        for parent in network.modules()
        for name, layer in parent.named_children()
        if isinstance(layer, Bounded)
    ]
    for parent, name, layer in found:
        setattr(parent, name, _ByteLayer(layer))
    return network if found else None


def weight_steps(layer: Bounded) -> Tensor:
    """(outputs,): what one unit of each output's 8-bit weights stands for."""
    return layer.weight.detach().abs().amax(dim=1).clamp(min=1e-6) / _WEIGHT_LIMIT


class _ByteLayer(nn.Module):
    def __init__(self, layer: Bounded) -> None:
        super().__init__()
        steps = weight_steps(layer)
        weight = (layer.weight.detach() / steps[:, None]).round().T.contiguous()
        self.step = nn.Buffer(torch.tensor(_STEP))
        self.zero = nn.Buffer(torch.tensor(0, dtype=torch.uint8))
        self.weight = nn.Buffer(weight.to(torch.int8))
        self.steps = nn.Buffer(steps)
        self.zeros = nn.Buffer(torch.zeros(len(steps), dtype=torch.int8))
        self.bias = nn.Buffer((layer.bias.detach() / (steps * _STEP)).round().int())

    def forward(self, features: Tensor, table: Tensor | None = None) -> Tensor:
        symbolic, scale = torch.onnx.ops.symbolic, (self.step, self.zero)
        # Saturation does the ReLU6, and the gather then moves a quarter of the memory.
        features = symbolic(
            "QuantizeLinear", (features, *scale), dtype=torch.uint8, shape=features.shape
        )
        if table is not None:
            features = gathered(features, table)
        return symbolic(
            "com.microsoft::QGemm",
            (features, *scale, self.weight, self.steps, self.zeros, self.bias),
            dtype=torch.float32,
            shape=(features.shape[0], len(self.bias)),
            version=1,
        )


def _example_sweep() -> Tensor:
    """Spread wide, so that no size is 0 or 1, which the exporter would take for constant."""
    spread = np.array([[90], [90], [2], [1]])
    return (
        torch.tensor(np.random.default_rng(0).normal(size=(4, 20_000)) * spread)
        .clamp(-400, 400)
        .float()
    )


@contextmanager
def _quietly() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)
