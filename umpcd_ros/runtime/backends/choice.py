"""Which backend serves, and why. Under `auto` that can change between sweeps."""

import logging
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from importlib.util import find_spec

from umpcd_ros.errors import InputError
from umpcd_ros.network.base import Look
from umpcd_ros.records import Floats
from umpcd_ros.runtime import gpu
from umpcd_ros.runtime.backends.base import Backend, GpuBackend, Lap
from umpcd_ros.runtime.backends.onnx_runtime import has_cuda_provider
from umpcd_ros.runtime.backends.opening import Opener, say
from umpcd_ros.runtime.engines import library

_log = logging.getLogger(__name__)


class Choice:
    """A backend asked for by name: it works, or it fails."""

    warning = ""  # stands for as long as the detector lives

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    @property
    def reason(self) -> str:
        return f"{self.backend.description}, as asked"

    def look(self, columns: Floats, lap: Lap) -> Look:
        return self.backend.look(columns, lap)

    def settle(self) -> None:
        """Waits for the backend that will serve in the long run."""


class Automatic(Choice):
    """A built engine; else the quicker of the other GPU backends while one builds; else the CPU."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self._coming: Future[Backend] | None = None
        self._why = gpu.why_no_gpu()
        super().__init__((None if self._why else self._on_gpu()) or self._on_cpu())

    @property
    def reason(self) -> str:
        reason = f"{self.backend.description}, as {self._why}"
        if self._coming:
            return f"{reason}; TensorRT's engine is {self._opener.engine_job.done:.0%} built"
        return reason

    def look(self, columns: Floats, lap: Lap) -> Look:
        self._take_engine()
        backend = self.backend
        try:
            return backend.look(columns, lap)
        except Exception as error:
            if not isinstance(backend, GpuBackend):
                raise
            # After most faults CUDA refuses all work, so no other GPU backend is tried.
            self._warn(f"backend {backend.name} stopped working: {' '.join(str(error).split())}")
            self._coming, self._why = None, "the GPU failed"
            self.backend = self._on_cpu()
            return self.backend.look(columns, lap)

    def settle(self) -> None:
        if self._coming:
            say("waiting for TensorRT's engine to be built")
            wait([self._coming])
            self._take_engine()

    def _on_gpu(self) -> Backend | None:
        opener, must_build = self._opener, False
        if library.installed():
            try:
                if engine := opener.cached_engine():
                    self._why = "its engine is built"
                    return engine
                must_build = True
            except InputError as error:
                self._warn(str(error))
        ways = [opener.cuda, opener.torch_gpu] if has_cuda_provider() else [opener.torch_gpu]
        seconds = {each: opener.seconds(each) for way in ways if (each := self._attempt(way))}
        times = ", ".join(f"{each.name} {1e3 * took:.1f} ms" for each, took in seconds.items())
        self._why = f"it was the quickest ({times})" if seconds else "no GPU backend works"
        if not library.installed():
            self._why += "; TensorRT is not installed"
        if must_build:
            self._build_meanwhile()
        return min(seconds, key=seconds.__getitem__, default=None)

    def _on_cpu(self) -> Backend:
        if not find_spec("onnxruntime"):
            self._why += ", and ONNX Runtime is not installed"
            return self._opener.torch_cpu()
        for graph in self._opener.cpu_graphs():
            if backend := self._attempt(partial(self._opener.cpu, graph)):
                return backend
        self._why += ", and backend cpu failed"
        return self._opener.torch_cpu()

    def _build_meanwhile(self) -> None:
        # The thread must not hold `self`, whose end is what stops it.
        opener = self._opener
        coming: Future[Backend] = Future()

        def build() -> None:
            try:
                coming.set_result(opener.new_engine(_log.info))
            except InputError as error:
                coming.set_exception(error)

        def stop() -> None:
            opener.engine_job.cancel()
            if thread is not threading.current_thread():
                thread.join()

        thread = threading.Thread(target=build, name="engine", daemon=True)
        thread.start()
        weakref.finalize(self, stop)
        self._coming = coming

    def _take_engine(self) -> None:
        coming = self._coming
        if coming and coming.done():
            self._coming = None
            if engine := self._attempt(coming.result):
                self.backend, self._why = engine, "its engine is built"

    def _attempt(self, way: Callable[[], Backend]) -> Backend | None:
        try:
            return way()
        except InputError as error:
            self._warn(str(error))
            return None

    def _warn(self, fault: str) -> None:
        _log.warning(fault)
        self.warning = "; ".join(filter(None, [self.warning, fault]))


def choose(name: str, opener: Opener) -> Choice:
    return Automatic(opener) if name == "auto" else Choice(opener.named(name))
