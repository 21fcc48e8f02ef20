"""Each GPU backend against torch on the CPU. These need an NVIDIA GPU."""

import numpy as np
import pytest

from umpcd_ros.runtime import gpu
from umpcd_ros.runtime.backends.onnx_runtime import has_cuda_provider
from umpcd_ros.runtime.engines import library

pytestmark = pytest.mark.skipif(bool(gpu.why_no_gpu()), reason=f"no GPU: {gpu.why_no_gpu()}")


def sure_boxes(look, least):
    opinions = look.opinions
    return opinions.boxes[1 - opinions.probabilities[..., -1].mean(axis=1) > least].mean(axis=1)


@pytest.mark.parametrize("name", ["tensorrt", "cuda", "torch"])
def test_a_gpu_finds_the_cpus_boxes(name, shipped):
    if name == "tensorrt" and not library.installed():
        pytest.skip("TensorRT is not installed")
    if name == "cuda" and not has_cuda_provider():
        pytest.skip("onnxruntime-gpu is not installed")
    backend, cpu = shipped.named(name), shipped.torch_cpu()
    harbour = shipped.reference.columns.numpy()
    shifts = [(x, y, 0, 0) for x in range(-400, 401, 200) for y in range(-450, 451, 100)]
    coast = np.hstack(
        [harbour + np.float32(shift)[:, None] for shift in shifts]
    )  # over any capacity
    for columns in (harbour, harbour[:, :1], coast, harbour[:, ::2]):
        columns = np.ascontiguousarray(columns[:, shipped.network.in_view(columns)])
        look, expected = backend.look(columns), cpu.look(columns)
        assert (look.solid == expected.solid).mean() > 0.99
        for ours, theirs in ((look, expected), (expected, look)):
            found = sure_boxes(ours, 0.4)
            gaps = [np.abs(found - box)[:, :6].max(axis=1).min() for box in sure_boxes(theirs, 0.7)]
            assert not gaps or np.quantile(gaps, 0.95) < 0.1
