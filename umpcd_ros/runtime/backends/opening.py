"""Opens a backend by its name. It passes its self-check, or one line says what is wrong."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from timeit import repeat

from umpcd_ros.errors import InputError
from umpcd_ros.runtime import gpu
from umpcd_ros.runtime.backends.base import Backend
from umpcd_ros.runtime.backends.onnx_runtime import OnnxCpu, OnnxCuda
from umpcd_ros.runtime.backends.pytorch import TorchCpu, TorchGraphs
from umpcd_ros.runtime.backends.tensor_rt import StaleEngineError, TensorRt
from umpcd_ros.runtime.engines.job import EngineJob
from umpcd_ros.runtime.folder import BYTE_GRAPH, GRAPH, ModelFolder

NAMES = ("tensorrt", "cuda", "cpu", "torch")


def say(line: str) -> None:
    print("umpcd:", line, file=sys.stderr, flush=True)


class Opener:
    def __init__(self, folder: ModelFolder) -> None:
        self.folder, self.network = folder, folder.network()
        self.reference = folder.reference(self.network)

    def named(self, name: str) -> Backend:
        ways: dict[str, Callable[[], Backend]] = {
            "tensorrt": lambda: self.cached_engine() or self.new_engine(say),
            "cuda": self.cuda,
            "cpu": lambda: self.cpu(self.cpu_graphs()[0]),
            "torch": self.torch_cpu if gpu.why_no_gpu() else self.torch_gpu,
        }
        if name not in ways:
            raise InputError(f"backend {name}: choose from auto, {', '.join(NAMES)}")
        return ways[name]()

    def cpu_graphs(self) -> list[str]:
        """The quickest first."""
        return [BYTE_GRAPH, GRAPH] if (self.folder.path / BYTE_GRAPH).exists() else [GRAPH]

    def cpu(self, graph: str) -> Backend:
        with _blaming("cpu"):
            return self._checked(OnnxCpu(self.folder, self.network, graph))

    def torch_cpu(self) -> Backend:
        with _blaming("torch"):
            return self._checked(TorchCpu(self.network))

    def torch_gpu(self) -> Backend:
        with _blaming("torch"):
            return self._checked(TorchGraphs(self.network, gpu.Gpu(), self.reference))

    def cuda(self) -> Backend:
        with _blaming("cuda"):
            return self._checked(OnnxCuda(self.folder, self.network, gpu.Gpu()))

    @cached_property
    def engine_job(self) -> EngineJob:
        return EngineJob(self.folder, self.network, gpu.Gpu().name)

    def cached_engine(self) -> Backend | None:
        """None if an engine has yet to be built, or must be built again."""
        with _blaming("tensorrt"), suppress(StaleEngineError):
            if plan := self.engine_job.cached():
                return self._checked(TensorRt(self.network, gpu.Gpu(), plan))
        return None

    def new_engine(self, say: Callable[[str], None]) -> Backend:
        with _blaming("tensorrt"):
            plan = self.engine_job.build(say).read_bytes()
            return self._checked(TensorRt(self.network, gpu.Gpu(), plan))

    def seconds(self, backend: Backend) -> float:
        """The least that the reference sweep takes in a few tries."""
        return min(repeat(partial(backend.look, self.reference.columns.numpy()), number=1))

    def _checked(self, backend: Backend) -> Backend:
        backend.check(self.reference)
        return backend


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # drivers and runtimes raise all kinds, over many lines
        raise InputError(f"backend {name}: {' '.join(str(error).split())}") from error
