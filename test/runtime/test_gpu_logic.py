"""The GPU backends' own logic, run on the CPU: padding, binding, handing over and choosing."""

import copy
import gc
import threading

import numpy as np
import onnxruntime
import pytest
import torch

from umpcd_ros import Detector
from umpcd_ros.errors import InputError
from umpcd_ros.runtime.backends import onnx_runtime
from umpcd_ros.runtime.backends.base import fits, sizes_of
from umpcd_ros.runtime.backends.opening import Opener
from umpcd_ros.runtime.backends.pytorch import TorchGraphs
from umpcd_ros.runtime.engines import cache
from umpcd_ros.runtime.folder import GRAPH, ModelFolder


def scattered(count, reach):
    random = np.random.default_rng(count)
    return random.uniform([-reach, -reach, -2, 0], [reach, reach, 2, 1], (count, 4)).T.astype("f4")


def assert_as_eager(backend, columns):
    network = backend.network
    with backend.working():
        inputs = network.prepare(torch.tensor(columns).contiguous()).inputs
        torch.testing.assert_close(
            backend.run(inputs), network(*inputs.values()), atol=1e-3, rtol=1e-4
        )
    return sizes_of(network, inputs)


@pytest.fixture
def small_capacities(monkeypatch, edge):
    """Stand-in graphs cost their whole capacity on each replay."""
    monkeypatch.setattr(type(edge.network), "capacities", edge.network.capacities[:1])


def engine_threads():
    return [thread for thread in threading.enumerate() if thread.name == "engine"]


def finish_build(tensorrt, fault=""):
    tensorrt.gate.with_name("next").write_text(fault)
    tensorrt.gate.with_name("next").rename(tensorrt.gate)
    for thread in engine_threads():
        thread.join()


def test_a_graph_needs_no_value_from_the_device(shipped):
    """Which is what capturing demands: the meta device has shapes, and no values."""
    inputs = shipped.network.prepare(shipped.reference.columns).inputs
    with torch.inference_mode():
        network = copy.deepcopy(shipped.network).to("meta")
        outputs = network(*(tensor.to("meta") for tensor in inputs.values()))
    assert [list(each.shape) for each in outputs] == [s.tolist() for s in shipped.reference.shapes]


def test_pillars_and_merging_keep_to_the_clouds_device(shipped):
    backend, columns = shipped.torch_cpu(), shipped.reference.columns.numpy()
    expected = backend.look(columns)
    with torch.device("meta"):  # where any tensor goes that is made with no device in mind
        look = backend.look(columns)
    np.testing.assert_array_equal(look.opinions.boxes, expected.opinions.boxes)
    np.testing.assert_array_equal(look.solid, expected.solid)


def test_padding_changes_no_answer(shipped, stand_in_gpu, monkeypatch):
    monkeypatch.setattr(shipped.network, "capacities", shipped.network.capacities[:1])
    backend = TorchGraphs(shipped.network, stand_in_gpu, shipped.reference)
    # The second is smaller, so that anything left from the first would show.
    for columns in (scattered(700, 15), scattered(1, 30)):
        assert fits(assert_as_eager(backend, columns), shipped.network.capacities[0])


def test_padding_keeps_several_windows_apart_and_leaves_no_sweep_out(
    edge, stand_in_gpu, monkeypatch
):
    capacity = {**dict.fromkeys(edge.network.capacities[0], 600), "window_count": 3}
    monkeypatch.setattr(edge.network, "capacities", ({**capacity, "window_size": 256},))
    backend = TorchGraphs(edge.network, stand_in_gpu, edge.reference)
    sizes = assert_as_eager(backend, scattered(401, 300))
    assert fits(sizes, capacity) and sizes["window_count"] == 2 and sizes["window_size"] < 256
    assert not fits(assert_as_eager(backend, scattered(700, 300)), capacity)


def test_io_binding_gives_the_stored_answer(shipped, stand_in_gpu, monkeypatch):
    monkeypatch.setattr(onnx_runtime, "CUDA", "CPUExecutionProvider")
    assert_as_eager(shipped.cuda(), scattered(50, 30))


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_cuda_never_runs_on_the_cpu_in_silence(edge, stand_in_gpu, monkeypatch, capfd):
    if torch.cuda.is_available():
        pytest.skip("the provider may really start here")
    with pytest.raises(InputError, match=r"backend cuda: .* no CUDA provider"):
        edge.cuda()
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [onnx_runtime.CUDA])
    with pytest.raises(InputError, match="could not start CUDAExecutionProvider"):
        edge.cuda()
    assert capfd.readouterr().out == ""


