"""The hardware and the versions that a figure was measured with."""

import os
import platform
import re
from importlib import import_module
from pathlib import Path

import torch

import umpcd_ros
from umpcd_ros.errors import InputError
from umpcd_ros.runtime import gpu
from umpcd_ros.runtime.engines import library


def describe_machine() -> dict[str, str]:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    why = gpu.why_no_gpu()
    return {
        "CPU": f"{processor[1] if processor else platform.machine()}, {cores} cores",
        "GPU": f"none: {why}" if why else f"{gpu.Gpu().name}, CUDA {torch.version.cuda}",
        "umpcd_ros": umpcd_ros.__version__,
        "Python": platform.python_version(),
        **{name: _version(name) for name in ("numpy", "torch", "onnx", "onnxruntime")},
        "providers": _providers(),
        "TensorRT": _tensorrt(),
    }


def resident_megabytes() -> tuple[float, float]:
    """Now, and at the most so far."""
    sizes = dict(re.findall(r"(Vm\w+):\s*(\d+) kB", Path("/proc/self/status").read_text()))
    return int(sizes["VmRSS"]) * 1024e-6, int(sizes["VmHWM"]) * 1024e-6


def _version(package: str) -> str:
    try:
        return str(import_module(package).__version__)
    except ImportError as error:
        return f"none: {error}"


def _providers() -> str:
    try:
        return ", ".join(import_module("onnxruntime").get_available_providers())
    except ImportError:
        return "none"


def _tensorrt() -> str:
    try:
        return library.title()
    except InputError as error:
        return f"none: {error}"
