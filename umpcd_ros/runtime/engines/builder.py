"""Builds an engine. As a program, it takes an order and a graph on standard input; see `job`."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from umpcd_ros.errors import InputError
from umpcd_ros.runtime.engines import cache
from umpcd_ros.runtime.engines.library import errors_of_tensorrt, import_tensorrt, logger, title


@dataclass(frozen=True)
class Blueprint:
    builder: Any
    parser: Any  # it owns the weights, so it must outlive the build
    network: Any
    profile: Any
    config: Any


def draft(graph: bytes, usual: Mapping[str, int], most: Mapping[str, int]) -> Blueprint:
    """Each named axis may run from 1 to `most`; kernels are chosen for `usual`."""
    trt = import_tensorrt()
    builder = trt.Builder(logger())
    # The flag's number differs between versions.
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger())
    if not parser.parse(graph):
        raise InputError(f"{title()} cannot parse the graph: {parser.get_error(0).desc()}")
    profile = builder.create_optimization_profile()
    for tensor in map(network.get_input, range(network.num_inputs)):
        axes = [(size, tensor.get_dimension_name(axis)) for axis, size in enumerate(tensor.shape)]
        shapes = [
            [sizes[name] if size < 0 else size for size, name in axes]
            for sizes in (dict.fromkeys(most, 1), usual, most)
        ]
        profile.set_shape(tensor.name, *shapes)
    config = builder.create_builder_config()
    config.add_optimization_profile(profile)
    config.max_aux_streams = 0
    config.clear_flag(trt.BuilderFlag.TF32)  # it would round the float32 layers as FP16 does
    return Blueprint(builder, parser, network, profile, config)


def build(blueprint: Blueprint, report: Callable[[float], None]) -> bytes:
    """`report` is told the share that is done, which never falls."""
    blueprint.config.progress_monitor = _monitor(report)
    plan = blueprint.builder.build_serialized_network(blueprint.network, blueprint.config)
    if plan is None:
        raise InputError(f"{title()} could not build the engine: {errors_of_tensorrt()}")
    return bytes(plan)


def _monitor(report: Callable[[float], None]) -> Any:
    class Monitor(import_tensorrt().IProgressMonitor):  # type: ignore[misc]
        """Phases nest: each fills the current step of its parent."""

        def __init__(self) -> None:
            super().__init__()
            self.done = 0.0
            self.phases: dict[str, tuple[float, float, float]] = {}  # start, a step, reached

        def phase_start(self, name: str, parent: str | None, steps: int) -> None:
            _, width, start = self.phases.get(parent or "", (0.0, 1.0, 0.0))
            self.phases[name] = (start, width / max(steps, 1), start)

        def step_complete(self, name: str, step: int) -> bool:
            start, width, _ = self.phases[name]
            self.phases[name] = (start, width, start + (step + 1) * width)
            self.done = min(max(self.done, self.phases[name][2]), 1)
            report(self.done)
            return True

        def phase_finish(self, name: str) -> None:
            pass

    return Monitor()


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    try:
        from umpcd_ros.runtime.engines.half import in_half_precision

        graph = in_half_precision(sys.stdin.buffer.read())
        blueprint = draft(graph, order["usual"], order["most"])
        plan = build(blueprint, lambda share: print("progress", share, flush=True))
        print("built", cache.write(order["key"], plan))
    except (InputError, OSError) as error:
        sys.exit(" ".join(str(error).split()))


if __name__ == "__main__":
    main()