def test_tensorrt_is_built_once_and_bound_by_name(stand_in_tensorrt, capsys):
    detector = Detector.load(backend="tensorrt")
    assert "building an engine" in capsys.readouterr().err
    assert_as_eager(detector.choice.backend, scattered(90, 30))
    assert stand_in_tensorrt.runs == 2  # the self-check, and that sweep
    assert Detector.load().backend_name == "tensorrt"
    assert capsys.readouterr().err == ""


def test_what_the_engine_cannot_take_is_run_whole_by_torch(stand_in_tensorrt):
    backend = Detector.load(backend="tensorrt").choice.backend
    stand_in_tensorrt.gain = np.inf
    assert_as_eager(backend, scattered(90, 30))
    stand_in_tensorrt.most = dict.fromkeys(backend.network.capacities[0], 50)
    backend.network.capacities = (stand_in_tensorrt.most,)
    assert_as_eager(backend, scattered(90, 30))
    assert stand_in_tensorrt.runs == 2


@pytest.mark.parametrize("fault", ["stale", "truncated"])
def test_a_bad_engine_is_rebuilt(fault, stand_in_tensorrt):
    opener = Opener(ModelFolder.open("edge"))
    cache.make_room()
    path = cache.write(opener.engine_job.key, b"of another version")
    if fault == "truncated":
        path.write_bytes(b"of ano")
    assert opener.named("tensorrt").name == "tensorrt"
    assert opener.engine_job.cached() == stand_in_tensorrt.graph


@pytest.mark.parametrize("gain", [0, 1.1, np.nan])
def test_a_wrong_answer_fails_by_name_and_is_passed_over_by_auto(
    gain, stand_in_tensorrt, small_capacities
):
    stand_in_tensorrt.gain = gain
    with pytest.raises(InputError, match=r"backend tensorrt: .* failed its self-check"):
        Detector.load(backend="tensorrt")
    detector = Detector.load()
    assert detector.backend_name == "torch"
    assert "failed its self-check" in detector.backend_warning


def test_auto_serves_while_the_engine_builds(stand_in_tensorrt, small_capacities, sweep):
    stand_in_tensorrt.gate.unlink()
    detector = Detector.load()
    before = detector(sweep)
    assert detector.backend_name == "torch"
    assert "% built" in detector.backend_reason
    finish_build(stand_in_tensorrt)
    after = detector(sweep)
    assert (detector.backend_name, detector.backend_warning) == ("tensorrt", "")
    assert len(after.detections) == len(before.detections) > 0


def test_timing_can_wait_for_the_engine(stand_in_tensorrt, small_capacities):
    detector = Detector.load()
    detector.choice.settle()
    assert detector.backend_name == "tensorrt"


def test_a_failed_build_leaves_a_standing_warning(stand_in_tensorrt, small_capacities, sweep):
    stand_in_tensorrt.gate.unlink()
    detector = Detector.load()
    finish_build(stand_in_tensorrt, "out of memory")
    for _ in range(2):
        assert detector(sweep).detections
        assert detector.backend_warning == "backend tensorrt: out of memory"
    assert "built" not in detector.backend_reason


def test_dropping_the_detector_ends_the_build(stand_in_tensorrt, small_capacities, engine_cache):
    stand_in_tensorrt.gate.unlink()
    detector = Detector.load()
    assert engine_threads()
    del detector
    gc.collect()
    assert not engine_threads() and not list(engine_cache.glob("*"))


@pytest.mark.parametrize("quickest", ["cuda", "torch"])
def test_auto_takes_the_quickest(quickest, stand_in_gpu, small_capacities, monkeypatch):
    monkeypatch.setattr(onnx_runtime, "CUDA", "CPUExecutionProvider")
    monkeypatch.setattr("umpcd_ros.runtime.engines.library.installed", lambda: None)
    monkeypatch.setattr(Opener, "seconds", lambda _, each: 1e-3 * (1 + (each.name != quickest)))
    detector = Detector.load()
    assert detector.backend_name == quickest
    assert f"{quickest} 1.0 ms" in detector.backend_reason
    assert "TensorRT is not installed" in detector.backend_reason


def test_when_the_gpu_dies_auto_answers_the_same_sweep_on_the_cpu(stand_in_tensorrt, sweep):
    named, detector = Detector.load(backend="tensorrt"), Detector.load()
    stand_in_tensorrt.works = False
    with pytest.raises(RuntimeError, match="could not run"):
        named(sweep)
    assert detector(sweep).detections
    assert detector.backend_name == "cpu"
    assert "tensorrt stopped working" in detector.backend_warning


def test_no_engine_is_built_from_a_damaged_graph(stand_in_tensorrt, copy_of_edge):
    (copy_of_edge / GRAPH).write_bytes(stand_in_tensorrt.graph[:9000])
    with pytest.raises(InputError, match=r"model\.onnx cannot be loaded .* umpcd export"):
        Detector.load(copy_of_edge, "tensorrt")
