"""Rewrites a float32 graph to use FP16 where that is safe. TensorRT 11 takes it no other way.

Products with weights go to FP16, and so does what only moves their results about. Sums, norms,
softmax and distances stay in float32, as do the layers that read coordinates or write variances.
"""

from collections.abc import Iterable

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

_PRODUCTS = {"Gemm", "MatMul", "Conv", "ConvTranspose"}
_EXACT = {"Relu", "Clip", "Concat", "Gather", "Reshape", "Transpose", "Slice", "Pad", "MaxPool"}
_LARGEST_WEIGHT = 1000


def in_half_precision(graph_bytes: bytes) -> bytes:
    model = onnx.shape_inference.infer_shapes(onnx.load_model_from_string(graph_bytes))
    graph = model.graph
    weights = {
        each.name: numpy_helper.to_array(each)
        for each in graph.initializer
        if each.data_type == TensorProto.FLOAT
    }
    floats = set(weights) | {
        each.name
        for each in (*graph.input, *graph.value_info, *graph.output)
        if each.type.tensor_type.elem_type == TensorProto.FLOAT
    }
    halved = _halved(graph, weights, floats)

    nodes: list[NodeProto] = []
    made = set()  # names that end in .half
    for node in graph.node:
        if node.output[0] not in halved:
            nodes.append(node)
            continue
        for index, name in enumerate(node.input):
            if name not in floats:
                continue
            node.input[index] = half = f"{name}.half"
            if half not in made and name in weights:
                graph.initializer.append(numpy_helper.from_array(weights[name].astype("f2"), half))
            elif half not in made:
                nodes.append(helper.make_node("Cast", [name], [half], to=TensorProto.FLOAT16))
            made.add(half)
        whole, node.output[0] = node.output[0], f"{node.output[0]}.half"
        made.add(node.output[0])
        nodes += [node, helper.make_node("Cast", node.output[:1], [whole], to=TensorProto.FLOAT)]

    needed = _reached(reversed(nodes), {each.name for each in graph.output}, "output", "input")
    lean = helper.make_graph(
        [node for node in nodes if needed.intersection(node.output)],
        graph.name,
        graph.input,
        graph.output,
        [each for each in graph.initializer if each.name in needed],
    )
    return helper.make_model(
        lean, opset_imports=model.opset_import, ir_version=model.ir_version
    ).SerializeToString()


def _halved(graph: onnx.GraphProto, weights: dict[str, np.ndarray], floats: set[str]) -> set[str]:
    """The nodes to run in FP16, by their first output."""
    moves = (node for node in graph.node if node.op_type in ("Split", "Transpose"))
    learnt = _reached(moves, set(weights), "input", "output")
    layers = {
        node.output[0]
        for node in graph.node
        if node.op_type in _PRODUCTS and learnt.intersection(node.input[:2])
    }
    # Only the values of a tensor count here, so a path through its shape is none.
    between = [n for n in graph.node if n.output[0] not in layers and n.op_type != "Shape"]
    raw = _reached(between, {each.name for each in graph.input} & floats, "input", "output")
    final = _reached(reversed(between), {each.name for each in graph.output}, "output", "input")
    small = {name for name, array in weights.items() if np.all(np.abs(array) < _LARGEST_WEIGHT)}
    constants = small | {n.output[0] for n in graph.node if n.op_type == "ConstantOfShape"}

    halved: set[str] = set()
    for node in graph.node:
        given, result = floats.intersection(node.input), node.output[0]
        if result in layers:
            if result not in final and not given & raw and given & set(weights) <= small:
                halved.add(result)
        elif node.op_type in _EXACT and given & halved and given - constants <= halved:
            halved.add(result)
    return halved


def _reached(nodes: Iterable[NodeProto], start: set[str], entry: str, way_out: str) -> set[str]:
    reached = set(start)
    for node in nodes:
        if reached.intersection(getattr(node, entry)):
            reached.update(filter(None, getattr(node, way_out)))
    return reached
