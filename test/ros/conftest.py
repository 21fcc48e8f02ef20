"""These tests run the node in another process and talk to it over DDS. They wait on conditions."""

import os

import pytest

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


class NeedsRos(pytest.Module):
    def collect(self):
        pytest.skip("needs ROS 2, cut off from the network: run make test-node")


def pytest_pycollect_makemodule(module_path, parent):
    if not os.environ.get("UMPCD_ISOLATED"):
        return NeedsRos.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def detector():
    from umpcd_ros import Detector

    return Detector.load("edge")


@pytest.fixture(scope="session")
def points():
    """A simulated VLP-16 sweep of a busy harbour."""
    from umpcd_ros.simulation.scenes import simulate_frame

    frames = (simulate_frame(seed, sensor="vlp16") for seed in range(0, 32, 4))
    return max(frames, key=lambda frame: len(frame.boxes)).points[:, :3]
