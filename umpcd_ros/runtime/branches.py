"""Cuts a graph into its trunk and its branches, so that the branches can run side by side."""

from collections import Counter
from collections.abc import Iterable, Mapping

import onnx
from onnx.utils import Extractor


def cut_at_branches(model: onnx.ModelProto) -> list[onnx.ModelProto]:
    """The trunk and then each branch, if every output stacks the heads' own; else the whole.

    Each part takes all of the graph's inputs, and a branch all of the trunk's outputs too.
    """
    makers = {name: node for node in model.graph.node for name in node.output}
    last = [makers[output.name] for output in model.graph.output]
    if any(node.op_type != "Concat" for node in last):
        return [model]
    ends = [list(own) for own in zip(*(node.input for node in last), strict=True)]
    uses = Counter(name for own in ends for name in _leading_to(own, makers))
    read = {name for own in uses if uses[own] == 1 for name in makers[own].input}
    shared = sorted(name for name in read if uses[name] > 1)
    inputs, extract = [each.name for each in model.graph.input], Extractor(model).extract_model
    return [extract(inputs, shared), *(extract(inputs + shared, own) for own in ends)]


def _leading_to(names: Iterable[str], makers: Mapping[str, onnx.NodeProto]) -> set[str]:
    found, open_ends = set(), list(names)
    while open_ends:
        name = open_ends.pop()
        if name in makers and name not in found:
            found.add(name)
            open_ends += makers[name].input
    return found
