"""Finds TensorRT, or TensorRT for RTX, which has the same interface."""

from collections import deque
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from umpcd_ros.errors import InputError

WITHOUT_GPU = "tensorrt_rtx"  # the one that can build where there is none
_PACKAGES = {"tensorrt": "TensorRT", WITHOUT_GPU: "TensorRT for RTX"}
_OLDEST = (10, 3)
_errors: deque[str] = deque(maxlen=3)


def installed() -> str | None:
    return next(filter(find_spec, _PACKAGES), None)


@cache
def import_tensorrt() -> ModuleType:
    package = installed()
    if package is None:
        raise InputError("TensorRT is not installed: pip install tensorrt, or use JetPack's")
    try:
        trt = import_module(package)
    except (ImportError, OSError) as error:
        raise InputError(f"{package} is installed but does not load: {error}") from error
    if package == "tensorrt" and tuple(map(int, trt.__version__.split(".")[:2])) < _OLDEST:
        raise InputError(f"TensorRT {trt.__version__} is too old: install 10.3 or later")
    return trt


def title() -> str:
    trt = import_tensorrt()
    return f"{_PACKAGES[trt.__name__]} {trt.__version__}"


@cache
def logger() -> Any:
    """TensorRT heeds only the first logger of a process, and gives its reasons nowhere else."""
    trt = import_tensorrt()

    class Logger(trt.ILogger):  # type: ignore[name-defined]
        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(trt.ILogger.ERROR):
                _errors.append(" ".join(message.split()))

    return Logger()


def errors_of_tensorrt() -> str:
    """What it has logged since the last call."""
    text = "; ".join(_errors)
    _errors.clear()
    return text or "it gives no reason"
