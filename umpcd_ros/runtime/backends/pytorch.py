"""torch itself: eagerly on the CPU, and as CUDA graphs on a GPU."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from umpcd_ros.network.base import Network
from umpcd_ros.runtime.backends.base import (
    Backend,
    GpuBackend,
    Inputs,
    Sizes,
    fits,
    resized,
    sizes_of,
)
from umpcd_ros.runtime.gpu import Gpu, Outputs
from umpcd_ros.runtime.reference import Reference


class TorchCpu(Backend):
    name = "torch"
    description = f"torch {torch.__version__} in float32 on the CPU"

    def run(self, inputs: Inputs) -> Outputs:
        return self.network(*inputs.values())


@dataclass(frozen=True)
class _Captured:
    capacity: Sizes
    inputs: Inputs
    replay: Callable[[], None]
    outputs: Outputs


class TorchGraphs(GpuBackend):
    """A sweep is padded to the least capacity that holds it. One that none holds runs eagerly."""

    name = "torch"

    def __init__(self, network: Network, gpu: Gpu, reference: Reference) -> None:
        super().__init__(network, gpu)
        self.description = f"torch {torch.__version__} in float32 as CUDA graphs on {gpu.name}"
        with self.working():
            example = self.network.prepare(reference.columns.to(self.device)).inputs
            # The largest first, so that the others fit in the memory that it frees.
            captured = [self._capture(example, each) for each in reversed(network.capacities)]
        self._captured = captured[::-1]

    def _capture(self, example: Inputs, capacity: Sizes) -> _Captured:
        network = self.network
        inputs = {
            name: example[name].new_zeros(resized(example[name].shape, axes, capacity))
            for name, axes in network.input_axes.items()
        }
        return _Captured(capacity, inputs, *self.gpu.capture(lambda: network(*inputs.values())))

    def run(self, inputs: Inputs) -> Outputs:
        sizes = sizes_of(self.network, inputs)
        captured = next((each for each in self._captured if fits(sizes, each.capacity)), None)
        if captured is None:
            return self.network(*inputs.values())
        for tensor in captured.inputs.values():
            tensor.zero_()
        self.network.pad(inputs, captured.inputs)
        captured.replay()
        return tuple(
            output[tuple(map(slice, resized(output.shape, axes, sizes)))].contiguous()
            for output, axes in zip(
                captured.outputs, self.network.output_axes.values(), strict=True
            )
        )
