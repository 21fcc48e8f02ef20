"""Runs a TensorRT engine on torch's memory and stream."""

import torch
from torch import Tensor

from umpcd_ros.errors import InputError
from umpcd_ros.network.base import Network
from umpcd_ros.runtime.backends.base import GpuBackend, Inputs, fits, sizes_of
from umpcd_ros.runtime.engines.library import errors_of_tensorrt, import_tensorrt, logger, title
from umpcd_ros.runtime.gpu import Gpu, Outputs
from umpcd_ros.runtime.reference import Reference

_ALIGNMENT = 256  # bytes; `set_tensor_address` demands it, and a slice of a tensor lacks it


class StaleEngineError(InputError):
    """TensorRT will not load this engine."""


class TensorRt(GpuBackend):
    """A sweep beyond the engine's profile, or one that overflows FP16, is run whole by torch."""

    name = "tensorrt"

    def __init__(self, network: Network, gpu: Gpu, plan: bytes) -> None:
        super().__init__(network, gpu)
        self.description = f"{title()} in FP16 on {gpu.name}"
        self._may_hand_over = True
        with gpu.working():
            self._runtime = import_tensorrt().Runtime(logger())
            self._engine = self._runtime.deserialize_cuda_engine(plan)
            if self._engine is None:
                raise StaleEngineError(f"{title()} refuses the engine: {errors_of_tensorrt()}")
            self._context = self._engine.create_execution_context()
        _require(self._context is not None, "make a context")

    def check(self, reference: Reference) -> float:
        self._may_hand_over = False  # or torch's answer would pass for the engine's
        try:
            return super().check(reference)
        finally:
            self._may_hand_over = True

    def run(self, inputs: Inputs) -> Outputs:
        if not self._may_hand_over:
            return self._execute(inputs)
        if fits(sizes_of(self.network, inputs), self.network.capacities[-1]):
            outputs = self._execute(inputs)
            if torch.stack([output.sum() for output in outputs]).isfinite().all():
                return outputs
        return self.network(*inputs.values())

    def _execute(self, inputs: Inputs) -> Outputs:
        context = self._context
        # torch reuses freed memory only on the same stream, so these may go before the work ends.
        inputs = {name: _aligned(tensor) for name, tensor in inputs.items()}
        for name, tensor in inputs.items():
            _require(context.set_input_shape(name, tuple(tensor.shape)), f"size {name}")
        outputs = {
            name: torch.empty(
                tuple(context.get_tensor_shape(name)), dtype=torch.float32, device=self.device
            )
            for name in self.network.output_axes
        }
        for name, tensor in (inputs | outputs).items():
            _require(context.set_tensor_address(name, tensor.data_ptr()), f"bind {name}")
        _require(context.execute_async_v3(self.gpu.stream_handle), "run")
        return tuple(outputs.values())


def _aligned(tensor: Tensor) -> Tensor:
    if tensor.is_contiguous() and tensor.data_ptr() % _ALIGNMENT == 0:
        return tensor
    return tensor.clone(memory_format=torch.contiguous_format)


def _require(done: bool, deed: str) -> None:
    if not done:
        raise RuntimeError(f"{title()} could not {deed}: {errors_of_tensorrt()}")
