"""What runs a network's graph."""

import os
from typing import Protocol

import torch
from torch import Tensor

from umpcd_ros.errors import InputError
from umpcd_ros.network.base import Network
from umpcd_ros.runtime.folder import BYTE_GRAPH, GRAPH, ModelFolder


class Backend(Protocol):
    name: str
    reason: str
    device: torch.device  # where its inputs are to be made

    def __call__(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]: ...


class OnnxCpu:
    name, reason, device = "cpu", "asked for", torch.device("cpu")

    def __init__(self, folder: ModelFolder) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise InputError("backend cpu needs ONNX Runtime: pip install onnxruntime") from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(len(os.sched_getaffinity(0)), 4)
        # Its threads wait busily within a sweep, and sleep between sweeps.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        graph = folder.path / (BYTE_GRAPH if (folder.path / BYTE_GRAPH).exists() else GRAPH)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        feed = {name: tensor.numpy() for name, tensor in inputs.items()}
        return tuple(map(torch.from_numpy, self._session.run(None, feed)))


class Torch:
    name, reason, device = "torch", "asked for", torch.device("cpu")

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        return self._network(*inputs.values())


def open_backend(name: str, folder: ModelFolder, network: Network) -> Backend:
    if name == "torch":
        return Torch(network)
    if name in ("auto", "cpu"):
        return OnnxCpu(folder)
    raise InputError(f"backend {name}: choose from auto, cpu, torch")
