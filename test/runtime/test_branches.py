"""The 8-bit graph's branches run in threads, which must survive what programs do to threads."""

import subprocess
import sys

import pytest

from umpcd_ros import Detector

PROGRAM = """
import multiprocessing, threading
from umpcd_ros import Detector
from umpcd_ros.runtime.reference import harbour

detector = Detector.load("edge", "cpu")
expected = detector(harbour().T).detections

def detect():
    print(detector(harbour().T).detections == expected, flush=True)

def outlive():
    threading.main_thread().join()
    detect()

child = multiprocessing.get_context("fork").Process(target=detect, daemon=True)
child.start()
child.join(60)
threading.Thread(target=outlive).start()
"""


def test_detection_goes_on_after_a_fork_and_after_the_main_thread():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.stdout.split() == ["True", "True"], done.stderr


@pytest.mark.parametrize("branch", [1, 2])
def test_without_one_of_its_branches_a_model_runs_in_float32(copy_of_edge, no_gpu, branch):
    (copy_of_edge / f"model.int8.branch{branch}.onnx").unlink()
    detector = Detector.load(copy_of_edge)
    assert "float32" in detector.backend_reason and "umpcd export" in detector.backend_warning
